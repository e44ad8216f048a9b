"""Events in a table of intervals: rebuilt from their phases, or carried in one column.

Phases alone do not always give an event's times, because an inner event hides the outer one's.
"""

import polars as pl

from facialscore import SCHEMAS

CARRIED = "event_details"
_TIMES = ("begin", "end", "onset_end", "offset_begin")
_DETAILS = pl.Struct(
    {name: kind for name, kind in SCHEMAS["events"].items() if name != "tier"}
    | {"phases": pl.List(pl.Float64)}
)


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


def carrying(intervals: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Add the events as JSON, each to its first phase, or else to the row in which it begins."""
    keys = ["recording", "tier", "event"]
    rows = intervals.with_row_index("_row")
    firsts = rows.drop_nulls("event").group_by(keys).agg(pl.min("_row"))
    rebuilt = events_of(intervals).select(*keys, phases=pl.concat_list(_TIMES))
    hosts = rows.select("recording", "tier", "begin", _host="_row").sort("begin")
    placed = (
        events.join(firsts, on=keys, how="left")
        .join(rebuilt, on=keys, how="left")
        .sort("begin", "event")
        .join_asof(hosts, on="begin", by=keys[:2], strategy="nearest", check_sortedness=False)
    )
    text = pl.struct(field.name for field in _DETAILS.fields).struct.json_encode()
    usual = r',"\w+":null|,"(begin|end)_status":"measured"'
    cells = placed.group_by(_row=pl.coalesce("_row", "_host")).agg(
        pl.format("[{}]", text.str.replace_all(usual, "").str.join(",")).alias(CARRIED)
    )
    return rows.join(cells, on="_row", how="left", maintain_order="left").drop("_row")


def carried(rows: pl.DataFrame) -> pl.DataFrame:
    """The events as they were exported, except those whose rows have been edited since."""
    keys, rebuilt = _within(rows, "tier", "event"), events_of(rows)
    cells = pl.col(CARRIED).str.json_decode(pl.List(_DETAILS))
    given = rows.drop_nulls(CARRIED).select(*keys[:-1], cells).explode(CARRIED).unnest(CARRIED)
    now = rebuilt.select(*keys, now=pl.concat_list(_TIMES), relabelled="label")
    same = pl.col("phases").eq_missing(pl.col("now"))
    kept = given.drop_nulls(["begin", "end", "event"]).join(now, on=keys, how="left").filter(same)
    kept = kept.with_columns(label=pl.coalesce("relabelled", "label")).unique(keys)
    others = rebuilt.join(kept, on=keys, how="anti")
    events = pl.concat([kept.drop("phases", "now", "relabelled"), others], how="diagonal_relaxed")
    return events.sort(_within(rows, "event"))
