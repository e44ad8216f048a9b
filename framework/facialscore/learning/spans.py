"""Finds the spans that touch another, without looking through them all."""

import numpy as np

from ..arrays import Floats, Ints


class Spans:
    """`begins` and `ends` may be in any order."""

    def __init__(self, begins: Floats, ends: Floats) -> None:
        self.begins, self.ends = begins, ends
        self._order = begins.argsort()
        self._sorted, self._reach = begins[self._order], np.maximum.accumulate(ends[self._order])

    def touching(self, begin: float, end: float) -> Ints:
        """Their numbers, in rising order."""
        near = self._order[
            self._reach.searchsorted(begin) : self._sorted.searchsorted(end, "right")
        ]
        return np.sort(near[self.ends[near] >= begin])
