"""What is shown of a score, whether as a figure or as a page: one stave for each tier."""

import math
from functools import lru_cache

import numpy as np
import polars as pl
from attrs import evolve, frozen

from ..analysis.vocabulary import ACTIONS, CORNERS, PARTS, Action, kind_of
from ..arrays import Floats
from ..errors import FacialScoreError
from ..model.curves import Curve, Packed
from ..model.score import Score
from ..model.tiers import Tier

_MOST_LINES = 4
_LEAST_RANGE = 4  # in least excursions that count, so that a still part's noise looks small
WIDTHS = 80, 1000  # millimetres


@frozen
class View:
    """The user's choices. Times are seconds, and `width` is millimetres."""

    begin: float | None = None
    end: float | None = None
    tiers: tuple[str, ...] = ()
    modes: bool = True
    dendrograms: bool = True
    width: float = 180
    wrap: float | None = None

    def __attrs_post_init__(self) -> None:
        if not all(math.isfinite(each or 0) for each in (self.begin, self.end)):
            raise FacialScoreError("--from and --to take a number of seconds.")
        if self.begin is not None and self.end is not None and self.end - self.begin < 1e-3:
            raise FacialScoreError(f"--to {self.end:g} must come after --from {self.begin:g}.")
        if not WIDTHS[0] <= self.width <= WIDTHS[1]:
            raise FacialScoreError(
                f"--width takes millimetres from {WIDTHS[0]} to {WIDTHS[1]}, not {self.width:g}."
            )
        if self.wrap is not None and not 0 < self.wrap < math.inf:
            raise FacialScoreError(f"--wrap takes seconds, above 0, not {self.wrap:g}.")

    def tiers_of(self, score: Score) -> list[Tier]:
        return [score.tiers[name] for name in self.tiers or score.tiers if name in score.tiers]

    def window(self, score: Score) -> tuple[float, float]:
        """The chosen time, within the recording. It ends before it begins if there is none."""
        first = min((tier.begin for tier in score.tiers.values()), default=0.0)
        last = score.duration if score.duration > first else first + 1
        begin = first if self.begin is None else max(first, self.begin)
        return begin, last if self.end is None else min(last, self.end)

    def shows(self, score: Score) -> bool:
        begin, end = self.window(score)
        return begin < end and bool(self.tiers_of(score))


@frozen(eq=False)
class Line:
    name: str
    unit: str
    times: Floats
    values: Floats


@frozen(eq=False)
class Stave:
    """A tier's rows within the window. Its lines share one scale, from `low` to `high`."""

    tier: Tier
    intervals: pl.DataFrame
    events: pl.DataFrame
    runs: pl.DataFrame
    lines: list[Line]
    neutral: float | None
    low: float
    high: float

    @property
    def mode_count(self) -> int:
        if self.runs.is_empty():
            return 0
        seen = int(self.runs["mode"].to_numpy().max()) + 1
        return max(seen, self.tier.modes.count if self.tier.modes else 0)


def touching(begin: float, end: float) -> pl.Expr:
    """The rows that have some of this time, and the points within it."""
    first, last = pl.col("begin"), pl.col("end")
    return ((first < end) & (last > begin)) | ((first == last) & first.is_between(begin, end))


def staves_of(score: Score, view: View) -> list[Stave]:
    window = view.window(score)
    runs = score.mode_runs.filter(pl.col("mode") >= 0) if view.modes else score.mode_runs.clear()
    tables = [
        (
            table.clear(),
            table.filter(touching(*window)).sort("begin").partition_by("tier", as_dict=True),
        )
        for table in (score.intervals, score.events, runs)
    ]
    staves = []
    for tier in view.tiers_of(score):
        intervals, events, runs = (rows.get((tier.name,), none) for none, rows in tables)
        lines, neutral = _lines(score, tier, set(events["label"]), window)
        limits = _limits(tier, lines, neutral)
        staves.append(Stave(tier, intervals, events, runs, lines, neutral, *limits))
    return [_on_one_scale(stave, staves) for stave in staves]


def part_kind(tier: Tier) -> str:
    """Which kind of part a tier is, also behind a merged source's prefix; empty if none."""
    parts = (part for part in PARTS + CORNERS if f"_{tier.name}".endswith(f"_{part}"))
    return kind_of(next(parts, "")) if tier.tracked and tier.unit else ""


def actions_of(tier: Tier) -> tuple[Action, ...]:
    return ACTIONS.get(part_kind(tier), ())


def unpacked(curve: Curve) -> tuple[Floats, Floats]:
    """Times and values. The curve does not keep them, lest a large study fill the memory."""
    return _times(curve.clock), evolve(curve.samples).array


@lru_cache(maxsize=1)
def _times(clock: Packed) -> Floats:
    return evolve(clock).array.round(6)


def curve_names(score: Score, tier: Tier) -> dict[str, str]:
    """The tier's curves by measure. A plain signal's one measure is the empty name."""
    if tier.name in score.curves:
        return {"": tier.name}
    own = (name for name in score.curves if name.rpartition(".")[0] == tier.name)
    return {name.rpartition(".")[2]: name for name in own if name not in score.tiers}


def _lines(
    score: Score, tier: Tier, labels: set[str], window: tuple[float, float]
) -> tuple[list[Line], float | None]:
    """The curves that events are read from, less their neutral levels; a signal as it is."""
    names = curve_names(score, tier)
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
    values = np.concatenate([[np.nan if neutral is None else neutral], *(e.values for e in lines)])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    least = _LEAST_RANGE * min((action.smallest for action in actions_of(tier)), default=0)
    span = 1.12 * max(high - low, least) or abs(high) or 1
    return (low + high - span) / 2, (low + high + span) / 2


def _on_one_scale(stave: Stave, staves: list[Stave]) -> Stave:
    """Left and right share their scale, so that they can be compared."""
    kind = part_kind(stave.tier)
    pair = [each for each in staves if kind and part_kind(each.tier) == kind] or [stave]
    return evolve(stave, low=min(each.low for each in pair), high=max(each.high for each in pair))
