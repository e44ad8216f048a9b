"""Picks rows and times out of a study's tables."""

from functools import reduce
from operator import and_

import numpy as np
import polars as pl

from ...arrays import Floats, Ints
from ...model.stack import Stack


def rows_with(stack: Stack, tier: str, **values: str) -> Ints:
    """A tier's rows that have all these values, by column."""
    table = stack.table
    if any(table[name].null_count() == len(table) for name in values):
        return np.empty(0, np.uint32)
    first, last = (stack.runs[each].to_numpy() for each in ("first", "last"))
    own = pl.Series(np.repeat((stack.runs["tier"] == tier).to_numpy(), last + 1 - first))
    # A filter copies whole runs of text, which is thrice as fast as gathering each row's.
    holds = reduce(and_, (table[name].filter(own) == each for name, each in values.items()))
    return pl.Series(stack.rows_where(tier)).filter(holds).to_numpy()


def seconds(stack: Stack, column: str, rows: Ints) -> Floats:
    """NaN where a time is missing."""
    return stack.table[column].to_numpy().take(rows)
