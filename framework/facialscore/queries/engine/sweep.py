"""Finds the intervals in each row's time window by searching sorted columns."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ..data.selection import Selection
from .setting import Setting

_CHUNK = 1 << 18  # pairs made at once
_SPREAD = 16  # how many times longer than the rest an interval may be, and share their layer


class Window(NamedTuple):
    """For each row, where an interval must lie. None is no limit."""

    earliest_begin: Floats | None = None
    latest_begin: Floats | None = None
    earliest_end: Floats | None = None


def search(
    column: Floats, starts: Ints, recording: Ints, times: Floats, side: Literal["left", "right"]
) -> Ints:
    """`searchsorted` for each time, within its recording's part of a column."""
    found = np.empty(len(times), int)
    if len(times):
        runs = [0, *(np.flatnonzero(recording[1:] != recording[:-1]) + 1).tolist(), len(times)]
        numbers = recording[runs[:-1]]
        parts = zip(starts[numbers].tolist(), starts[numbers + 1].tolist(), strict=True)
        for (first, last), (start, stop) in zip(pairwise(runs), parts, strict=True):
            found[first:last] = column[start:stop].searchsorted(times[first:last], side)
        found += np.repeat(starts[numbers], np.diff(runs))
    return found


def starts_of(recording: Ints, count: int) -> Ints:
    return np.searchsorted(recording, np.arange(count + 1))


class _Layer:
    """Intervals in order of their earliest possible begin. `rows` None means all, as they are."""

    def __init__(self, selection: Selection, rows: Ints | None) -> None:
        begin, end = selection.point("begin"), selection.point("end")
        if rows is not None and not begin.exact:
            rows = rows[np.lexsort((begin.low[rows], selection.recording[rows]))]
        index = slice(selection.size) if rows is None else rows
        self.rows = rows
        self._starts = starts_of(selection.recording[index], len(selection.catalogue.recordings))
        self._begin = begin.low[index]
        self._latest_begin = self._begin if begin.exact else self._so_far(begin.high[index])
        self._ends, self._latest_end = end.high[index], None

    def _so_far(self, times: Floats) -> Floats:
        """The running maximum within each recording."""
        falls = np.flatnonzero(times[1:] < times[:-1]) + 1
        inner = falls[~np.isin(falls, self._starts)]
        times = times.copy() if len(inner) else times
        for number in np.unique(np.searchsorted(self._starts, inner, "right") - 1):
            part = times[self._starts[number] : self._starts[number + 1]]
            np.maximum.accumulate(part, out=part)
        return times

    def ranges(self, recording: Ints, window: Window) -> tuple[Ints, Ints]:
        """For each row, the first position in its window and how many follow."""
        starts = self._starts
        if window.earliest_begin is None:
            first = starts.take(recording)
        else:
            first = search(self._latest_begin, starts, recording, window.earliest_begin, "left")
        if window.earliest_end is not None:
            if self._latest_end is None:
                self._latest_end = self._so_far(self._ends)
            by_end = search(self._latest_end, starts, recording, window.earliest_end, "left")
            first = np.maximum(first, by_end)
        if window.latest_begin is None:
            stop = starts.take(recording + 1)
        else:
            stop = search(self._begin, starts, recording, window.latest_begin, "right")
        return first, np.maximum(stop - first, 0)


class Index:
    """Some entries of a selection, ready to be searched.

    One long interval would keep every later window open. So those with an end in doubt have a
    layer of their own and, where windows limit the end alone, so has each class of length.
    """

    def __init__(
        self, selection: Selection, kept: Bools | None, setting: Setting, by_end: bool
    ) -> None:
        self._setting = setting
        begin, end = selection.point("begin"), selection.point("end")
        size = selection.anything if kept is not None else selection.size
        classes = np.zeros(size, np.int8)
        if by_end and selection.size:
            lengths = (selection.stated("end") - selection.stated("begin"))[: selection.size]
            limit = _SPREAD * max(np.median(lengths[:: selection.size // 1000 + 1]), 1e3)
            while (longer := lengths > limit).any():
                classes[: selection.size] += longer
                limit *= _SPREAD
        if not (begin.exact and end.exact):
            wide = (begin.low < begin.high) | (end.low < end.high)
            classes[wide[:size]] = -1
            classes[selection.size :] = -1
        if kept is None and not classes.any():
            self._layers = [_Layer(selection, None)]
        else:
            kept = np.ones(size, bool) if kept is None else kept
            found = range(classes.min(initial=0), classes.max(initial=0) + 1)
            groups = (np.flatnonzero(kept & (classes == each)) for each in found)
            self._layers = [_Layer(selection, rows) for rows in groups if len(rows)]

    def pairs(
        self, recording: Ints, window: Window, settled: Bools | None = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Chunks of (row, entry), holding every entry that lies in that row's window.

        With `settled`, which the caller fills in meanwhile, a row gets its entries a few at a
        time, and no more once it is settled.
        """
        for layer in self._layers:
            first, counts = layer.ranges(recording, window)
            width = 8
            while len(rows := np.flatnonzero(counts if settled is None else counts * ~settled)):
                taken = counts[rows] if settled is None else np.minimum(counts[rows], width)
                self._setting.count_pairs(int(taken.sum()))
                for owners, places in _expanded(rows, first[rows], taken):
                    yield owners, places if layer.rows is None else layer.rows.take(places)
                if settled is None:
                    break
                first[rows] += taken
                counts[rows] -= taken
                width *= 8


def _expanded(rows: Ints, first: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    totals = counts.cumsum()
    if totals[-1] == len(rows):
        yield rows, first
        return
    shifts = first - (totals - counts)
    cuts = np.unique(np.searchsorted(totals, np.arange(0, totals[-1], _CHUNK), "right"))
    for start, stop in pairwise([*cuts, len(rows)]):
        part = slice(start, stop)
        places = np.arange(totals[start] - counts[start], totals[stop - 1])
        yield np.repeat(rows[part], counts[part]), places + np.repeat(shifts[part], counts[part])
