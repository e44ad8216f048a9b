"""Lays a score out as a sheet."""

import re
from collections.abc import Iterator

import orjson
import polars as pl
from attrs import frozen

from facialscore import PHASES, FacialScoreError, Score, Tier

from .sheet import Lane, Mark, Row, Sheet, unused

MOST_LANES = 100
TIER_FACTS = ("begin", "end", "tracked", "subject", "fps", "offset", "unit", "labels")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x85\u2028\u2029\ufffe\uffff]")
_SUFFIXES = {"events": " events", "modes": " modes"}


@frozen
class Limits:
    """A format's step of time in microseconds, whether it has points, and its text for no label."""

    grain: int
    points: bool
    blank: str


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def as_json(value: object) -> str:
    text = orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def encode(score: Score, what: str, limits: Limits) -> Sheet:
    lanes: list[Lane] = []
    places: dict[str, tuple[str, str]] = {}
    taken = set(score.tiers)
    for tier, role, rows in _layers(score, what):
        marks = _marks(rows, role, score.events, limits)
        vocabulary = _vocabulary(tier, role, rows)
        base = (printable(tier.name) or "unnamed") + _SUFFIXES.get(role, "")
        for suffix, own in _stacked(marks, tier.name).items():
            name = base + suffix
            name = name if name == tier.name else unused(name, taken)
            taken.add(name)
            places[name] = (tier.name, role)
            lanes.append(Lane(name, own, vocabulary, tier.subject, (tier.begin, tier.end)))
    tiers = {
        name: {
            fact: value for fact in TIER_FACTS if (value := getattr(tier, fact)) or fact == "end"
        }
        for name, tier in score.tiers.items()
    }
    notes: Row = {"metadata": score.metadata, "tiers": tiers, "lanes": places}
    if score.provenance.get("observed") or any(tier.tracked for tier in score.tiers.values()):
        notes["observed"] = "stated"
    return Sheet(lanes, notes, limits.grain / 1e6)


def _layers(score: Score, what: str) -> Iterator[tuple[Tier, str, pl.DataFrame]]:
    if what == "curves":
        raise FacialScoreError("ELAN and Praat files hold no curves. Export them to .csv.")
    for tier in score.tiers.values():
        own = pl.col("tier") == tier.name
        intervals, events = score.intervals.filter(own), score.events.filter(own)
        phased = intervals["phase"].null_count() < len(intervals)
        if what == "modes":
            if len(runs := score.mode_runs.filter(own)):
                yield tier, "modes", runs
            continue
        if len(events) or phased:
            yield tier, "events", events
        if what == "intervals" or not (len(events) or phased):
            yield tier, "phases" if phased else "intervals", intervals


def _marks(rows: pl.DataFrame, role: str, events: pl.DataFrame, limits: Limits) -> list[Mark]:
    """A mark's details are the columns that its text and times do not give back."""
    labels = dict(events.select("event", "label").iter_rows()) if role == "phases" else {}
    statuses = pl.col("^.*_status$")
    rows = rows.sort("begin", "end", descending=[False, True], maintain_order=True)
    rows = rows.with_columns(pl.col("begin_status", "end_status").replace("measured", None))
    rows = rows.select(statuses, pl.exclude("tier", "^.*_status$"))
    filled = [c.name for c in rows if c.null_count() < len(c) or c.name in ("begin", "end")]
    marks = []
    for row in rows.select(filled).iter_rows(named=True):
        begin, end = row.pop("begin"), row.pop("end")
        text, exceptions = _text(row, role, labels, limits)
        details = {name: value for name, value in row.items() if value is not None} | exceptions
        shown = _on_grid(begin, end, limits)
        if details or shown != (begin, end) or role == "phases":
            marks.append(Mark(*shown, text, [details | {"was": (begin, end, text)}]))
        else:
            marks.append(Mark(begin, end, text))
    return marks


def _text(row: Row, role: str, labels: dict[int, str], limits: Limits) -> tuple[str, Row]:
    """Take the text out of the row. Also gives whatever the text would not be read back as."""
    if role == "modes":
        return str(row.pop("mode", "")), {}
    label = row.pop("label", None)
    if role == "phases" and (phase := row.pop("phase")):
        return phase, {} if label == labels.get(row.get("event", -1)) else {"label": label}
    text = printable(label or "") or limits.blank
    exceptions = {} if (text or None) == label else {"label": label}
    return text, {"phase": None, "label": label} if role == "phases" else exceptions


def _on_grid(begin: float, end: float, limits: Limits) -> tuple[float, float]:
    grain = limits.grain
    first = (round(begin * 1e6) + grain // 2) // grain * grain
    last = (round(end * 1e6) + grain // 2) // grain * grain
    return first / 1e6, (last if limits.points else max(last, first + grain)) / 1e6


def _stacked(marks: list[Mark], tier: str) -> dict[str, list[Mark]]:
    """Each mark goes to the first lane with room. The keys are the lanes' suffixes."""
    spans: list[list[Mark]] = []
    points: list[list[Mark]] = []
    for mark in marks:
        lanes = points if mark.begin == mark.end else spans
        for lane in lanes:
            if lane[-1].end <= mark.begin and lane[-1].end < mark.end:
                lane.append(mark)
                break
        else:
            lanes.append([mark])
            if len(lanes) > MOST_LANES:
                raise FacialScoreError(
                    f"Over {MOST_LANES} intervals of {tier!r} overlap at {mark.begin} s, and each "
                    "would need a tier. Export to .csv."
                )
    kinds = {"": spans, " points": points} if spans else {"": points or [[]]}
    return {
        kind + (f" #{number}" if number > 1 else ""): lane
        for kind, lanes in kinds.items()
        for number, lane in enumerate(lanes, 1)
    }


def _vocabulary(tier: Tier, role: str, rows: pl.DataFrame) -> tuple[str, ...]:
    """The words to pick from. Free text, such as a transcript, has none."""
    if role == "modes":
        return ()
    if role == "phases":
        return PHASES
    used = rows["label"].drop_nulls().unique().sort().to_list()
    coded = len(used) <= 20 and all(label.isidentifier() for label in used)
    words = (*tier.labels, *used) if tier.labels or coded or role == "events" else ()
    return tuple(dict.fromkeys(filter(None, map(printable, words))))
