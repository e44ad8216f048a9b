"""The intervals that one variable ranges over, as sorted columns."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from ...arrays import Bools, Floats, Ints
from ...model.stack import Stack
from ...model.tables import SCHEMAS
from .amounts import SECOND, Amount
from .ends import cut_range, hidden_ends
from .recordings import Stretches
from .sorting import sorting

if TYPE_CHECKING:
    from .catalogue import Catalogue

SPANS = {
    "onset": ("begin", "onset_end"),
    "apex": ("onset_end", "offset_begin"),
    "offset": ("offset_begin", "end"),
}
_DERIVED = {"observed": pl.Float64(), "subject": pl.String(), "event": pl.Int64()}
_DERIVED |= {"label": pl.String(), "phase": pl.String()}


class Rows(NamedTuple):
    """Rows of one of a study's tables; with `phase`, that span of each event."""

    table: str
    rows: Ints
    phase: str | None = None


class Selection:
    """Entries 0 to `size` are intervals, in order of recording, begin and end.

    After them come stand-ins for what was not seen: one for each unknown stretch of the tier,
    which may hide an interval; `anything`, for a choice that cannot be made; and `nothing`, for
    an optional variable that found nothing.
    """

    def __init__(self, catalogue: "Catalogue", names: tuple[str, ...], parts: list[Rows]) -> None:
        self.catalogue, self.names, self.tier = catalogue, names, names[0]
        self._parts, self._stacks = parts, [catalogue.study.stack(part.table) for part in parts]
        self._order: Ints | None = None
        self._columns: dict[str, pl.Series] = {}
        self.indexes: dict[bool, Any] = {}  # the engine's
        self._points: dict[str, Amount] = {}
        self.size = sum(len(part.rows) for part in parts)
        self.stretches = catalogue.recordings.unknown(self.tier)
        if names[1:] == ("unknown",):  # these hide none of their own kind
            self.stretches = Stretches(np.empty(0, int), np.empty(0), np.empty(0))
        self.anything = self.size + len(self.stretches.begin)
        self.nothing = self.anything + 1

        owners = [s.owners_of(part.rows) for s, part in zip(self._stacks, parts, strict=True)]
        self.recording: Ints = _joined([*owners, self.stretches.recording])
        self._stated: dict[str, Floats] = {}
        if not self._in_order():
            keys = [self.recording, self.stated("begin"), self.stated("end")]
            self._order = sorting([each[: self.size] for each in keys])
            for each in keys:
                each[: self.size] = each[self._order]

    @cached_property
    def columns(self) -> dict[str, pl.DataType]:
        schemas = [stack.table.schema for stack in self._stacks]
        stored = (column for schema in schemas for column in schema.items())
        return _DERIVED | {name: kind for name, kind in stored if not kind.is_nested()}

    @property
    def vocabulary(self) -> frozenset[str]:
        return self.catalogue.vocabulary(self.tier)

    def stated(self, name: str) -> Floats:
        """A time as the score gives it, measured or not."""
        if name not in self._stated:
            self._stated[name] = self._times(name)
        return self._stated[name]

    def point(self, name: str) -> Amount:
        """A time as far as it is known."""
        if name not in self._points:
            self._points[name] = self._point(name)
        return self._points[name]

    def exact(self, end: str) -> bool:
        """Whether every begin, or every end, is known. This is quicker than fetching them."""
        sources = self._sources(f"{end}_status")
        return self.anything == self.size and all(s.all_measured(name) for _, s, name in sources)

    def holds(self, name: str) -> bool:
        """Whether any of the intervals has a value of its own in that column."""
        return self._gather(name).count() > 0

    def column(self, name: str) -> pl.Series:
        if name not in self._columns:
            column = self._gather(name)
            if name == "observed" and not self.holds(name):
                column = pl.Series(self.stated("end") - self.stated("begin"))[: self.size] / SECOND
            elif name == "subject" and not self.holds(name):
                column = self.catalogue.recordings.subjects(self.tier)[self.recording[: self.size]]
            elif not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
                column = column.cast(pl.String)
            self._columns[name] = column.extend_constant(None, self.nothing + 1 - self.size)
        return self._columns[name]

    def same(self, rows: Ints, other: "Selection", others: Ints) -> Bools:
        """Whether each pair is one interval. An event's onset may be one of its tier's onsets."""
        if other is self:
            return (rows == others) & (rows < self.size)
        mine, theirs = self._identity[rows], other._identity[others]
        same = (mine == theirs) & (mine >= 0)
        if {"intervals"} & {p.table for p in (*self._parts, *other._parts)} and any(
            part.phase for part in (*self._parts, *other._parts)
        ):
            alike = self.column("phase").gather(rows) == other.column("phase").gather(others)
            alike &= self.column("event").gather(rows) == other.column("event").gather(others)
            ends = (self.stated(e)[rows] == other.stated(e)[others] for e in ("begin", "end"))
            same |= np.logical_and(*ends) & alike.fill_null(False).to_numpy()
        return same

    def _in_order(self) -> bool:
        recording, begin = self.recording[: self.size], self.stated("begin")[: self.size]
        if self._parts[1:] and (recording[1:] < recording[:-1]).any():
            return False
        stalls = np.flatnonzero(begin[1:] <= begin[:-1])
        stalls = stalls[recording[stalls] == recording[stalls + 1]]
        if not len(stalls):
            return True
        end = self.stated("end")
        return bool(((begin[stalls] == begin[stalls + 1]) & (end[stalls] <= end[stalls + 1])).all())

    @cached_property
    def _identity(self) -> Ints:
        kinds = [*SCHEMAS, *SPANS]
        numbers = np.concatenate(
            [p.rows.astype(int) * len(kinds) + kinds.index(p.phase or p.table) for p in self._parts]
        )
        ordered = numbers if self._order is None else numbers[self._order]
        return np.pad(ordered, (0, self.nothing + 1 - self.size), constant_values=-1)

    def _sources(self, name: str) -> list[tuple[Rows, Stack, str]]:
        """For each part, its table and the column that would hold `name`."""
        found = []
        for part, stack in zip(self._parts, self._stacks, strict=True):
            end, mark, rest = name.partition("_")
            source = name
            if part.phase and end in ("begin", "end") and rest in ("", "status", "sd"):
                source = SPANS[part.phase][end == "end"] + mark + rest
            found.append((part, stack, source))
        return found

    def _gather(self, name: str) -> pl.Series:
        pieces = []
        for part, stack, source in self._sources(name):
            if source not in stack.table:
                value = part.phase if name == "phase" else None
                kind = self.columns.get(name, pl.String())
                piece = pl.repeat(value, len(part.rows), dtype=kind, eager=True)
            else:
                piece = stack.table[source].gather(part.rows)
            pieces.append(piece.to_frame("it"))
        joined = (
            pl.concat(pieces, how="vertical_relaxed") if pieces[1:] else pieces[0]
        ).to_series()
        return joined if self._order is None else joined.gather(self._order)

    def _times(self, name: str) -> Floats:
        """NaN for stand-ins. Worked in place, since fresh memory costs more than the sums do."""
        times, start = np.empty(self.nothing + 1), 0
        for part, stack, source in self._sources(name):
            own = times[start : start + len(part.rows)]
            if source in stack.table:
                stack.table[source].to_numpy().astype(float, copy=False).take(
                    part.rows, out=own, mode="clip"
                )
            else:
                own[:] = np.nan
            start += len(own)
        times[self.size :] = np.nan
        if self._order is not None:
            times[: self.size] = times[self._order]
        times *= SECOND
        return np.rint(times, out=times)

    def _point(self, name: str) -> Amount:
        stated = self.stated(name)
        if name not in ("begin", "end"):
            status = self._gather(f"{name}_status")
            doubtful = np.arange(len(stated)) >= self.size
            doubtful[: self.size] = (status != "measured").fill_null(False).to_numpy()
            doubtful[self.nothing] = False
            return Amount.anything_where(doubtful, stated)
        if self.exact(name):
            return Amount.of(stated)
        value, low, high = stated.copy(), stated.copy(), stated.copy()
        status = self._gather(f"{name}_status")
        real = self._gather("phase").ne_missing("unknown")
        value[((status != "measured") & real).arg_true().to_numpy()] = np.nan
        cut = ((status == "cut") & real).arg_true().to_numpy()
        unknown = self.catalogue.recordings.unknown(self.tier)
        low[cut], high[cut] = cut_range(name, self.recording[cut], stated[cut], unknown)
        frames = self.catalogue.recordings.frame([self.tier])
        hidden = slice(self.size, self.anything)
        low[hidden], high[hidden] = hidden_ends(name, self.stretches, frames)
        return Amount(value, low, high)


def _joined(pieces: list[Ints]) -> Ints:
    """Without a copy, where one piece is all there is."""
    return np.concatenate(pieces) if any(map(len, pieces[1:])) else pieces[0]
