"""A plain table of intervals, as delimited text or Parquet. One file may hold a study."""

from collections.abc import Sequence

import polars as pl

from facialscore import (
    PHASES,
    SCHEMAS,
    STATUSES,
    FacialScoreError,
    ReadingJob,
    Score,
    Study,
    unguard,
    warn,
)
from facialscore.delimited import head, is_missing, key

from ...annotation.events import CARRIED, carried, events_of, numbered
from ..parquet import PARQUET_DAMAGE, collected, open_parquet
from .assembly import assemble
from .cells import literal, per_second, recordings_of, refuse, seconds, typed
from .recognition import TIMES, has_span, roles, states_unit, with_header

_KINDS = {**SCHEMAS["intervals"], **SCHEMAS["events"]}
_OWN = {key(name): name for name in (*_KINDS, "subject", CARRIED)}
_FILES = ("file", "filename", "video")


def read(job: ReadingJob, options: object) -> Score | Study:
    rows, names = _parquet(job) if head(job.path, 4) == b"PAR1" else _text(job)
    rows = _own_columns(_spans(rows, names, job), job)
    if {"event", "peak", "onset_end", "offset_begin"} <= set(rows.columns):  # `--what events`
        rows = numbered(rows)
        only = set(SCHEMAS["events"]) - set(SCHEMAS["intervals"])
        return assemble(rows.select(pl.exclude(only)), job, events=rows.drop("line"))
    if {CARRIED, "event", "phase", "label"} <= set(rows.columns):
        return assemble(rows.drop(CARRIED), job, events=_carried(rows, job))
    if "phase" not in rows or rows["phase"].null_count() == len(rows):
        return assemble(rows, job)
    rows = numbered(rows)
    return assemble(rows, job, events=events_of(rows))


def _carried(rows: pl.DataFrame, job: ReadingJob) -> pl.DataFrame:
    try:
        return carried(rows.cast({CARRIED: pl.String, "event": pl.Int64}))
    except pl.exceptions.PolarsError as error:
        raise FacialScoreError(
            f"The column {CARRIED} of {job.path} is damaged. Undo that edit, or delete the column."
        ) from error


def _no_columns(job: ReadingJob) -> FacialScoreError:
    return FacialScoreError(
        f"{job.path} is no table of intervals. Give it a header of tier, begin, end and label."
    )


def _text(job: ReadingJob) -> tuple[pl.DataFrame, list[str]]:
    if (table := with_header(job.path, has_span)) is None:
        raise _no_columns(job)
    times = {place for role, place in roles(table.names).items() if role in TIMES}
    commas = table.decimal_comma or any("," in row[n] for row in table.sample for n in times)
    plain = {n for n in times if not commas and all(":" not in row[n] for row in table.sample)}
    types = {n: pl.Float64 if n in plain else pl.String for n in range(len(table.names))}
    rows = pl.concat(table.batches(types))
    guarded = [each.name for each in rows.select(pl.col(pl.String)) if _is_guarded(each)]
    names = pl.select(unguard(pl.lit(pl.Series(table.names)))).to_series().to_list()
    return rows.with_columns(unguard(pl.col(guarded))), names


def _is_guarded(cells: pl.Series) -> bool:
    return cells.str.starts_with("'").any()


def _parquet(job: ReadingJob) -> tuple[pl.DataFrame, list[str]]:
    try:
        rows = collected(open_parquet(job.path))
    except PARQUET_DAMAGE as error:
        raise FacialScoreError(f"{job.path} is a damaged Parquet file. Copy it again.") from error
    if not has_span(names := rows.columns):
        raise _no_columns(job)
    rows.columns = [str(n) for n in range(rows.width)]
    return rows.with_row_index("line", 1), names


def _spans(rows: pl.DataFrame, names: Sequence[str], job: ReadingJob) -> pl.DataFrame:
    """Name the columns, and give `begin` and `end` in seconds."""
    found = roles(names)
    columns = {"line": rows["line"]}
    for role, place in found.items():
        if [*map(key, names)].count(key(names[place])) > 1:
            raise FacialScoreError(f"{job.path} has two columns {names[place]!r}. Remove one.")
        if role not in TIMES:
            columns[role] = _plain(rows[str(place)]).cast(pl.String)
    columns |= _times(rows, names, found, job)
    for place, name in enumerate(names):
        if place not in found.values() and name and not name.startswith("Unnamed: "):
            name = _OWN.get(key(name), literal(name))
            while name in columns:
                name += "_"
            columns[name] = _plain(rows[str(place)])
    for files in [cells for name, cells in columns.items() if key(name) in _FILES]:
        if "recording" not in columns and files.drop_nulls().n_unique() > 1:
            columns["recording"] = recordings_of(files.cast(pl.String))
    table = pl.DataFrame(columns)
    return table if "tier" in table else table.with_columns(tier=pl.lit(job.path.stem))


def _times(
    rows: pl.DataFrame, names: Sequence[str], found: dict[str, int], job: ReadingJob
) -> dict[str, pl.Series]:
    places = found["begin"], found["end" if "end" in found else "duration"]
    first, second = (names[place] for place in places)
    scales = per_second(first, job.path), per_second(second, job.path)
    if scales[0] != scales[1] and not (states_unit(first) and states_unit(second)):
        raise FacialScoreError(
            f"{job.path} gives a unit for only one of {first!r} and {second!r}. "
            "End both names in _ms or _s."
        )
    begin, other = (
        seconds(rows, str(n), job, scale) for n, scale in zip(places, scales, strict=True)
    )
    return {"begin": begin, "end": other if "end" in found else begin + other}


def _plain(cells: pl.Series) -> pl.Series:
    """A column of a type that the score file can hold."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    if cells.dtype.is_float() or cells.dtype.is_decimal():
        return cells.cast(pl.Float64).fill_nan(None)
    return cells if cells.dtype.is_integer() or cells.dtype == pl.Boolean else cells.cast(pl.String)


def _own_columns(rows: pl.DataFrame, job: ReadingJob) -> pl.DataFrame:
    """Check the columns that a score defines. One that means something else gets another name."""
    if "label" not in rows and "event" in rows and typed(rows["event"]).dtype == pl.String:
        rows = rows.rename({"event": "label"})
    rows = rows.with_columns(pl.col("^subject$").cast(pl.String))
    phased = "phase" in rows and _as_own(rows["phase"], pl.String) is not None
    has_events = bool({CARRIED, "peak"} & set(rows.columns)) or (
        phased and rows["phase"].null_count() < len(rows)
    )
    for cells in rows.select(pl.exclude("recording", "subject", "tier", "label", "begin", "end")):
        name, kind = cells.name, _KINDS.get(cells.name)
        if kind is None:
            rows = rows.with_columns(typed(cells))
        elif (own := _as_own(cells, kind)) is not None and (
            name != "event" or has_events or own.null_count() == len(own)
        ):
            rows = rows.with_columns(own)
        elif name.endswith("_status"):
            odd = ~cells.cast(pl.String).str.to_lowercase().is_in(STATUSES)
            refuse(rows, odd, job.path, f"{{{name}!r}} is none of {', '.join(STATUSES)}.")
        else:
            warn(f"{job.path}: its {name} is not a score's, and is kept as {name}_imported.")
            rows = rows.with_columns(typed(cells)).rename({name: f"{name}_imported"}, strict=False)
    return rows


def _as_own(cells: pl.Series, kind: object) -> pl.Series | None:
    words = PHASES if cells.name == "phase" else STATUSES if "_status" in cells.name else None
    if cells.null_count() == len(cells) or (kind == pl.String and not words):
        return cells
    if words:
        text = cells.cast(pl.String)
        found = text.drop_nulls().unique().to_list()
        spelled = {each: None if is_missing(each) else each.lower() for each in found}
        if not set(spelled.values()) <= {*words, None}:
            return None
        return text if set(found) <= set(words) else text.replace(spelled)
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():  # R writes NA
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if not all(map(is_missing, cells.filter(numbers.is_null()).drop_nulls().unique())):
            return None
    numbers = numbers.fill_nan(None)
    signed = cells.name in ("peak", "onset_end", "offset_begin")
    fits = (numbers.abs() if signed else numbers).is_between(0, 2**53).all()
    if kind == pl.Int64:
        return numbers.cast(pl.Int64) if fits and (numbers % 1 == 0).all() else None
    return numbers if fits else None
