"""How many cores there are, and a long recording's work shared among them."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LONG = 20_000  # frames: NumPy lets go of the GIL, but on fewer, threads only wait for it
_MOST = 2


def cores() -> int:
    """The cores that this process may use, as under a SLURM allocation."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], frames: int
) -> list[Result]:
    """`work` on each item, in order, for a recording of so many frames."""
    if frames < _LONG:
        return list(map(work, items))
    with ThreadPoolExecutor(min(_MOST, cores())) as threads:
        return list(threads.map(work, items))
