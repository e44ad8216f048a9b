"""The numbers of a quality sheet: how well each recording was tracked, and how unusual it is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
from attrs import frozen

from ..analysis.vocabulary import FACE_UNIT
from ..arrays import Floats
from ..model.score import Score
from ..model.study import Study
from .bands import actions_of, part_kind, unpacked
from .staves import View

OUTLIER = 3.5  # robust standard deviations, after Iglewicz and Hoaglin
MOST_LOST = 10.0  # percent; more is an outlier whatever the other recordings lost
FEWEST = 5  # recordings that a comparison needs
_MAD = 1.4826  # a normal distribution's standard deviation, in median absolute deviations
_HEAD_STEP = 0.2  # seconds; long enough that neither jitter nor the frame rate matters much
_LEAST_SPREAD = 0.2  # on a log scale, so that near-equal recordings have no outliers


@frozen
class Measure:
    column: str
    title: str
    short: str
    unit: str
    digits: int

    def text(self, value: float | None) -> str:
        return "\N{EN DASH}" if value is None else f"{value:,.{self.digits}f}"


MEASURES = (
    Measure("face_lost", "face lost", "lost", "% of time", 1),
    Measure("jitter", "jitter", "jitter", "% of e.d.", 2),
    Measure("head_motion", "head motion", "head", "deg/s", 1),
    Measure("event_rate", "events", "events", "per min", 1),
    Measure("blink_rate", "blinks", "blinks", "per min", 1),
)


class _Tally(NamedTuple):
    """One tier of one recording, within the window."""

    observed: float
    unknown: float
    events: int
    blinks: int


def quality(study: Study, view: View) -> pl.DataFrame:
    """A row for each recording, outliers first. `number` is its place in the study."""
    rows = [
        {"recording": header.recording, "number": number} | _measure(header, tallies, view)
        for number, (header, tallies) in enumerate(
            zip(study.headers, _tallies(study, view), strict=True)
        )
    ]
    table = pl.from_dicts(rows, infer_schema_length=None)
    table = table.with_columns(pl.exclude("recording", "number").cast(pl.Float64).fill_nan(None))
    oddness = _oddness(table)
    flags = [
        [name for name, odd in zip(oddness, row, strict=True) if odd > OUTLIER]
        for row in zip(*oddness.values(), strict=True)
    ]
    table = table.with_columns(
        oddness=np.max(list(oddness.values()), axis=0),
        outlier=pl.Series(flags, dtype=pl.List(pl.String)),
    )
    first = ["recording", "outlier", "oddness", "duration", *(each.column for each in MEASURES)]
    table = table.select(*first, *(name for name in table.columns if name not in [*first, "known"]))
    return table.sort("oddness", "recording", descending=[True, False])


def measures_in(table: pl.DataFrame) -> list[Measure]:
    return [each for each in MEASURES if table[each.column].is_not_null().any()]


def _tallies(study: Study, view: View) -> list[dict[str, _Tally]]:
    begin, end = view.limits
    time = pl.col("end").clip(begin, end) - pl.col("begin").clip(begin, end)

    def totals(what: str, *columns: pl.Expr) -> dict[tuple[int, str], list[float]]:
        rows = study.stack(what).numbered().filter(view.rows(what))
        named = [each.alias(str(n)) for n, each in enumerate(columns)]
        summed = rows.group_by("recording", "tier").agg(named).iter_rows()
        return {(number, tier): rest for number, tier, *rest in summed}

    phase = pl.col("phase")
    intervals = totals("intervals", time.filter(phase == "unknown").sum(), phase.is_null().sum())
    events = totals("events", pl.len(), (pl.col("label") == "blink").sum())
    tallies: list[dict[str, _Tally]] = [{} for _ in study.headers]
    for number, header in enumerate(study.headers):
        for tier in view.tiers_of(header):
            if (observed := min(tier.end, end) - max(tier.begin, begin)) > 0:
                unknown, annotations = intervals.get((number, tier.name), (0, 0))
                count, blinks = events.get((number, tier.name), (annotations, 0))
                tallies[number][tier.name] = _Tally(observed, unknown, int(count), int(blinks))
    return tallies


def _measure(score: Score, tallies: dict[str, _Tally], view: View) -> dict[str, float | None]:
    window = view.window(score)
    known = {name: each.observed - each.unknown for name, each in tallies.items()}
    minutes = {name: time / 60 for name, time in known.items() if time > 1e-6}
    rates = {name: tallies[name].events / time for name, time in minutes.items()}
    blinks = [
        tallies[n].blinks / t
        for n, t in minutes.items()
        if "blink" in score.tiers[n].labels and score.tiers[n].tracked
    ]
    lost = [100 * t.unknown / t.observed for n, t in tallies.items() if score.tiers[n].tracked]
    return {
        "duration": max(window[1] - window[0], 0),
        "known": max(minutes.values(), default=None),
        "face_lost": min(lost, default=None),  # one hidden part is not a lost face
        "jitter": _jitter(score, list(tallies), window),
        "head_motion": _head_motion(score, window),
        "event_rate": sum(rates.values()) if rates else None,
        "blink_rate": float(np.mean(blinks)) if blinks else None,
    } | {f"{name}.rate": rate for name, rate in rates.items()}


def _samples(
    score: Score, names: list[str], window: tuple[float, float]
) -> list[tuple[Floats, Floats]]:
    """The times and values of those curves that the score has."""
    found = []
    for curve in (score.curves[name] for name in names if name in score.curves):
        times, values = unpacked(curve)
        frames = slice(*times.searchsorted(window))
        found.append((times[frames], values[frames]))
    return found


def _jitter(score: Score, tiers: list[str], window: tuple[float, float]) -> float | None:
    """The standard deviation of white noise that would give the curves' second differences."""
    faces = [score.tiers[name] for name in tiers if score.tiers[name].unit == FACE_UNIT]
    names = [f"{tier.name}.{action.curve}" for tier in faces for action in actions_of(tier)]
    bends = [np.abs(np.diff(values, 2)) for _, values in _samples(score, names, window)]
    known = np.concatenate([[], *(each[np.isfinite(each)] for each in bends)])
    return float(100 * _MAD * np.median(known) / np.sqrt(6)) if len(known) else None


def _head_motion(score: Score, window: tuple[float, float]) -> float | None:
    """The mean angular speed of the first head in the score."""
    head = next((tier.name for tier in score.tiers.values() if part_kind(tier) == "head"), "")
    angles = _samples(score, [f"{head}.{angle}" for angle in ("yaw", "pitch", "roll")], window)
    if not angles or min(len(times) for times, _ in angles) < 2:
        return None
    grid = np.arange(angles[0][0][0], angles[0][0][-1], _HEAD_STEP)
    turns = [(np.diff(np.interp(grid, *each)) + 180) % 360 - 180 for each in angles]
    speeds = np.linalg.norm(turns, axis=0) / _HEAD_STEP
    return float(np.nanmean(speeds)) if np.isfinite(speeds).any() else None


def _oddness(table: pl.DataFrame) -> dict[str, Floats]:
    """By measure, how far each recording lies from the others, in robust standard deviations.

    Only high jitter and head motion count; a rate may be odd either way. After Anscombe's
    transform a count varies by a half through chance alone, which keeps short clips in line.
    """
    lost, jitter, head, events, blinks = (table[each.column].to_numpy() for each in MEASURES)
    minutes = table["known"].to_numpy()
    oddness = (
        OUTLIER * lost / MOST_LOST,
        _deviations(jitter, lambda x: np.log(x + 0.01), _LEAST_SPREAD),
        _deviations(head, lambda x: np.log(x + 2), _LEAST_SPREAD),
        *(
            np.abs(
                _deviations(rate, lambda x: np.sqrt(x + 3 / 8 / minutes), 0.5 / np.sqrt(minutes))
            )
            for rate in (events, blinks)
        ),
    )
    return {m.column: np.fmax(each, 0) for m, each in zip(MEASURES, oddness, strict=True)}


def _deviations(
    values: Floats, scale: Callable[[Floats], Floats], chance: Floats | float
) -> Floats:
    """From the median, on a scale on which the values are about normal."""
    if np.isfinite(values).sum() < FEWEST:
        return np.zeros(len(values))
    apart = scale(values) - scale(np.full(len(values), np.nanmedian(values)))
    return apart / np.hypot(_MAD * np.nanmedian(np.abs(apart)), chance)
