"""Shares a long recording's work among threads, as NumPy lets go of the GIL on large arrays."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LONG = 20_000  # frames: on fewer, threads only wait for one another
_MOST = 2


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], frames: int
) -> list[Result]:
    """`work` on each item, in order, for a recording of so many frames."""
    if frames < _LONG or os.cpu_count() == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(_MOST) as threads:
        return list(threads.map(work, items))
