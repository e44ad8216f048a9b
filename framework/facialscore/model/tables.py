"""The columns of a score's three tables. Times are seconds, rounded to whole microseconds."""

from functools import cache
from typing import NamedTuple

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
    columns = []
    for name, kind in schema.items():
        column = (pl.col(name) if name in table.columns else pl.lit(None)).cast(kind)
        if name in TIMES:
            column = column.round(6)
        elif name in ("begin_status", "end_status"):
            column = column.fill_null("measured")
        columns.append(column.alias(name))
    return table.with_columns(columns).select(*schema, pl.exclude(*schema))


@cache
def _empty(columns: tuple[tuple[str, pl.DataType], ...]) -> pl.DataFrame:
    return pl.Schema(columns).to_frame()
