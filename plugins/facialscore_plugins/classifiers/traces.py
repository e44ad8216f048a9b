"""A sample's curves, made comparable between recordings.

They are put on one clock and smoothed over a fixed time, so that the frame rate drops out.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np
from attrs import frozen
from scipy.ndimage import gaussian_filter1d

from facialscore import Bools, Floats, Score

from .words import spoken

STEP = 0.02  # seconds
_SMOOTHING = 0.05  # seconds
# What a tracker's jitter stays below, by unit. For a plain signal it is a share of its range.
_FLOORS = {"eye distances": 0.006, "degrees": 1.0, "percent": 1.0}
_SIGNAL_FLOOR = 0.05
_SIDEWAYS = ("head.yaw", "head.roll", "head.x")


@frozen
class Traces:
    """`levels` (curves, steps) are distances from neutral, in units of each curve's floor."""

    names: list[str]
    begin: float
    levels: Floats
    neutral: Floats
    sides: dict[str, Floats]  # of each curve that has two: (2, steps)
    unseen: list[str]  # their levels are zero


@frozen
class _Known:
    """A curve. Its `kept` frames are those that are known, and for an eye outside its blinks."""

    times: Floats
    values: Floats
    kept: Bools
    neutral: float
    floor: float

    def between(self, begin: float, end: float) -> tuple[Floats, Floats]:
        """The kept frames' times and levels."""
        frames = slice(*self.times.searchsorted([begin, end]))
        kept = self.kept[frames]
        return self.times[frames][kept], (self.values[frames][kept] - self.neutral) / self.floor


def traces_of(score: Score, begin: float, end: float, mirror: bool) -> Traces:
    """The curves in this span. With `mirror`, left and right are averaged."""
    times = begin + STEP * np.arange(max(2, round((end - begin) / STEP)))
    groups: dict[str, list[Floats]] = defaultdict(list)
    neutral: dict[str, list[float]] = {}
    for name, curve in _known(score).items():
        clock, levels = curve.between(begin, end)
        if len(clock) < 2:
            continue
        levels = _resampled(clock, levels, times)
        if mirror and name in _SIDEWAYS:
            levels *= np.sign(levels.max() + levels.min()) or 1
        groups[spoken(name, mirror)].append(levels)
        neutral.setdefault(spoken(name, mirror), []).append(curve.neutral / curve.floor)
    unseen = sorted({spoken(name, mirror) for name in score.curves} - set(groups))
    for name in unseen:
        groups[name], neutral[name] = [np.zeros(len(times))], [0.0]
    means = np.reshape([sum(each) / len(each) for each in groups.values()], (-1, len(times)))
    sided = {name: each for name, each in groups.items() if len(each) == 2}
    sides = _smooth(np.reshape(list(sided.values()), (-1, 2, len(times))))
    return Traces(
        list(groups),
        begin,
        _smooth(means),
        np.array([sum(each) / len(each) for each in neutral.values()]),
        dict(zip(sided, sides, strict=True)),
        unseen,
    )


def _resampled(clock: Floats, values: Floats, times: Floats) -> Floats:
    """Each step's mean, so that every frame counts at any rate."""
    if len(clock) <= len(times):
        return np.interp(times, clock, values)
    fine = (times[:, None] + STEP * np.linspace(-0.4, 0.4, 5)).ravel()
    return np.interp(fine, clock, values).reshape(-1, 5).mean(axis=1)


def _smooth(levels: Floats) -> Floats:
    return gaussian_filter1d(levels, _SMOOTHING / STEP, mode="nearest")


@lru_cache(maxsize=1)
def _known(score: Score) -> dict[str, _Known]:
    blinks = defaultdict(list)
    for tier, label, *span in zip(
        *(score.events[name].to_list() for name in ("tier", "label", "begin", "end")), strict=True
    ):
        if label == "blink":
            blinks[tier].append(span)
    found, clocks = {}, {curve.clock: curve for curve in score.curves.values()}
    times_by_clock = {clock: curve.times for clock, curve in clocks.items()}
    for name, curve in score.curves.items():
        tier, _, measure = (name, "", "") if name in score.tiers else name.rpartition(".")
        times, values = times_by_clock[curve.clock], curve.values
        kept = np.isfinite(values)
        for first, last in times.searchsorted(np.reshape(blinks[tier], (-1, 2))):
            kept[first:last] = False
        if not kept.any():
            continue
        stated = score.tiers[tier].neutral if tier in score.tiers else None
        levels = stated.levels if stated else {}
        neutral = levels[measure] if measure in levels else float(np.median(values[kept]))
        floor = _FLOORS.get(curve.unit) or _SIGNAL_FLOOR * float(np.ptp(values[kept])) or 1.0
        found[name] = _Known(times, values, kept, neutral, floor)
    return found
