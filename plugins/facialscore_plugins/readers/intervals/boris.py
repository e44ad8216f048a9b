"""BORIS's exports: a row for each start and stop (tabular), or for each event (aggregated)."""

import re

import polars as pl
from attrs import evolve

from facialscore import SCHEMAS, FacialScoreError, ReadingJob, Score, Study, warn
from facialscore.delimited import Delimited, is_number, key

from .assembly import study_of, unwrapped
from .cells import literal, refuse, seconds, typed
from .recognition import boris_header, with_header

_UNNAMED = "behavior"  # the tier of events without a subject
_COLUMNS = {
    "observationid": "recording",
    "subject": "tier",
    "behavior": "label",
    "behavioralcategory": "category",
    "comment": "comment",
    "commentstart": "comment",
    "commentstop": "comment_stop",
    "behaviortype": "kind",
    "status": "kind",
    "time": "begin",
    "starts": "begin",
    "stops": "end",
    "totallength": "length",
    "mediadurations": "length",
    "timeoffsets": "origin",
    "fps": "fps",
    "fpsframes": "fps",
}
_TAKEN = {"line", "before", "after", *_COLUMNS.values(), *SCHEMAS["intervals"]}
_BOOKKEEPING = re.compile(
    r"observation(date|type|duration.*)|description|source|codingduration|durations|"
    r"media(file.*)?|image(index|filepath).*|"
)


def read(job: ReadingJob, options: object) -> Score | Study:
    if (table := with_header(job.path, boris_header)) is None:
        raise FacialScoreError(f"{job.path} has no BORIS header. Export the events as TSV or CSV.")
    rows = _named(table, job)
    rows = rows.with_columns(seconds(rows, name, job) for name in ("begin", "end") if name in rows)
    refuse(rows, pl.col("begin").is_null(), job.path, "the time is missing. Fill it in.")
    media = {name: _media(each) for (name,), each in rows.group_by("recording")}
    if rows.is_empty():
        rows = rows.with_columns(end="begin")
    elif "end" not in rows:
        rows = _paired(rows, {name: each[1] for name, each in media.items()}, job)
    unused = [each.name for each in rows if each.null_count() == len(rows) > 0]
    rows = rows.drop("kind", "length", "origin", "fps", *set(unused) - {"end"}, strict=False)
    study = study_of(rows, job)
    for header in study.headers:
        begin, end, fps = media.get(header.recording, (0.0, None, None))
        header.metadata.update(_variables(table))
        header.provenance.update({"observed": "stated"} if end else {})
        for name, tier in header.tiers.items():
            tier = evolve(tier, begin=min(tier.begin, begin), end=max(tier.end, end or 0))
            subject = None if name == _UNNAMED else name
            header.tiers[name] = evolve(tier, fps=fps, subject=subject)
    return unwrapped(study)


def _titles(table: Delimited) -> list[list[str]]:
    return [[*row, ""] for row in table.head[: table.header]]


def _variables(table: Delimited) -> dict[str, object]:
    """Up to version 7, the independent variables stand above the header."""
    titles = _titles(table)
    first = next((n + 1 for n, row in enumerate(titles) if key(row[0]) == "variable"), len(titles))
    return {row[0]: typed(pl.Series([row[1]]))[0] for row in titles[first:] if row[0]}


def _named(table: Delimited, job: ReadingJob) -> pl.DataFrame:
    cells, columns, modifiers = table.cells(), {}, []
    for place, name in enumerate(table.names):
        if key(name).startswith("modifier"):
            modifiers.append(pl.col(str(place)).replace("None", None))
        elif key(name) in _COLUMNS:
            columns[_COLUMNS[key(name)]] = pl.col(str(place))
        elif not _BOOKKEEPING.fullmatch(key(name)):
            own = f"{name}_" if name in _TAKEN else literal(name)
            columns.setdefault(own, pl.lit(typed(cells[str(place)])))
    if modifiers:
        joined = pl.concat_str(modifiers, separator="|", ignore_nulls=True)
        columns["modifiers"] = joined.replace("", None)
    above = {key(row[0]): row[1] for row in _titles(table)}
    columns.setdefault("recording", pl.lit(above.get("observationid") or job.recording))
    columns.setdefault("origin", pl.lit(above.get("timeoffsets"), pl.String))
    subject = columns.get("tier", pl.lit(None, pl.String))
    nobody = subject.is_null() | (subject.str.to_lowercase() == "no focal subject")
    columns["tier"] = pl.when(nobody).then(pl.lit(_UNNAMED)).otherwise(subject)
    rows = cells.with_columns(**columns).select("line", *columns)
    refuse(rows, pl.col("recording").is_null(), job.path, "the observation id is missing.")
    return rows


def _media(rows: pl.DataFrame) -> tuple[float, float | None, float | None]:
    """An observation's begin, end and frame rate. Videos that follow one another list theirs."""

    def numbers(name: str) -> list[float]:
        cells = (rows[name][0] or "").split(";") if name in rows else []
        return [float(each.replace(",", ".")) for each in cells if is_number(each)]

    origin, length, rates = sum(numbers("origin")), sum(numbers("length")), set(numbers("fps"))
    fps = rates.pop() if len(rates) == 1 else None
    return origin, origin + length if length else None, fps if fps and fps > 0 else None


def _paired(rows: pl.DataFrame, ends: dict[str, float | None], job: ReadingJob) -> pl.DataFrame:
    """Join each START to its STOP. One without a STOP is cut by the observation's end."""
    rows = rows.with_columns(pl.col("kind").str.to_uppercase()).sort("begin", maintain_order=True)
    kind = pl.col("kind")
    odd = ~kind.is_in(["START", "STOP", "POINT"]).fill_null(False)
    refuse(rows, odd, job.path, "{kind!r} is none of START, STOP and POINT. Mend it.")
    state = [name for name in ("recording", "tier", "label", "modifiers") if name in rows]
    state_rows = [*state, kind == "POINT"]
    rows = rows.with_columns(
        before=kind.shift().over(state_rows),
        after=kind.shift(-1).over(state_rows),
        end=pl.when(kind == "POINT")
        .then("begin")
        .otherwise(pl.col("begin").shift(-1).over(state_rows)),
    )
    twice = (kind == "START") & (pl.col("after") == "START")
    unpaired = twice | ((kind == "STOP") & pl.col("before").ne_missing("START"))
    refuse(rows, unpaired, job.path, "this {kind} of {label!r} has no partner. Mend it in BORIS.")
    last = pl.col("recording").replace_strict(ends, return_dtype=pl.Float64)
    last = pl.max_horizontal(last, pl.col("begin").max().over("recording"))
    if open_ended := rows.filter(kind == "START", pl.col("end").is_null()).height:
        warn(f"{job.path}: {open_ended} states never stop, and are cut at the observation's end.")
    status = pl.when(pl.col("end").is_null()).then(pl.lit("cut")).otherwise(pl.lit("measured"))
    rows = rows.with_columns(pl.col("end").fill_null(last), end_status=status)
    return rows.filter(kind != "STOP").drop("before", "after")
