"""What a segmenter returns."""

from typing import Any

import numpy as np
from attrs import field, frozen

from ..arrays import Floats, Ints


@frozen(eq=False)
class Segmentation:
    """A part cut into runs: the frame at which each starts, from 0, and its mode, from 0.

    Neighbouring runs may have one mode. `parameters` are the modes' models, as arrays by name.
    `dendrogram` is in SciPy's linkage form, and `leaves` gives the mode of each of its leaves.
    """

    starts: Ints = field(converter=np.asarray)
    modes: Ints = field(converter=np.asarray)
    parameters: dict[str, Any] = field(factory=dict)
    dendrogram: Floats = field(factory=lambda: np.empty((0, 4)))
    leaves: Ints = field(factory=lambda: np.empty(0, int))
    count: int = 0  # the number of modes, where a model has more than occur here

    @classmethod
    def from_frames(cls, modes: Ints, **models: Any) -> "Segmentation":
        """From the mode of each frame."""
        starts = np.flatnonzero(np.diff(modes, prepend=-1))
        return cls(starts, np.asarray(modes)[starts], **models)

    def fault(self, frames: int) -> str | None:
        """What is wrong with this as the cut of so many frames, if anything."""
        starts, modes = self.starts, self.modes
        if starts.ndim != 1 or starts.shape != modes.shape or not len(starts):
            return "starts and modes must be rows of one length"
        if starts.dtype.kind not in "iu" or modes.dtype.kind not in "iu" or modes.min() < 0:
            return "starts and modes must be whole numbers from 0"
        if starts[0] != 0 or starts[-1] >= frames or (starts[1:] <= starts[:-1]).any():
            return f"starts must rise from 0 and stay below {frames}"
        return None
