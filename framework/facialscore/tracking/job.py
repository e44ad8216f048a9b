"""What a tracker is asked to do."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from attrs import frozen

from ..arrays import Floats
from ..terminal import progress
from .layout import Layout
from .spool import Spool
from .track import Track
from .video import Video


@frozen
class TrackingJob:
    """`face` counts from 0, left to right. None asks for the largest."""

    video: Video
    face: int | None = None

    def collect(
        self, found: Iterable[tuple[float, Floats | None]], layout: Layout, axes: int = 3
    ) -> Track:
        """Make a track of each frame's time and (layout.size, axes) points, or None for no face.

        It shows the progress, and keeps the points on disk.
        """
        times: list[float] = []
        valid: list[bool] = []
        points, absent = Spool((layout.size, axes)), np.full((layout.size, axes), np.nan, "f")
        found = iter(found)
        with progress(f"Tracking {self.video.path.name}", self.video.frame_count) as advance:
            while batch := list(islice(found, 32)):
                times += [time for time, _ in batch]
                valid += [face is not None for _, face in batch]
                points.extend([absent if face is None else face for _, face in batch])
                advance(len(batch))
        return Track(
            times=np.array(times), valid=np.array(valid, bool), points=points, layout=layout
        )
