"""The chosen parts of a study, as actions and as curves in a common unit."""

from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from ..analysis.vocabulary import ACTIONS, CORNERS, OTHER_PART, PARTS, kind_of, signal_action
from ..arrays import Floats
from ..errors import FacialScoreError
from ..model.score import Score
from ..model.study import Study
from .parts import actions_in, named_tiers, usual_tiers

_WITHOUT_EVENTS = {"head": 0.1, "mouth": 0.022, "brow": 0.022}  # least excursions of such curves
_LABELS = 40  # the most labels that become curves
_RATE = 30  # samples a second of those curves
_LIDS = 0.05  # seconds around a blink


class Measure(NamedTuple):
    """A curve, or a `label` of a tier that has no curves. `smallest` is its least excursion."""

    name: str
    tier: str
    smallest: float
    unit: str = ""
    label: str | None = None

    @property
    def weight(self) -> float:
        """The two sides of the face together weigh as much as one other part."""
        return 0.5**0.5 if kind(self.tier) in ("eye", "brow", "corner") else 1


def kind(tier: str) -> str:
    """Such as `brow`, also under a prefix from `merge`. Empty for a tier of the user's own."""
    return next((kind_of(part) for part in PARTS + CORNERS if f"_{tier}".endswith(f"_{part}")), "")


class Material:
    """`parts` is a list with commas. By default they are the tracked tiers, or else all."""

    def __init__(self, study: Study, parts: str | None = None) -> None:
        self.study = study
        self.parts = named_tiers(study, parts) if parts else usual_tiers(study)
        if not self.parts:
            raise FacialScoreError("The scores have no tiers to mine. Check the input.")

    @cached_property
    def actions(self) -> pl.DataFrame:
        """In order of time. One without a label takes its tier's name."""
        rows = actions_in(self.study, self.parts).with_columns(label=pl.coalesce("label", "tier"))
        return rows.sort("begin", maintain_order=True)

    @cached_property
    def is_blink(self) -> pl.Expr:
        """Which actions are passed over: blinks, unless the eyes are all that is mined."""
        eyes = [part for part in self.parts if kind(part) == "eye"]
        eyes = [] if eyes == self.parts else eyes
        return pl.col("tier").is_in(eyes) & (pl.col("label") == "blink")

    @cached_property
    def measures(self) -> list[Measure]:
        units = {name: c.unit for header in self.study.headers for name, c in header.curves.items()}
        measures = [
            Measure(name, part, self._smallest(part, name), unit)
            for part in self.parts
            for name, unit in units.items()
            if part in (name, name.rpartition(".")[0]) and not name.endswith("_excursion")
        ]
        bare = self.actions.filter(~pl.col("tier").is_in([each.tier for each in measures]))
        counts = bare.group_by("tier", "label", maintain_order=True).len()
        common = counts.sort("len", descending=True, maintain_order=True).head(_LABELS)
        return measures + [
            Measure(f"{t}.{word}", t, 0.25, "", word) for t, word, _ in common.rows()
        ]

    def curves(self, only: Container[str] | None = None) -> Iterator[tuple[str, Floats, Floats]]:
        """Each recording's name, times and `measures`: in least excursions from neutral.

        Unknown stretches and blinks are bridged. What a recording lacks stays at neutral.
        """
        labelled = pl.col("tier").is_in([m.tier for m in self.measures if m.label is not None])
        marks: dict[tuple[str, str, str], Floats] = {
            (recording, tier, label): np.array(spans)
            for recording, tier, label, *spans in self.actions.filter(self.is_blink | labelled)
            .group_by("recording", "tier", "label")
            .agg("begin", "end")
            .rows()
        }
        for score in self.study.headers:
            if only is not None and score.recording not in only:
                continue
            clocks = (score.curves[m.name].times for m in self.measures if m.name in score.curves)
            times = next(clocks, np.empty(0))
            if len(times) < 2 or len({tier.fps for tier in score.tiers.values()}) > 1:
                count = int((score.duration - score.begin) * _RATE) + 2
                times = np.linspace(score.begin, score.duration, count)
            rows = np.zeros((len(self.measures), len(times)))
            for row, each in zip(rows, self.measures, strict=True):
                spans = marks.get((score.recording, each.tier, each.label or "blink"))
                if each.name in score.curves:
                    row[:] = _from_neutral(score, each, times, spans) / each.smallest
                elif each.label is not None and spans is not None:
                    row[:] = _covered(times, spans, 0.5 / _RATE) / each.smallest
            yield score.recording, times, rows

    def _smallest(self, part: str, name: str) -> float:
        if name != part:
            sizes = {each.curve: each.smallest for each in ACTIONS.get(kind(part), ())}
            other = _WITHOUT_EVENTS.get(kind(part), OTHER_PART.smallest)
            return sizes.get(name.rpartition(".")[2], other)
        values = np.concatenate(
            [h.curves[name].values for h in self.study.headers if name in h.curves]
        )
        values = values[np.isfinite(values)]
        spread = np.percentile(values, [0.1, 50, 99.9]) if len(values) else (0, 0, 1)
        return signal_action(name, *map(float, spread)).smallest


def _covered(times: Floats, spans: Floats, margin: float) -> Floats:
    begins, ends = np.sort(spans)
    return 1.0 * (begins.searchsorted(times + margin, "right") > ends.searchsorted(times - margin))


def _from_neutral(score: Score, measure: Measure, times: Floats, blinks: Floats | None) -> Floats:
    curve, neutral = score.curves[measure.name], score.tiers[measure.tier].neutral
    own, values = curve.clock.array, curve.values
    known = np.isfinite(values)
    if blinks is not None:
        known &= _covered(own, blinks, _LIDS) == 0
    if not known.any():
        return np.zeros(len(times))
    level = neutral.levels.get(measure.name[len(measure.tier) + 1 :]) if neutral else None
    level = float(np.median(values[known])) if level is None else level
    return np.interp(times, own[known], values[known]) - level
