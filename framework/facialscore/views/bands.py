"""The curves that are shown of each tier, and their scale."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from attrs import evolve, frozen

from ..analysis.vocabulary import ACTIONS, CORNERS, PARTS, Action, kind_of
from ..arrays import Floats
from ..model.curves import Curve, Packed
from ..model.score import Score
from ..model.tiers import Tier

_MOST_LINES = 4
_LEAST_RANGE = 4  # in least excursions that count, so that a still part's noise looks small
_PART = re.compile(rf"(?:^|_)({'|'.join(PARTS + CORNERS)})\Z")
_SHORT_UNITS = {"eye distances": "e.d.", "degrees": "deg", "percent": "%"}


@frozen(eq=False)
class Line:
    name: str
    unit: str
    times: Floats
    values: Floats

    @property
    def title(self) -> str:
        unit = _SHORT_UNITS.get(self.unit, self.unit)
        return f"{self.name} ({unit})" if unit else self.name


@frozen(eq=False)
class Band:
    """A tier's lines within the window. They share one scale, from `low` to `high`."""

    tier: Tier
    lines: list[Line]
    neutral: float | None
    low: float
    high: float


def bands_of(
    score: Score, labels: Mapping[str, set[str]], window: tuple[float, float]
) -> list[Band]:
    """`labels` has each tier to be shown, with its events' labels. Left and right share a scale."""
    bands = []
    for name, own in labels.items():
        tier = score.tiers[name]
        lines, neutral = _lines(score, tier, own, window)
        bands.append(Band(tier, lines, neutral, *_limits(tier, lines, neutral)))
    parts = [band for band in bands if part_kind(band.tier)]
    return [_on_one_scale(band, parts) for band in bands]


def part_kind(tier: Tier) -> str:
    """Which kind of part a tier is, also behind a merged source's prefix; empty if none."""
    part = _PART.search(tier.name)
    return kind_of(part[1]) if part and tier.tracked and tier.unit else ""


def actions_of(tier: Tier) -> tuple[Action, ...]:
    return ACTIONS.get(part_kind(tier), ())


def unpacked(curve: Curve) -> tuple[Floats, Floats]:
    """Times and values. The curve does not keep them, lest a large study fill the memory."""
    return _times(curve.clock), evolve(curve.samples).array


@lru_cache(maxsize=1)
def _times(clock: Packed) -> Floats:
    return evolve(clock).array.round(6)


def _curve_names(score: Score, tier: Tier) -> dict[str, str]:
    """The tier's curves by measure. A plain signal's one measure is the empty name."""
    if tier.name in score.curves:
        return {"": tier.name}
    own = (name for name in score.curves if name.rpartition(".")[0] == tier.name)
    return {name.rpartition(".")[2]: name for name in own if name not in score.tiers}


def _lines(
    score: Score, tier: Tier, labels: set[str], window: tuple[float, float]
) -> tuple[list[Line], float | None]:
    """The curves that events are read from, less their neutral levels; a signal as it is."""
    names = _curve_names(score, tier)
    levels = tier.neutral.levels if tier.neutral else {}
    telling = [
        action.curve
        for action in actions_of(tier)
        if action.curve in names
        and (
            score.curves[names[action.curve]].unit == tier.unit
            or labels & {action.rise, action.fall}
        )
    ]
    lines = []
    for measure in (telling or list(names))[:_MOST_LINES]:
        curve = score.curves[names[measure]]
        times, values = unpacked(curve)
        first, last = times.searchsorted(window)
        frames = slice(max(first - 1, 0), last + 1)
        level = levels.get(measure, 0) if measure else 0
        lines.append(Line(measure, curve.unit, times[frames], values[frames] - level))
    return lines, levels.get("") if "" in names else 0.0 if levels else None


def _limits(tier: Tier, lines: list[Line], neutral: float | None) -> tuple[float, float]:
    low = high = np.nan if neutral is None else neutral
    for line in lines:
        low = float(np.fmin.reduce(line.values, initial=low))
        high = float(np.fmax.reduce(line.values, initial=high))
    if np.isnan(low):
        low = high = 0.0
    least = _LEAST_RANGE * min((action.smallest for action in actions_of(tier)), default=0)
    span = 1.12 * max(high - low, least) or abs(high) or 1
    return (low + high - span) / 2, (low + high + span) / 2


def _on_one_scale(band: Band, parts: list[Band]) -> Band:
    kind = part_kind(band.tier)
    pair = [each for each in parts if part_kind(each.tier) == kind] or [band]
    return evolve(band, low=min(each.low for each in pair), high=max(each.high for each in pair))
