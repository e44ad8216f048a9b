"""A column of times from many recordings, laid end to end and searched in constant time."""

from typing import Literal

import numpy as np

from ...arrays import Floats, Ints

_SLOTS = 2  # for each time


class Timeline:
    """The running maximum of each recording's times, on one clock.

    The clock is cut into equal slots, and a table holds how many times lie before each. That
    answers most searches; the rest, in crowded slots, fall back on a binary search.
    """

    def __init__(self, recording: Ints, times: Floats) -> None:
        finite = times if np.isfinite(times).all() else times[np.isfinite(times)]
        self._low, self._high = finite.min(initial=0) - 1, finite.max(initial=0) + 1
        self._stride = 2.0 * (self._high - self._low)
        keys = self._clock(recording, times)
        if (keys[1:] < keys[:-1]).any():
            np.maximum.accumulate(keys, out=keys)
        self._keys = np.append(keys, np.inf)
        self._scale = _SLOTS * len(keys) / (keys[-1] - self._low + 1)
        self._before = np.zeros(int((keys[-1] - self._low) * self._scale) + 2, np.int32)
        np.cumsum(np.bincount(self._slots(keys)), out=self._before[1:], dtype=np.int32)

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
        keys += recording * self._stride
        return keys

    def _slots(self, keys: Floats) -> Ints:
        slots = keys - self._low
        slots *= self._scale
        return slots.astype(int)
