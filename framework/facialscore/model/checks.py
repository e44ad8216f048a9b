"""The rules of a score that its JSON Schema cannot state, checked on many scores at once."""

import numpy as np
import polars as pl

from .stack import Stack
from .study import Study
from .tables import SCHEMAS

_FREE_SAMPLES, _SAMPLES_A_BYTE = 30_000_000, 100  # only a flat curve packs tighter
_LARGEST = 1e20
_MEDIA = {"properties": {"path": {"type": "string"}, "offset": {"type": "number"}}}
_SOURCE = {"provenance": {"$ref": "#/properties/provenance"}}
# The format leaves provenance free. These are the keys of it that are read again.
PROVENANCE = {
    **{name: {"type": ["object", "null"], **_MEDIA} for name in ("input", "video", "track")},
    **{name: {"type": "object"} for name in ("recipe", "miners")},
    "media": {"type": "array", "items": {"type": "object", "required": ["path"], **_MEDIA}},
    "sources": {
        "type": "array",
        "items": {"type": "object", "required": ["provenance"], "properties": _SOURCE},
    },
    "time_scale": {"type": "number", "exclusiveMinimum": 0},
}


class FaultError(Exception):
    """A broken rule, at a place given as a path into the file of score number `score`."""

    def __init__(self, place: str, reason: str, score: int = 0) -> None:
        super().__init__(f"at /{place}: {reason}.")
        self.score = score


def check_scores(study: Study) -> None:
    tiers = _tiers(study)
    for name in SCHEMAS:
        stack = study.stack(name)
        runs = stack.runs.join(tiers, on=["score", "tier"], how="left", maintain_order="left")
        if len(strays := runs.filter(pl.col("number").is_null())):
            raise _fault(stack, f"{name}/tier", strays["first"][0], "no tier has this name")
        ordered = stack.table["begin"] <= stack.table["end"]
        _require(stack, ordered.fill_null(False), f"{name}/end", "it ends before it begins")
        if name == "intervals":
            interval_runs = runs
    _check_events(study.stack("events"), study.stack("intervals"))
    _check_cover(study.stack("intervals"), interval_runs.filter("tracked"), tiers.filter("tracked"))
    for number, header in enumerate(study.headers):
        for place, tier in enumerate(header.tiers.values()):
            if tier.fps and not 1e-6 < tier.fps < 1e9:
                raise FaultError(f"tiers/{place}/fps", "no recording has this rate", number)
        for name, curve in header.curves.items():
            if curve.samples.size != curve.clock.size:
                raise FaultError(f"curves/{name}", "its size is not that of its clock", number)
            if any(abs(p.origin) + p.step > _LARGEST for p in (curve.samples, curve.clock)):
                raise FaultError(f"curves/{name}", "its origin or step is too large", number)
        packed = [curve.samples for curve in header.curves.values()]
        if sum(each.size - _SAMPLES_A_BYTE * len(each.data) for each in packed) > _FREE_SAMPLES:
            raise FaultError("curves", "they claim far more frames than their data holds", number)


def _tiers(study: Study) -> pl.DataFrame:
    rows = [
        (score, number, tier.name, tier.tracked, tier.begin, tier.end)
        for score, header in enumerate(study.headers)
        for number, tier in enumerate(header.tiers.values())
    ]
    schema = {"score": int, "number": int, "tier": str, "tracked": bool, "from": float, "to": float}
    return pl.DataFrame(rows, schema, orient="row")


def _check_events(events: Stack, intervals: Stack) -> None:
    table = events.table
    numbers, used = (each.numbered().select("recording", "event") for each in (events, intervals))
    once = numbers.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    _require(
        events, once & table["event"].is_not_null(), "events/event", "the number is used twice"
    )
    for inner in ("peak", "onset_end", "offset_begin"):
        inside = (table["begin"] <= table[inner]) & (table[inner] <= table["end"])
        _require(events, inside, f"events/{inner}", "it lies outside its event")
    strays = used.with_row_index().drop_nulls().join(numbers, on=numbers.columns, how="anti")
    if len(strays):
        row = strays["index"].sort()[0]
        raise _fault(intervals, "intervals/event", row, "no event has this number")


def _check_cover(stack: Stack, runs: pl.DataFrame, tiers: pl.DataFrame) -> None:
    """Each tracked tier's intervals follow one another from its begin to its end."""
    begin, end = (stack.table[name].to_numpy() for name in ("begin", "end"))
    first, last = runs["first"].to_numpy(), runs["last"].to_numpy()
    runs = runs.with_columns(reached=end[last])
    before = pl.col("reached").shift().over("score", "tier").fill_null(pl.col("from"))
    expected = np.roll(end, 1)
    expected[first] = runs.select(before).to_series().to_numpy()
    breaks = np.flatnonzero(begin != expected)
    run = np.searchsorted(last, breaks)
    for row in breaks[np.append(first, len(begin))[run] <= breaks][:1]:
        reason = f"{stack.table['tier'][int(row)]} has a gap or an overlap"
        raise _fault(stack, "intervals/begin", int(row), reason)
    reached = runs.group_by("score", "tier").agg(pl.last("reached"))
    short = tiers.join(reached, on=["score", "tier"], how="left", maintain_order="left").filter(
        pl.coalesce("reached", "from") != pl.col("to")
    )
    for score, number, name, *_ in short.head(1).iter_rows():
        raise FaultError(f"tiers/{number}/end", f"the intervals of {name} end elsewhere", score)


def _require(stack: Stack, holds: pl.Series, column: str, reason: str) -> None:
    if not holds.all():
        raise _fault(stack, column, (~holds).arg_true()[0], reason)


def _fault(stack: Stack, column: str, row: int, reason: str) -> FaultError:
    score = int(np.searchsorted(stack.starts, row, "right")) - 1
    return FaultError(f"{column}/{row - stack.starts[score]}", reason, score)
