"""The columns of a score's three tables. Times are seconds, rounded to whole microseconds."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

PHASES = ("rest", "onset", "apex", "offset", "shift", "unknown")
STATUSES = ("measured", "cut", "interpolated")

_SPAN = {"tier": pl.String, "begin": pl.Float64, "end": pl.Float64}
_SIZE = {"amplitude": pl.Float64, "peak_speed": pl.Float64}


def _statuses(*ends: str) -> dict[str, type[pl.DataType]]:
    return {f"{end}_status": pl.String for end in ends}


def _uncertainties(*ends: str) -> dict[str, type[pl.DataType]]:
    return {f"{end}_sd": pl.Float64 for end in ends}


INTERVALS = pl.Schema(
    _SPAN
    | {"phase": pl.String, "event": pl.Int64, "label": pl.String, "mode": pl.Int64}
    | _SIZE
    | _statuses("begin", "end")
    | _uncertainties("begin", "end")
)
# An event's onset runs from `begin` to `onset_end`, its offset from `offset_begin` to `end`.
# `onset_end` or `offset_begin` is null where that movement was not seen.
EVENTS = pl.Schema(
    _SPAN
    | {"event": pl.Int64, "label": pl.String}
    | {"peak": pl.Float64, "onset_end": pl.Float64, "offset_begin": pl.Float64}
    | _SIZE
    | {"side": pl.String, "direction": pl.String, "cycles": pl.Float64}
    | _statuses("begin", "end", "onset_end", "offset_begin")
    | _uncertainties("begin", "end", "onset_end", "offset_begin")
)
MODE_RUNS = pl.Schema(_SPAN | {"mode": pl.Int64} | _statuses("begin", "end"))

SCHEMAS = {"intervals": INTERVALS, "events": EVENTS, "mode_runs": MODE_RUNS}
TIMES = ("begin", "end", "peak", "onset_end", "offset_begin")
_FILLED = ("begin_status", "end_status")


class Conformed(NamedTuple):
    """A table that `conform` has already seen, and lets through."""

    table: pl.DataFrame


def conform(table: pl.DataFrame | Conformed, schema: pl.Schema) -> pl.DataFrame:
    """Give a table the schema's columns, followed by any of its own.

    A missing status is `measured`; any other missing column is null.
    """
    if isinstance(table, Conformed):
        return table.table
    if table.is_empty() and not set(table.columns) - set(schema):
        return _empty(tuple(schema.items())).clone()
    kinds, changes = table.schema, []
    for name, kind in schema.items():
        if kinds.get(name) == kind and _is_tidy(table.get_column(name)):
            continue
        column = (pl.col(name) if name in kinds else pl.lit(None)).cast(kind)
        if name in TIMES:
            column = column.round(6)
        elif name in _FILLED:
            column = column.fill_null("measured")
        changes.append(column.alias(name))
    table = table.with_columns(changes) if changes else table.clone()
    in_order = table.columns[: len(schema)] == list(schema)
    return table if in_order else table.select(*schema, pl.exclude(*schema))


def _is_tidy(column: pl.Series) -> bool:
    """On a small table, looking costs far less than any call of Polars' engine."""
    if column.name in TIMES:
        times = column.to_numpy()
        return np.array_equal(times, times.round(6), equal_nan=True)
    return column.name not in _FILLED or not column.has_nulls()


@cache
def _empty(columns: tuple[tuple[str, pl.DataType], ...]) -> pl.DataFrame:
    return pl.Schema(columns).to_frame()
