"""Recordings as the plain data that a page holds, and viewer.js draws."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import polars as pl

from ..model.score import Score
from ..model.study import Study
from ..terminal import progress
from .bands import Band, bands_of
from .lanes import caption, pack
from .staves import View, mode_count

Columns = dict[str, list[Any]]
Tables = dict[str, Columns]  # one tier's, by the name of the score's table

_NO_VALUE = 2**16 - 1
_SPAN = ("begin", "end", "begin_status", "end_status", "label")
_AMPLITUDE = pl.col("amplitude").round_sig_figs(4)
_EVENT = ("peak", "onset_end", "offset_begin", "side", "direction", "cycles")
_COLUMNS = {
    "intervals": [pl.col(*_SPAN, "phase"), _AMPLITUDE, caption(False).alias("caption")],
    "events": [pl.col(*_SPAN, *_EVENT), _AMPLITUDE, caption(True).alias("caption")],
    "mode_runs": [pl.col("begin", "end", "mode")],
}


def sizes(study: Study) -> list[float]:
    """About how many bytes each recording takes in a page."""
    samples = [sum(each.samples.size for each in score.curves.values()) for score in study.headers]
    costs = {"intervals": 75, "events": 130, "mode_runs": 30}
    tables = sum(cost * np.diff(study.stack(what).starts) for what, cost in costs.items())
    return list(5000 + 2 * np.array(samples) + tables)


def packed_study(study: Study, view: View) -> Iterator[dict[str, Any]]:
    with progress("Packing recordings", len(study)) as advance:
        for header, tables in zip(study.headers, _tables(study, view), strict=True):
            labels = {name: set(own["events"].get("label", ())) for name, own in tables.items()}
            yield _recording(header, view, tables, bands_of(header, labels, view.window(header)))
            advance(1)


def packed_score(score: Score, view: View, bands: Sequence[Band]) -> dict[str, Any]:
    (tables,) = _tables(Study([score]), view)
    return _recording(score, view, tables, bands)


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _tables(study: Study, view: View) -> list[dict[str, Tables]]:
    """Each recording's, by tier. All are cut up at once, as each call to Polars is dear."""
    tables: list[dict[str, Tables]] = [
        {tier.name: {what: {} for what in _COLUMNS} for tier in view.tiers_of(header)}
        for header in study.headers
    ]
    for what, columns in _COLUMNS.items():
        rows = study.stack(what).numbered().filter(view.rows(what))
        rows = rows.select("recording", "tier", *columns).sort("begin", maintain_order=True)
        for own in rows.group_by("recording", "tier").agg(pl.all()).to_dicts():
            tables[own.pop("recording")][own.pop("tier")][what] = own
    return tables


def _recording(
    score: Score, view: View, tables: dict[str, Tables], bands: Sequence[Band]
) -> dict[str, Any]:
    clocks: dict[bytes, int] = {}
    staves = [_stave(band, tables[band.tier.name], clocks) for band in bands]
    sources = {each.tier.neutral.source for each in bands if each.tier.neutral}
    facts = {"neutral": ", ".join(sorted(sources)), **score.provenance, "metadata": score.metadata}
    return {
        "name": score.recording,
        "duration": score.duration,
        "data": {"window": view.window(score), "staves": staves, "clocks": [*map(encoded, clocks)]},
        "facts": list(_flat(facts)),
    }


def _stave(band: Band, tables: Tables, clocks: dict[bytes, int]) -> dict[str, Any]:
    """A curve is 16-bit steps from `low` to `high`. Its clock is numbered in `clocks`."""
    lines = []
    for line in band.lines:
        steps = np.rint((line.values - band.low) * ((_NO_VALUE - 1) / (band.high - band.low)))
        values = np.fmin(steps, _NO_VALUE).astype("<u2").tobytes()  # which NaN becomes
        clock = clocks.setdefault(line.times.astype("<f8", copy=False).tobytes(), len(clocks))
        lines.append({"title": line.title, "clock": clock, "values": encoded(values)})
    intervals, runs = tables["intervals"], tables["mode_runs"]
    if band.tier.tracked:
        intervals.pop("caption", None)
    return {
        "name": band.tier.name,
        "tracked": band.tier.tracked,
        "low": band.low,
        "high": band.high,
        "neutral": band.neutral,
        "modes": mode_count(band.tier, runs.get("mode", ())),
        "lines": lines,
        "intervals": intervals if band.tier.tracked else _in_lanes(intervals),
        "events": _in_lanes(tables["events"]),
        "runs": runs,
    }


def _in_lanes(columns: Columns) -> Columns:
    if not columns:
        return columns
    spans = zip(columns["begin"], columns["end"], strict=True)
    ends = [max(begin + 1e-6, end) for begin, end in spans]  # a point takes room too
    return columns | {"lane": pack(columns["begin"], ends).tolist()}


def _flat(facts: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Names and values. A page gets passed on, so a path is cut to its file's name."""
    for key, value in facts.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{within}{key} ")
        elif value not in (None, "", [], ()):
            text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            path = PureWindowsPath(text)  # takes either kind of slash
            yield f"{within}{key}", path.name if key == "path" or path.root else text
