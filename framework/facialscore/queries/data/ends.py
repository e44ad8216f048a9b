"""Where the ends that were not measured may truly lie."""

import numpy as np

from ...arrays import Floats, Ints
from .recordings import Stretches


def cut_range(
    name: str, recording: Ints, stated: Floats, unknown: Stretches
) -> tuple[Floats, Floats]:
    """A cut begin lies earlier and a cut end later: as far as the next unknown stretch reaches,
    and without limit where there is none.
    """
    sign = 1 if name == "end" else -1
    far = unknown.end if name == "end" else unknown.begin
    # Complex numbers sort by their real part, then their imaginary part.
    keys = np.sort(sign * (unknown.recording + 1j * far))
    following = np.append(keys, np.nan)[
        np.searchsorted(keys, sign * (recording + 1j * stated), "right")
    ]
    limit = sign * np.where(following.real == sign * recording, following.imag, np.inf)
    return np.minimum(stated, limit), np.maximum(stated, limit)


def hidden_ends(name: str, unknown: Stretches, frames: Floats) -> tuple[Floats, Floats]:
    """The range of that end for an interval, a frame long or more, within each stretch."""
    least = np.minimum(
        np.ceil(np.nan_to_num(frames, nan=1))[unknown.recording], unknown.end - unknown.begin
    )
    if name == "end":
        return unknown.begin + least, unknown.end
    return unknown.begin, unknown.end - least
