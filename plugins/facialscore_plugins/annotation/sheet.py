"""A score as ELAN and Praat can hold it: lanes of text that do not overlap.

What a lane cannot show travels in each mark's `details` and in the sheet's `notes`. Every format
has its own place for those two. docs/intervals.md describes the encoding.
"""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

from attrs import define, field

NOTES = "facialscore"  # the name of ELAN's property, and of Praat's tier, that holds the notes
DETAILS = "facialscore details"  # the type of ELAN's tiers that hold the details
LATEST = 1e9  # seconds: the score file's limit
ENDS = ("begin", "end")
INNER = ("peak", "onset_end", "offset_begin")

Row = dict[str, Any]


class Mark(NamedTuple):
    """Seconds and text. Marks that a coder joined have several `details`.

    `known` holds the columns that the format itself can state.
    """

    begin: float
    end: float
    text: str
    details: Sequence[Row] = ()
    known: Row | None = None


@define
class Lane:
    """One of the file's tiers. `written_as` is its name in the notes, if it is in them."""

    name: str
    marks: list[Mark] = field(factory=list)
    vocabulary: tuple[str, ...] = ()
    subject: str | None = None
    span: tuple[float, float] | None = None
    written_as: str | None = None


@define
class Sheet:
    """`grain` is the format's smallest step of time, in seconds."""

    lanes: list[Lane]
    notes: dict[str, Any]
    grain: float


class Names:
    """Hands out names that are not taken: `a`, or else `a_2`, `a_3` and so on."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def new(self, name: str) -> str:
        found = name
        while found in self._taken:
            found = f"{name}_{next(self._numbers[name])}"
        self._taken.add(found)
        return found


@contextmanager
def uncollected() -> Iterator[None]:
    """A sheet is many small objects and no cycles. Looking for cycles would double its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
