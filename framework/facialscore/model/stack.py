"""The tables of many recordings, one below the other. Work on these costs nothing per recording."""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import and_

import numpy as np
import polars as pl
from attrs import field, frozen

from ..arrays import Ints
from .tables import Conformed, conform


@frozen(eq=False)
class Stack:
    """Recording number `n` owns the rows from `starts[n]` up to `starts[n + 1]`."""

    table: pl.DataFrame
    starts: Ints
    _measured: dict[str, bool] = field(factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, table: pl.DataFrame, sizes: Sequence[int] | Ints) -> "Stack":
        return cls(table, np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]))

    @classmethod
    def joined(cls, stacks: Sequence["Stack"], schema: pl.Schema) -> "Stack":
        tables = [each.table for each in stacks if len(each.table)] or [schema.to_frame()]
        sizes = [size for each in stacks for size in np.diff(each.starts)]
        return cls.of(_contiguous(pl.concat(tables, how="diagonal_relaxed")), sizes)

    @classmethod
    def grouped(cls, table: pl.DataFrame, names: list[str], schema: pl.Schema) -> "Stack":
        """Rows in any order, whose column `recording` holds one of `names`."""
        if table.is_empty():
            return cls.of(schema.to_frame(), [0] * len(names))
        owners = table["recording"].cast(pl.String).cast(pl.Enum(names)).to_physical().to_numpy()
        table = table.drop("recording")
        if (owners[1:] < owners[:-1]).any():
            table = table[np.argsort(owners, kind="stable")]
        return cls.of(
            _contiguous(conform(table, schema)), np.bincount(owners, minlength=len(names))
        )

    def only(self, numbers: Sequence[int]) -> "Stack":
        first, sizes = self.starts[list(numbers)], np.diff(self.starts)[list(numbers)]
        return Stack.of(self.table[_ranges(first, sizes)], sizes)

    def owners(self) -> Ints:
        """Each row's recording."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.uint32), np.diff(self.starts))

    def owners_of(self, rows: Ints) -> Ints:
        """The recording of each of these rows, which are in rising order."""
        counts = np.diff(np.searchsorted(rows, self.starts.astype(rows.dtype)))
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def runs(self) -> pl.DataFrame:
        """Each unbroken run of one tier: `score` (its number), `tier`, `first` and `last` row."""
        tier = self.table["tier"]
        edge = np.zeros(len(tier) + 1, bool)
        edge[:-1] = tier.ne_missing(tier.shift()).to_numpy()
        edge[self.starts] = True
        edges = np.flatnonzero(edge)
        runs = {"score": self.owners_of(edges[:-1]), "first": edges[:-1], "last": edges[1:] - 1}
        return pl.DataFrame(runs).with_columns(tier.gather(edges[:-1]))

    def rows_where(self, tier: str, **values: str) -> Ints:
        """A tier's rows that have all these values, by column."""
        if any(self.table[name].null_count() == len(self.table) for name in values):
            return np.empty(0, np.uint32)
        own = (self.runs["tier"] == tier).to_numpy()
        first, last = (self.runs[each].to_numpy().astype(np.uint32) for each in ("first", "last"))
        rows = _ranges(first[own], (last + 1 - first)[own])
        if not values:
            return rows
        # A filter copies whole runs of text, which is thrice as fast as gathering each row's.
        mask = pl.Series(np.repeat(own, last + 1 - first))
        holds = (self.table[name].filter(mask) == each for name, each in values.items())
        return pl.Series(rows).filter(reduce(and_, holds)).to_numpy()

    def all_measured(self, status: str) -> bool:
        if status not in self._measured:
            self._measured[status] = self.table.select((pl.col(status) == "measured").all()).item()
        return self._measured[status]

    def numbered(self) -> pl.DataFrame:
        """The table, with each row's recording number as `recording`."""
        return self.table.with_columns(recording=pl.Series(self.owners()))

    def part(self, number: int, schema: pl.Schema) -> Conformed:
        """One recording's rows, without the columns that only other recordings fill."""
        rows = self.table[int(self.starts[number]) : int(self.starts[number + 1])]
        extra = rows.columns[len(schema) :] if len(self.starts) > 2 else []
        unused = [name for name in extra if rows[name].null_count() == len(rows)]
        return Conformed(rows.drop(unused) if unused else rows)


def _ranges(first: Ints, sizes: Ints) -> Ints:
    """`sizes[n]` numbers counting up from `first[n]`, for each n in turn."""
    rows = np.repeat(first - (sizes.cumsum(dtype=first.dtype) - sizes), sizes)
    rows += np.arange(len(rows), dtype=first.dtype)
    return rows


def _contiguous(table: pl.DataFrame) -> pl.DataFrame:
    """Rows are picked much faster from a column that is in one piece."""
    return table.with_columns(
        table[name].rechunk() for name in ("begin", "end", "label") if name in table
    )
