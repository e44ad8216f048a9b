"""A track: what was measured of one face, frame by frame."""

from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from attrs import field, frozen

from ..arrays import Bools, Floats
from ..files import StrPath
from .layout import Layout


class Frames(Protocol):
    """An array with a row per frame, which may lie on disk. Read it a slice at a time."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, frames: slice, /) -> Floats: ...


@frozen(eq=False, repr=False, kw_only=True)
class Track:
    """Landmarks, plain signals, or both, at rising `times` in seconds.

    `points` is (frames, layout.size, 2 or 3), in one unit along all axes: x to the image's right,
    y down, z away from the camera. `valid` is false where there is no face; a NaN marks one
    missing point or sample. Frames that the source lacks may simply be absent.
    """

    times: Floats
    valid: Bools
    points: Frames | None = None
    layout: Layout | None = None
    signals: dict[str, Floats] = field(factory=dict)
    features: dict[str, Frames] = field(factory=dict)  # what a segmenter asked of the video
    metadata: dict[str, Any] = field(factory=dict)
    provenance: dict[str, Any] = field(factory=dict)
    inputs: tuple[Path, ...] = ()

    @cached_property
    def fps(self) -> float:
        """The usual frame rate: gaps aside, and unspoiled by timestamps that were rounded."""
        steps = np.diff(self.times)
        return round(float(1 / steps[steps < 1.5 * np.median(steps)].mean()), 3)

    def save(self, path: StrPath) -> None:
        """Write `NAME.track.npz`, or a plain table if the name ends in .csv or .parquet."""
        from .storage import write_track

        write_track(self, path)

    def __repr__(self) -> str:
        return f"<Track of {len(self.times)} frames, {int(self.valid.sum())} with a face>"
