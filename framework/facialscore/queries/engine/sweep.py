"""Finds the intervals in each row's time window by searching sorted columns."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ..data.selection import Selection
from .setting import Setting
from .timeline import Timeline

_CHUNK = 1 << 18  # pairs made at once
_SPREAD = 16  # how many times longer than the rest an interval may be, and share their layer


class Window(NamedTuple):
    """For each row, where an interval must lie. None is no limit."""

    earliest_begin: Floats | None = None
    latest_begin: Floats | None = None
    earliest_end: Floats | None = None


class _Layer:
    """Intervals in order of their earliest possible begin. `rows` None means all, as they are."""

    def __init__(self, selection: Selection, rows: Ints | None) -> None:
        self._selection, self._begin = selection, selection.point("begin")
        if rows is not None and not self._begin.exact:
            rows = rows[np.lexsort((self._begin.low[rows], selection.recording[rows]))]
        self.rows = rows
        self._index = slice(selection.size) if rows is None else rows
        self._recording = selection.recording[self._index]
        count = len(selection.catalogue.recordings)
        self._starts = np.searchsorted(self._recording, np.arange(count + 1))
        self.begins = self._timeline(self._begin.low)

    @cached_property
    def _latest_begins(self) -> Timeline:
        if self._begin.exact:
            return self.begins
        return self._timeline(self._begin.high)

    @cached_property
    def _latest_ends(self) -> Timeline:
        return self._timeline(self._selection.point("end").high)

    def _timeline(self, times: Floats) -> Timeline:
        return Timeline(self._recording, times[self._index], len(self._starts) - 1)

    def ranges(self, recording: Ints, window: Window) -> tuple[Ints, Ints, Ints]:
        """The rows whose window is not empty, its first position, and the one after its last."""
        first: Ints
        rows: Ints
        if window.earliest_begin is None:
            first = self._starts.take(recording)
        else:
            first = self._latest_begins.search(recording, window.earliest_begin, "left")
        if window.earliest_end is not None:
            by_end = self._latest_ends.search(recording, window.earliest_end, "left")
            first = np.maximum(first, by_end)
        if window.latest_begin is None:
            rows = np.flatnonzero(first < self._starts.take(recording + 1))
            stop = self._starts.take(recording.take(rows) + 1)
            return rows, first.take(rows), stop
        rows, reached = self.begins.reached(first, recording, window.latest_begin)
        return rows, first.take(rows), reached


class Index:
    """Some entries of a selection, ready to be searched.

    One long interval would keep every later window open. So those with an end in doubt have a
    layer of their own and, where windows limit the end alone, so has each class of length.
    """

    def __init__(self, selection: Selection, kept: Bools | None, by_end: bool) -> None:
        size = selection.anything if kept is not None else selection.size
        classes = np.zeros(size, np.int8)
        if by_end and selection.size:
            lengths = (selection.stated("end") - selection.stated("begin"))[: selection.size]
            limit = _SPREAD * max(np.median(lengths[:: selection.size // 1000 + 1]), 1e3)
            while (longer := lengths > limit).any():
                classes[: selection.size] += longer
                limit *= _SPREAD
        if not (selection.exact("begin") and selection.exact("end")):
            begin, end = selection.point("begin"), selection.point("end")
            wide = (begin.low < begin.high) | (end.low < end.high)
            classes[wide[:size]] = -1
            classes[selection.size :] = -1
        if kept is None and size and not classes.any():
            self._layers = [_Layer(selection, None)]
        else:
            kept = np.ones(size, bool) if kept is None else kept
            found = range(classes.min(initial=0), classes.max(initial=0) + 1)
            groups = (np.flatnonzero(kept & (classes == each)) for each in found)
            self._layers = [_Layer(selection, rows) for rows in groups if len(rows)]

    @classmethod
    def of(cls, selection: Selection, kept: Bools | None, by_end: bool) -> "Index":
        """The index of a whole selection is built once."""
        if kept is not None:
            return cls(selection, kept, by_end)
        if by_end not in selection.indexes:
            selection.indexes[by_end] = cls(selection, None, by_end)
        return selection.indexes[by_end]

    def count(self, recording: Ints) -> int:
        """The number of pairs where no window limits them."""
        ranges = (layer.ranges(recording, Window()) for layer in self._layers)
        return sum(int((stop - first).sum()) for _, first, stop in ranges)

    def neighbours(self, recording: Ints, times: Floats, after: int) -> Iterator[Ints]:
        """Entries that begin just before and just after each time, perhaps in another recording."""
        for layer in self._layers:
            place = layer.begins.search(recording, times, "left")
            for step in range(-1, after):
                near = (place + step).clip(0, len(layer.begins) - 1)
                yield near if layer.rows is None else layer.rows.take(near)

    def pairs(
        self, recording: Ints, window: Window, setting: Setting, settled: Bools | None = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Chunks of (row, entry), holding every entry that lies in that row's window.

        With `settled`, which the caller fills in meanwhile, a row gets its entries a few at a
        time, and no more once it is settled.
        """
        for layer in self._layers:
            rows, first, stop = layer.ranges(recording, window)
            width = 8
            while len(rows):
                counts = stop - first if settled is None else np.minimum(stop - first, width)
                setting.count_pairs(int(counts.sum()))
                for owners, places in _expanded(rows, first, counts):
                    yield owners, places if layer.rows is None else layer.rows.take(places)
                if settled is None:
                    break
                left = np.flatnonzero((first + counts < stop) & ~settled[rows])
                rows, first, stop, width = rows[left], (first + counts)[left], stop[left], width * 8


def _expanded(rows: Ints, first: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    totals = counts.cumsum()
    if totals[-1] == len(rows):
        yield rows, first
        return
    shifts = first - (totals - counts)
    cuts = dict.fromkeys(totals.searchsorted(np.arange(0, totals[-1], _CHUNK), "right").tolist())
    for start, stop in pairwise([*cuts, len(rows)]):
        part = slice(start, stop)
        places = np.arange(totals[start] - counts[start], totals[stop - 1])
        yield np.repeat(rows[part], counts[part]), places + np.repeat(shifts[part], counts[part])
