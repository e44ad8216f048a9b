"""Finds the columns of ELAN's export of a row for each annotation, which has no header.

A row is a tier, perhaps a participant, the times, a value, and perhaps the file's name. The user
chooses whether the times include the duration, and in how many formats each is given.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from facialscore.delimited import Delimited, peek

_TIME = re.compile(r"\d+([.,]\d+([eE][-+]?\d+)?)?|\d+:\d\d:\d\d([.,:;]\d+)?")
_FORMATS = {"timecode": r":.*:.*[:;]", "clock": ":", "seconds": "[.,]", "milliseconds": ""}
_EXACT_FIRST = ("seconds", "milliseconds", "clock", "timecode")
_MOST = 0.8  # of the rows must fit, so that the reader can name one that does not


class Rows(NamedTuple):
    """`first` is the first time's column. `scale` is how many units make a second."""

    table: Delimited
    first: int
    begin: int
    end: int
    label: int
    scale: int


def find_rows(path: Path) -> Rows | None:
    if (table := peek(path)) is None:
        return None
    titles = next((n for n, row in enumerate(table.head) if sum(map(bool, row)) > 2), 0)
    table = evolve(table, header=titles - 1 if titles else None)
    if not 4 <= len(table.names) <= 20 or _format(table.head[titles][:1]):
        return None
    columns = list(zip(*table.sample, strict=True))
    formats = [_format(column) for column in columns]
    for size in range(len(columns) - 2, 1, -1):  # a participant or a value may be a number too
        for first in (2, 1):
            times = range(first, first + size)
            if times.stop < len(columns) and all(formats[n] for n in times):
                named = not any(_TIME.fullmatch(columns[n][0]) for n in times)
                if named or any(formats[times.stop + 1 :]):
                    continue  # a header, or a table of measurements
                if found := _span(times, columns, formats):
                    return Rows(table, first, *found[:2], times.stop, found[2])
    return None


def _format(cells: Sequence[str]) -> str | None:
    times = [cell for cell in cells if _TIME.fullmatch(cell)]
    if len(times) < _MOST * len(cells):
        return None
    return next(name for name, mark in _FORMATS.items() if re.search(mark, "\n".join(times)))


def _span(
    times: range, columns: Sequence[Sequence[str]], formats: list[str | None]
) -> tuple[int, int, int] | None:
    """The begin's and end's columns, if these are two or three times in the same formats."""
    for count in (3, 2):
        width = len(times) // count
        each = [formats[n] or "" for n in times[:width]]
        if [formats[n] for n in times] != each * count or len(set(each)) < width:
            continue
        best = min(each, key=_EXACT_FIRST.index)
        places = times[each.index(best) :: width]
        rows = [[*map(_value, row)] for row in zip(*(columns[n] for n in places), strict=True)]
        slack = {"milliseconds": 2, "timecode": 2}.get(best, 0.0021)
        fit = [b <= e and all(abs(e - b - d) <= slack for d in rest) for b, e, *rest in rows]
        counts = best == "milliseconds" and width == 1 and max(row[1] for row in rows) < 1000
        if sum(fit) >= _MOST * len(fit) and not counts:  # small whole numbers may be anything
            return places[0], places[1], 1000 if best == "milliseconds" else 1
    return None


def _value(cell: str) -> float:
    """Near enough to compare: a timecode's frames are left out."""
    parts = re.split("[:;]", cell.replace(",", "."))[:3] if _TIME.fullmatch(cell) else ["nan"]
    return sum(float(part) * 60**n for n, part in enumerate(reversed(parts)))
