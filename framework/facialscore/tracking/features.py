"""A second pass over a video, for what a segmenter wants to know of each frame's picture."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..errors import FacialScoreError
from ..terminal import progress
from .frame import Image
from .layout import Layout
from .spool import Spool, blocks, rows_of
from .track import Frames, Track
from .video import Video

Features = Callable[[Image, Floats, Layout], Mapping[str, ArrayLike]]


def measure_features(video: Video, track: Track, features: Features) -> dict[str, Frames]:
    """A row for each of the track's frames. It is NaN where there is no face, or no value."""
    if track.points is None or track.layout is None:
        raise FacialScoreError("The segmenter needs landmarks. Choose a tracker that gives them.")
    spools: dict[str, Spool] = {}
    frames = video.frames()
    frame, following = next(frames), next(frames, None)
    with progress(f"Measuring {video.path.name}", len(track.times)) as advance:
        for row, (time, points) in enumerate(zip(track.times, rows_of(track.points), strict=True)):
            while following and abs(following.time - time) < abs(frame.time - time):
                frame, following = following, next(frames, None)
            values = features(frame.image(), points, track.layout) if track.valid[row] else {}
            for name, value in values.items():
                vector = np.atleast_1d(value)
                if name not in spools:
                    spools[name] = Spool(vector.shape)
                _pad(spools[name], row)
                try:
                    spools[name].extend(vector[None])
                except ValueError as error:
                    raise FacialScoreError(
                        f"The segmenter's feature {name!r} is not valid at {time:.2f} s: {error}."
                    ) from error
            advance(1)
    frames.close()
    for spool in spools.values():
        _pad(spool, len(track.times))
    return dict(spools)


def _pad(spool: Spool, length: int) -> None:
    row = spool.shape[1:]
    for block in blocks((length - len(spool), *row)):
        spool.extend(np.full((block.stop - block.start, *row), np.nan, np.float32))
