"""Reads a sheet as a score. A file that we did not write is a sheet without notes."""

from collections import defaultdict
from collections.abc import Callable
from itertools import chain, count, pairwise
from operator import itemgetter
from typing import Any

import orjson
import polars as pl

from facialscore import (
    SCHEMAS,
    STATUSES,
    FacialScoreError,
    ReadingJob,
    Score,
    Tier,
    warn,
)

from .edits import follow, link, rows_of
from .encoding import TIER_FACTS, USUALLY_MEASURED
from .events import events_of
from .sheet import INNER, LATEST, NOTES, Lane, Names, Row, Sheet

_TABLES = {"events": "events", "modes": "mode_runs"}
_WORKING = ("_was", "_retyped", "_shift")


def parse_notes(text: str, job: ReadingJob) -> dict[str, Any]:
    try:
        match notes := orjson.loads(text):
            case {"metadata": dict(), "tiers": dict(), "lanes": dict()}:
                return dict(notes)
    except orjson.JSONDecodeError:
        pass
    raise damaged(job, "they are not as written")


def damaged(job: ReadingJob, cause: object) -> FacialScoreError:
    return FacialScoreError(
        f"{job.path} has damaged {NOTES} details: {str(cause).splitlines()[0][:150]}. "
        "Undo that edit, or delete the details."
    )


def decode(sheet: Sheet, job: ReadingJob, origin: float = 0.0, **provenance: Any) -> Score:
    """`origin` is when the file's own clock starts; the marks' times already include it."""
    for lane in sheet.lanes:
        _check_times(lane, job)
    last = max((mark.end for lane in sheet.lanes for mark in lane.marks), default=origin)
    try:
        tiers, tables = _tiers(sheet, job, Tier("", origin, last, offset=origin))
    except (ValueError, TypeError, LookupError, pl.exceptions.PolarsError) as error:
        raise damaged(job, error) from error
    return Score(
        job.recording,
        tiers,
        **tables,
        metadata=sheet.notes.get("metadata", {}),
        provenance=provenance | ({"observed": "stated"} if sheet.notes.get("observed") else {}),
        inputs=(job.path,),
    )


def _check_times(lane: Lane, job: ReadingJob) -> None:
    for mark in lane.marks:
        if not -LATEST <= mark.begin <= mark.end <= LATEST:
            raise FacialScoreError(
                f"{job.path}: {mark.text[:40]!r} on the tier {lane.name!r} runs from "
                f"{mark.begin:g} s to {mark.end:g} s. Mend its times."
            )


def _grouped(sheet: Sheet, job: ReadingJob) -> dict[str, tuple[Row, list[tuple[Lane, str]]]]:
    """Each tier's name, what the notes say of it, and its lanes with their roles."""
    places = sheet.notes.get("lanes", {})
    groups: dict[object, list[tuple[Lane, str]]] = defaultdict(list)
    for number, lane in enumerate(sheet.lanes):
        tier, role = places.get(lane.written_as, (number, "intervals"))
        groups[tier].append((lane, role))
    named: dict[str, tuple[Row, list[tuple[Lane, str]]]] = {}
    names = Names([*(lane.name for lane in sheet.lanes), *map(str, groups)])
    for tier, lanes in groups.items():
        main = next((lane for lane, role in lanes if role not in _TABLES), lanes[0][0])
        name = str(tier) if main.name == main.written_as else main.name
        if name in named:
            name, old = names.new(name), name
            warn(f"{job.path} has several tiers {old!r}. One of them is now {name!r}.")
        named[name] = (sheet.notes.get("tiers", {}).get(tier, {}), lanes)
    return named


def _tiers(sheet: Sheet, job: ReadingJob, whole: Tier) -> tuple[list[Tier], dict[str, Any]]:
    tiers, changed = [], set()
    layers: dict[str, dict[str, list[Row]]] = {}
    groups = _grouped(sheet, job)
    for name, (_, lanes) in groups.items():
        layers[name] = {table: [] for table in SCHEMAS}
        for lane, role in lanes:
            layers[name][_TABLES.get(role, "intervals")] += rows_of(lane, role, sheet.grain)
    numbers = _numbering([row for each in layers.values() for row in each["events"]])
    tables: dict[str, list[Row]] = {table: [] for table in SCHEMAS}
    for name, (facts, lanes) in groups.items():
        intervals, events, _ = layers[name].values()
        roles = {role for _, role in lanes}
        if roles & {"phases", "events"}:
            follow(intervals, events)
            changed |= link(intervals, events, numbers)
        if roles == {"events"}:
            own = SCHEMAS["intervals"].names()
            intervals += [{key: event.get(key) for key in own} for event in events]
        for table, rows in layers[name].items():
            rows.sort(key=itemgetter("begin", "end"))
            for row in rows:
                row["tier"] = name
            tables[table] += rows
        tiers.append(_tier(name, facts, lanes[0][0], intervals, whole))
    _reshape(tables["events"], [row for row in tables["intervals"] if row.get("event") in changed])
    return tiers, {table: _frame(rows, SCHEMAS[table]) for table, rows in tables.items()}


def _numbering(events: list[Row]) -> Callable[[int | None], int]:
    free = {event["event"] for event in events if "event" in event}
    fresh = count(max(free, default=-1) + 1)

    def number(old: int | None) -> int:
        if old is None or old not in free:
            return next(fresh)
        free.remove(old)
        return old

    return number


def _reshape(events: list[Row], phases: list[Row]) -> None:
    """An event whose phases were retyped or added takes its onset and offset from them."""
    if not phases:
        return
    rebuilt = events_of(_frame(phases, SCHEMAS["intervals"]))
    shapes = {shape["event"]: shape for shape in rebuilt.iter_rows(named=True)}
    for event in events:
        if shape := shapes.get(event["event"]):
            event["begin"] = min(event["begin"], shape["begin"])
            event["end"] = max(event["end"], shape["end"])
            event |= {key: value for key, value in shape.items() if key.startswith(INNER)}


def _tier(name: str, facts: Row, lane: Lane, rows: list[Row], whole: Tier) -> Tier:
    begin, end = lane.span or (whole.begin, whole.end)
    given: Row = {"offset": whole.offset, "labels": lane.vocabulary}
    if facts:
        given = {fact: facts[fact] for fact in TIER_FACTS if fact in facts}
        begin, end = facts.get("begin", 0.0), facts["end"]
    given["subject"] = lane.subject or given.get("subject")
    touching = (round(a["end"] * 1e6) == round(b["begin"] * 1e6) for a, b in pairwise(rows))
    if facts.get("tracked") and rows and all(touching) and all(row.get("phase") for row in rows):
        return Tier(name, rows[0]["begin"], rows[-1]["end"], tracked=True, **given)
    begin = min(begin, rows[0]["begin"]) if rows else begin
    return Tier(name, begin, max([end, *(row["end"] for row in rows)]), **given)


def _frame(rows: list[Row], schema: pl.Schema) -> pl.DataFrame:
    if not rows:
        return pl.DataFrame()
    names = dict.fromkeys(chain(schema, chain.from_iterable(rows)))
    columns = []
    for name in (name for name in names if name not in _WORKING):
        usual = "measured" if name in USUALLY_MEASURED else None
        cells = [row.get(name, usual) for row in rows]
        if name in schema and name.endswith("_status"):
            for odd in set(cells) - {*STATUSES, None}:
                raise ValueError(f"{odd!r} is none of {', '.join(STATUSES)}")
        columns.append(pl.Series(name, cells, schema.get(name), strict=name in schema))
    return pl.DataFrame(columns)
