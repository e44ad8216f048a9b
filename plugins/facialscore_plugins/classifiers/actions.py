"""Features of events and of their order. They need no curves, so imported tiers have them too."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from facialscore import Floats, Score
from facialscore.learning import Spans, events_of

from .traces import STEP, Traces
from .words import Features, spoken

Row = dict[str, Any]

_MOVED = 3.0  # floors; a mode run in which no curve goes further is still


def within(score: Score, what: str, begin: float, end: float) -> list[Row]:
    """The `events` or `mode_runs` that a span touches, in order of their begins."""
    rows, spans = _tables(score)[what]
    return [rows[number] for number in spans.touching(begin, end).tolist()]


@lru_cache(maxsize=1)
def _tables(score: Score) -> dict[str, tuple[list[Row], Spans]]:
    found, runs = {}, score.mode_runs["tier", "begin", "end"]
    for what, table in {"events": events_of(score), "mode_runs": runs}.items():
        rows = sorted(table.to_dicts(), key=lambda row: row["begin"])
        found[what] = rows, Spans(*(np.array([r[end] for r in rows]) for end in ("begin", "end")))
    return found


def event_features(events: list[Row], mirror: bool) -> Features:
    """The largest event of each kind. Counts would grow with the clip, so there are none."""
    kinds = defaultdict(list)
    moving = [event for event in events if event["label"] != "blink"]
    for event in events:
        if event["label"] != "blink" or any(_overlap(event, other) > 0 for other in moving):
            words = [spoken(event["tier"], mirror), event["label"]]
            if not mirror and event["direction"] in ("left", "right"):
                words.append(event["direction"])
            kinds[" ".join(filter(None, words))].append(event)
    features: Features = {}
    for kind, own in kinds.items():
        event = max(own, key=lambda each: (each["amplitude"] or 0, each["end"] - each["begin"]))
        measures = {"whether it occurs": 1.0, "duration": _duration(event, "begin", "end")}
        if event["amplitude"] is not None:
            measures["amplitude"] = event["amplitude"]
        if event["cycles"] is not None:
            measures["cycles"] = np.log1p(event["cycles"])
        if event["tier"] == "mouth" or event["amplitude"] is None:
            measures["duration of the onset"] = _duration(event, "begin", "onset_end")
            measures["duration of the apex"] = _duration(event, "onset_end", "offset_begin")
            measures["duration of the offset"] = _duration(event, "offset_begin", "end")
        features |= {f"{kind} event: {measure}": value for measure, value in measures.items()}
    return features


def _overlap(one: Row, other: Row) -> float:
    return min(one["end"], other["end"]) - max(one["begin"], other["begin"])


def _duration(event: Row, start: str, stop: str) -> float | None:
    """Unknown where an end is cut, since the clip's length would then decide it."""
    if any(event[end] is None or event[f"{end}_status"] == "cut" for end in (start, stop)):
        return None
    return float(np.log1p(10 * max(event[stop] - event[start], 0)))


def order_features(runs: list[Row], events: list[Row], traces: Traces, mirror: bool) -> Features:
    """The share of each succession in a part.

    Separately scored recordings number their modes differently, so a run is named by what it
    does: the curve that it moves furthest, and which way. A tier without curves has its labels.
    """
    orders = defaultdict(list)
    parts = {tier: _curves_of(spoken(tier, mirror), traces) for tier in {r["tier"] for r in runs}}
    for run in runs:
        if deed := _deed(run, traces.begin, *parts[run["tier"]]):
            orders[run["tier"]].append(deed)
    traced = set(orders)
    for event in events:
        if event["tier"] not in traced and event["label"] != "blink":
            orders[event["tier"]].append(f"{spoken(event['tier'], mirror)} {event['label']}")
    shares: dict[str, float] = defaultdict(float)
    for order in orders.values():
        steps = Counter(pairwise(deed for deed, _ in groupby(order)))
        for (first, then), count in steps.items():
            shares[f"order: {first}, then {then}"] += count / steps.total()
    return dict(shares)


def _curves_of(part: str, traces: Traces) -> tuple[list[str], Floats]:
    rows = [row for row, name in enumerate(traces.names) if f"{name} ".startswith(f"{part} ")]
    return [traces.names[row] for row in rows], traces.levels[rows]


def _deed(run: Row, begin: float, names: list[str], levels: Floats) -> str | None:
    first, last = (max(0, round((run[end] - begin) / STEP)) for end in ("begin", "end"))
    levels = levels[:, first : last + 1]
    if not levels.size:
        return None
    changes = (levels[:, -1] - levels[:, 0]).tolist()
    if abs(furthest := max(changes, key=abs)) < _MOVED:
        return None
    return f"{names[changes.index(furthest)]} {'rises' if furthest > 0 else 'falls'}"
