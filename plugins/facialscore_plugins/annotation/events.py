"""Events, rebuilt from a table that lists only their phases."""

import polars as pl


def _within(rows: pl.DataFrame, *keys: str) -> list[str]:
    return [name for name in ("recording", *keys) if name in rows]


def numbered(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each event a number of its own within the recording."""
    if "label" not in rows:
        rows = rows.with_columns(label=pl.lit(None, pl.String))
    if "event" not in rows or rows["event"].null_count() == len(rows):
        return _runs_as_events(rows)
    rows = rows.with_columns(pl.col("event").cast(pl.Int64))
    events = rows.select(_within(rows, "tier", "event")).drop_nulls().unique()
    if not events.drop("tier").is_duplicated().any():
        return rows
    rank = pl.struct("tier", "event").rank("dense").cast(pl.Int64) - 1
    return rows.with_columns(event=pl.when(pl.col("event").is_not_null()).then(rank))


def _runs_as_events(rows: pl.DataFrame) -> pl.DataFrame:
    """An event is a run of touching phases with one label. An onset after an offset begins one."""
    if "phase" not in rows:
        return rows.with_columns(event=pl.int_range(pl.len()))
    phase, keys = pl.col("phase"), _within(rows, "tier")
    same = [pl.col(name) == pl.col(name).shift() for name in (*keys, "label")]
    again = (phase == "onset") & (phase.shift() == "offset")
    goes_on = pl.all_horizontal(*same, pl.col("begin") == pl.col("end").shift(), ~again)
    moving = pl.col("label").is_not_null() & ~phase.is_in(["rest", "unknown"])
    number = (moving & ~goes_on.fill_null(False)).cum_sum().cast(pl.Int64) - 1
    return rows.sort(*keys, "begin").with_columns(event=pl.when(moving).then(number)).sort("line")


def events_of(rows: pl.DataFrame) -> pl.DataFrame:
    """The onset ends with the last onset before any offset, and the offset follows all onsets."""
    parts = [f"{end}_{fact}" for end in ("begin", "end") for fact in ("status", "sd")]
    rows = rows.with_columns(
        pl.lit("measured" if "status" in name else None).alias(name)
        for name in parts
        if name not in rows
    )
    onset, offset = pl.col("phase") == "onset", pl.col("phase") == "offset"
    rising = onset & (offset.cum_sum() == 0)
    falling = offset & (onset.cum_sum(reverse=True) == 0)
    columns = [pl.col("label").first()]
    for fact in ("", "_status", "_sd"):
        begin, end = pl.col(f"begin{fact}"), pl.col(f"end{fact}")
        columns += [begin.first(), end.last()]
        columns += [end.filter(rising).last().alias(f"onset_end{fact}")]
        columns += [begin.filter(falling).first().alias(f"offset_begin{fact}")]
    members = rows.drop_nulls("event").sort("begin", maintain_order=True)
    events = members.group_by(_within(rows, "tier", "event")).agg(columns)
    return events.sort(_within(rows, "event"))
