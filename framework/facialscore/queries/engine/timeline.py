"""A column of times from many recordings, laid end to end and searched in constant time."""

from typing import Literal

import numpy as np

from ...arrays import Floats, Ints
from .setting import blocks_of

_SLOTS = 2  # for each time


class Timeline:
    """The running maximum of each recording's times, on one clock.

    The clock is cut into equal slots, and a table holds how many times lie before each. That
    answers most searches; the rest, in crowded slots, fall back on a binary search.
    """

    def __init__(self, recording: Ints, times: Floats, count: int) -> None:
        """`count` is the number of recordings."""
        finite = times if np.isfinite(times).all() else times[np.isfinite(times)]
        self._low, self._high = finite.min(initial=0) - 1, finite.max(initial=0) + 1
        stride = np.ceil(1.001 * (self._high - self._low))  # no rounding bridges the gap
        self._origins = stride * np.arange(count) - self._low
        self._keys = keys = np.empty(len(times) + 1)
        keys[-1] = np.inf
        for block in blocks_of(len(times)):
            keys[block] = self._clock(recording[block], times[block])
        if (keys[1:] < keys[:-1]).any():
            np.maximum.accumulate(keys, out=keys)
        self._scale = _SLOTS * len(times) / (stride * count)
        self._before = np.zeros(_SLOTS * len(times) + 2, np.int32)
        for block in blocks_of(len(times)):
            slots = self._slots(keys[block])
            counts = np.bincount(slots - slots[0])
            self._before[slots[0] + 1 : slots[-1] + 2] += counts
        np.cumsum(self._before, out=self._before, dtype=np.int32)

    def __len__(self) -> int:
        return len(self._keys) - 1

    def search(self, recording: Ints, times: Floats, side: Literal["left", "right"]) -> Ints:
        """`searchsorted` for each time, within its recording."""
        return self._search(self._clock(recording, times), side)

    def reached(self, first: Ints, recording: Ints, times: Floats) -> tuple[Ints, Ints]:
        """The rows whose time reaches the place `first`, and the first place that it does not."""
        keys = self._clock(recording, times)
        rows = np.flatnonzero(self._keys.take(first) <= keys)
        return rows, self._search(keys.take(rows), "right")

    def _search(self, keys: Floats, side: Literal["left", "right"]) -> Ints:
        passed = np.less if side == "left" else np.less_equal
        places = self._before.take(self._slots(keys), mode="clip").astype(int)
        places += passed(self._keys.take(places), keys)
        crowded = np.flatnonzero(passed(self._keys.take(places), keys))
        keys, rest = keys.take(crowded), places.take(crowded) + 1
        rest += passed(self._keys.take(rest), keys)
        still = np.flatnonzero(passed(self._keys.take(rest), keys))
        rest[still] = self._keys.searchsorted(keys.take(still), side)
        places[crowded] = rest
        return places

    def _clock(self, recording: Ints, times: Floats) -> Floats:
        """Clipping and rounding keep the order of times, so no window loses an interval."""
        keys = times.clip(self._low, self._high)
        keys += self._origins.take(recording)
        return keys

    def _slots(self, keys: Floats) -> Ints:
        return (keys * self._scale).astype(int)
