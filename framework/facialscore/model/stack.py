"""The tables of many recordings, one below the other. Work on these costs nothing per recording."""

import operator
from collections.abc import Sequence
from functools import reduce

import numpy as np
import polars as pl
from attrs import frozen

from ..arrays import Ints
from .tables import Conformed, conform


@frozen(eq=False)
class Stack:
    """Recording number `n` owns the rows from `starts[n]` up to `starts[n + 1]`."""

    table: pl.DataFrame
    starts: Ints

    @classmethod
    def of(cls, table: pl.DataFrame, sizes: Sequence[int] | Ints) -> "Stack":
        return cls(table, np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]))

    @classmethod
    def joined(cls, stacks: Sequence["Stack"], schema: pl.Schema) -> "Stack":
        tables = [each.table for each in stacks if len(each.table)] or [schema.to_frame()]
        sizes = [size for each in stacks for size in np.diff(each.starts)]
        return cls.of(pl.concat(tables, how="diagonal_relaxed"), sizes)

    @classmethod
    def grouped(cls, table: pl.DataFrame, names: list[str], schema: pl.Schema) -> "Stack":
        """Rows in any order, whose column `recording` holds one of `names`."""
        if table.is_empty():
            return cls.of(schema.to_frame(), [0] * len(names))
        owners = table["recording"].cast(pl.String).cast(pl.Enum(names)).to_physical().to_numpy()
        table = table.drop("recording")
        if (owners[1:] < owners[:-1]).any():
            table = table[np.argsort(owners, kind="stable")]
        return cls.of(conform(table, schema), np.bincount(owners, minlength=len(names)))

    def only(self, numbers: Sequence[int]) -> "Stack":
        first, sizes = self.starts[list(numbers)], np.diff(self.starts)[list(numbers)]
        rows = np.arange(sizes.sum()) + np.repeat(first - (sizes.cumsum() - sizes), sizes)
        return Stack.of(self.table[rows], sizes)

    def owners(self) -> Ints:
        """Each row's recording."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.uint32), np.diff(self.starts))

    def owners_of(self, rows: Ints) -> Ints:
        """The recording of each of these rows, which are in rising order."""
        counts = np.diff(np.searchsorted(rows, self.starts.astype(rows.dtype)))
        return np.repeat(np.arange(len(counts)), counts)

    def rows_where(self, **values: str) -> Ints:
        """The rows that have all these values, by column."""
        if any(self.table[name].null_count() == len(self.table) for name in values):
            return np.empty(0, np.uint32)
        tests = (self.table[name] == value for name, value in values.items())
        return reduce(operator.and_, tests).arg_true().to_numpy()

    def numbered(self) -> pl.DataFrame:
        """The table, with each row's recording number as `recording`."""
        return self.table.with_columns(recording=pl.Series(self.owners()))

    def part(self, number: int, schema: pl.Schema) -> Conformed:
        """One recording's rows, without the columns that only other recordings fill."""
        rows = self.table[int(self.starts[number]) : int(self.starts[number + 1])]
        extra = rows.columns[len(schema) :] if len(self.starts) > 2 else []
        unused = [name for name in extra if rows[name].null_count() == len(rows)]
        return Conformed(rows.drop(unused) if unused else rows)
