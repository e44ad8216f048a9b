"""What all parts of one query's run share: its units of time and its limits."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from ...arrays import Floats
from ...errors import FacialScoreError
from ...threads import cores
from ..data.catalogue import Catalogue
from ..language import syntax as s
from ..language.mistakes import QueryError

MAX_ROWS = 10_000_000
_PAIRS_PER_ROW = 50
_BLOCK = 1 << 16  # rows whose columns fit a processor's cache
_CURE = "Tie the variables together in time, with a relation, a lag or 'nearest'"

T = TypeVar("T")


class Setting:
    """`frame` and `tolerance` are microseconds, by recording."""

    def __init__(self, catalogue: Catalogue, tiers: set[str], max_rows: int) -> None:
        self.catalogue = catalogue
        self.recordings = catalogue.recordings
        self.frame = self.recordings.frame(tiers)
        self.tolerance = np.ceil(np.nan_to_num(self.frame / 2).round(3))
        self.max_rows = max_rows
        self._max_pairs = _PAIRS_PER_ROW * max(max_rows, MAX_ROWS)
        self._rows: list[int] = []  # appending is safe from several threads
        self._pairs: list[int] = []

    def size(self, number: s.Number) -> Floats:
        """A number in each recording, where frames may differ in length."""
        if not number.in_frames:
            return np.full(len(self.frame), number.value)
        if np.isnan(self.frame).any():
            name = self.recordings.headers[int(np.isnan(self.frame).argmax())].recording
            message = f"The recording {name!r} has no frame rate. Give this time in ms or s."
            raise QueryError(message, number.place)
        return (number.value * self.frame).round(3)

    def reach(self, number: s.Number) -> Floats:
        """A greatest distance, in whole microseconds."""
        return (np.ceil if number.in_frames else np.floor)(self.size(number))

    def count_rows(self, count: int) -> None:
        self._rows.append(count)
        if sum(self._rows) > self.max_rows:
            raise FacialScoreError(
                f"The query has more than {self.max_rows:,} matches, which is the limit. "
                f"{_CURE}, or raise --max-rows."
            )

    def count_pairs(self, count: int) -> None:
        self._pairs.append(count)
        self.check_pairs(sum(self._pairs))

    def check_pairs(self, count: int) -> None:
        if count > self._max_pairs:
            raise FacialScoreError(
                f"The query would compare more than {self._max_pairs:,} pairs of intervals, "
                f"which is the limit. {_CURE}, or raise --max-rows."
            )


def blocks_of(size: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, size)) for start in range(0, size or 1, _BLOCK)]


def in_blocks(work: Callable[[slice], T], size: int) -> list[T]:
    """Do some work on each block of rows, on all processors."""
    blocks = blocks_of(size)
    if len(blocks) == 1:
        return [work(blocks[0])]
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, blocks))
