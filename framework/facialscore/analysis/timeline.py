"""Frame times, and the gaps in what is known of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints

SHORT_GAP = 0.5  # seconds: an event goes on across a gap up to this long
_LONGEST_STEP = 0.12  # seconds: a variable frame rate may pause this long with nothing missing


def runs(flags: Bools) -> tuple[Ints, Ints]:
    """The first index of each run of true flags, and the index after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]


def covered(first: Ints, stop: Ints, size: int) -> Bools:
    """Flags that are true in each of the runs [first, stop)."""
    changes = np.bincount(first, minlength=size + 1) - np.bincount(stop, minlength=size + 1)
    return changes.cumsum()[:size] > 0


def statuses(cut: Bools) -> NDArray[np.object_]:
    """The status of each end, by whether it is cut."""
    return np.array(["measured", "cut"], object)[cut.astype(int)]


def restore_missing(times: Floats, step: float) -> tuple[Floats, Ints]:
    """Times with stand-ins for missing frames, and the places of the real frames among them."""
    steps = np.diff(times, append=times[-1])
    missing = np.minimum(np.rint(steps / step), 2 * SHORT_GAP / step + 2).astype(int)
    counts = np.where(steps > max(2.5 * step, _LONGEST_STEP), missing, 1)
    places = counts.cumsum() - counts
    later = np.arange(counts.sum()) - places.repeat(counts)
    return (times.repeat(counts) + later * step).round(6), places


@frozen(eq=False)
class Timeline:
    """The frames of one part. A frame lasts until the next; the last one lasts `step`."""

    times: Floats
    known: Bools
    step: float

    @cached_property
    def seconds(self) -> Sequence[float]:
        """The times again, for looking up one at a time."""
        return cast(Sequence[float], self.times.data)

    @cached_property
    def edges(self) -> Floats:
        return np.append(self.times, round(self.times[-1] + self.step, 6))

    @cached_property
    def gaps(self) -> tuple[Ints, Ints]:
        return runs(~self.known)

    @cached_property
    def bridged(self) -> Bools:
        """Frames that are known, or lie in a short gap between known ones."""
        first, stop = self.gaps
        short = self.edges[stop] - self.edges[first] <= SHORT_GAP
        short &= (first > 0) & (stop < len(self.times))
        return self.known | covered(first[short], stop[short], len(self.times))

    @cached_property
    def stretches(self) -> tuple[Ints, Ints]:
        """The runs of frames between long gaps."""
        return runs(self.bridged)

    def frames(self, seconds: float) -> int:
        return max(1, round(seconds / self.step))

    def fill(self, values: Floats) -> Floats:
        """Fill gaps along the last axis: short ones by a line, long ones with the nearer side."""
        if self.known.all() or not self.known.any():
            return np.nan_to_num(values) if not self.known.any() else values
        known, lost = np.flatnonzero(self.known), np.flatnonzero(~self.known)
        following = np.searchsorted(known, lost)
        before, after = known.take(following - 1, mode="clip"), known.take(following, mode="clip")
        share = (lost - before) / np.maximum(after - before, 1)
        share = np.where(self.bridged[lost], share, share.clip(0, 1).round())
        filled = values.copy()
        filled[..., lost] = values[..., before] * (1 - share) + values[..., after] * share
        return filled

    def pairs(self, seconds: float, most: int) -> tuple[Ints, Ints]:
        """An even sample of pairs of known frames that are `seconds` apart."""
        lag = self.frames(seconds)
        first = np.flatnonzero(self.known[:-lag] & self.known[lag:])
        first = first[:: len(first) // most + 1]
        return first, first + lag
