"""Lays a score out as a sheet."""

import re
from collections import defaultdict
from collections.abc import Iterator

import orjson
import polars as pl
from attrs import frozen

from facialscore import PHASES, FacialScoreError, Score, Tier

from .sheet import Lane, Mark, Names, Row, Sheet

MOST_LANES = 100
TIER_FACTS = ("subject", "fps", "offset", "unit", "labels")
USUALLY_MEASURED = ("begin_status", "end_status")  # details say only what is not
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
    if text.isascii():
        return text
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def encode(score: Score, what: str, limits: Limits) -> Sheet:
    lanes: list[Lane] = []
    places: dict[str, tuple[str, str]] = {}
    names = Names(score.tiers)
    labels = dict(
        zip(score.events["event"].to_list(), score.events["label"].to_list(), strict=True)
    )
    for tier, role, rows in _layers(score, what):
        vocabulary = _vocabulary(tier, role, rows)
        marks = [_mark(row, role, labels, limits) for row in rows]
        base = (printable(tier.name) or "unnamed") + _SUFFIXES.get(role, "")
        for suffix, own in _stacked(marks, tier.name).items():
            name = tier.name if base + suffix == tier.name else names.new(base + suffix)
            places[name] = (tier.name, role)
            lanes.append(Lane(name, own, vocabulary, tier.subject))
    tiers = {name: _facts(tier) for name, tier in score.tiers.items()}
    notes: Row = {"metadata": score.metadata, "tiers": tiers, "lanes": places}
    if score.knows_its_end:
        notes["observed"] = "stated"
    return Sheet(lanes, notes, limits.grain / 1e6)


def _facts(tier: Tier) -> Row:
    facts = {name: getattr(tier, name) for name in ("tracked", *TIER_FACTS)}
    return {"begin": tier.begin, "end": tier.end} | {k: v for k, v in facts.items() if v}


def _layers(score: Score, what: str) -> Iterator[tuple[Tier, str, list[Row]]]:
    """Each tier's rows, with their role: `events`, `phases`, plain `intervals` or `modes`."""
    if what == "curves":
        raise FacialScoreError("ELAN and Praat files hold no curves. Export them to .csv.")
    if what == "modes":
        runs = _rows_by_tier(score.mode_runs)
        yield from ((tier, "modes", runs[name]) for name, tier in score.tiers.items() if runs[name])
        return
    intervals, events = _rows_by_tier(score.intervals), _rows_by_tier(score.events)
    for name, tier in score.tiers.items():
        phased = any("phase" in row for row in intervals[name])
        has_events = phased or bool(events[name])
        if has_events:
            yield tier, "events", events[name]
        if what == "intervals" or not has_events:
            yield tier, "phases" if phased else "intervals", intervals[name]


def _rows_by_tier(table: pl.DataFrame) -> dict[str, list[Row]]:
    """Rows without their empty cells: the earliest first, and of those the longest."""
    rows: list[Row] = [{} for _ in range(len(table))]
    for column in table.get_columns():
        name = column.name
        if column.null_count() < len(rows):
            usual = "measured" if name in USUALLY_MEASURED else None
            for row, cell in zip(rows, column.to_list(), strict=True):
                if cell != usual:
                    row[name] = cell
    tiers = defaultdict(list)
    for row in rows:
        tiers[row.pop("tier")].append(row)
    for own in tiers.values():
        own.sort(key=lambda row: (row["begin"], -row["end"]))
    return tiers


def _mark(row: Row, role: str, labels: dict[int, str], limits: Limits) -> Mark:
    """The row becomes the details, without what the mark's text and times give back."""
    begin, end = row.pop("begin"), row.pop("end")
    text = _take_text(row, role, labels, limits)
    first, last = _on_grid(begin, end, limits)
    if not row and (first, last) == (begin, end) and role != "phases":
        return Mark(begin, end, text)
    row["_was"] = begin, end, text
    return Mark(first, last, text, (row,))


def _take_text(row: Row, role: str, labels: dict[int, str], limits: Limits) -> str:
    """A label stays in the row only if it would not be read back from the text or the event."""
    if role == "modes":
        return str(row.pop("mode", ""))
    label = row.pop("label", None)
    if "phase" in row and role == "phases":
        if label != labels.get(row.get("event", -1)):
            row["label"] = label
        return row.pop("phase")
    text = printable(label or "") or limits.blank
    if role == "phases":
        row |= {"phase": None, "label": label}
    elif label != (text or None):
        row["label"] = label
    return text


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


def _vocabulary(tier: Tier, role: str, rows: list[Row]) -> tuple[str, ...]:
    """The words to pick from. Free text, such as a transcript, has none."""
    if role == "modes":
        return ()
    if role == "phases":
        return PHASES
    used = sorted({row["label"] for row in rows if "label" in row})
    coded = len(used) <= 20 and all(label.isidentifier() for label in used)
    words = (*tier.labels, *used) if tier.labels or coded or role == "events" else ()
    return tuple(dict.fromkeys(filter(None, map(printable, words))))
