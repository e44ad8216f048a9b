"""`facialscore.compare`: several segmenters on one input, and how far they agree."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from attrs import evolve, frozen

from ..agreement.measures import boundary_errors, event_f1, frame_kappa, kappa
from ..arrays import Floats, Ints
from ..errors import FacialScoreError
from ..files import StrPath, check_output, path_of, recording_name
from ..model.score import Score
from ..pipeline.recipe import Recipe, split_names
from ..pipeline.scores import naming, score_track
from ..pipeline.tracks import get_track, with_features
from ..plugin.kinds import Segmenter
from ..plugin.options import declared
from ..plugin.registry import all_of, find
from ..queries.results import formats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NEAR = 0.1  # seconds between changes of mode that count as one
_PICTURES = (".png", ".svg", ".pdf")


@frozen(eq=False, repr=False)
class Comparison:
    """Each segmenter's score, and a `table` with a row for each pair of them and each tier."""

    scores: dict[str, Score]
    table: pl.DataFrame

    def figure(self, begin: float | None = None, end: float | None = None) -> "Figure":
        from ..views.comparison import comparison_figure

        return comparison_figure(self.scores, self.table, begin, end)

    def _repr_png_(self) -> bytes:
        from ..views.style import render

        return render(self.figure(), ".png", dpi=130)

    def __repr__(self) -> str:
        return formats.aligned(self.table)


def compare(
    source: Any,
    output: StrPath | None = None,
    *,
    segmenters: str | Iterable[str] = (),
    options: Mapping[str, object] | None = None,
    begin: float | None = None,
    end: float | None = None,
    **choices: Any,
) -> Comparison:
    """Score one input with each segmenter (default: all), tracking it once.

    A segmenter may have options of its own, as in `lds:modes=4,fit=gershgorin`. `choices` are
    those of `score`. `output` is a picture, of the time from `begin` to `end`, or a table.
    """
    recipes = _recipes(segmenters, options or {}, Recipe(**choices))
    first, path = next(iter(recipes.values())), path_of(source)
    inputs, target = first.files_with(path), Path(output) if output else None
    if target:
        if target.suffix.lower() not in (*_PICTURES, ".csv", ".json", ".parquet"):
            raise FacialScoreError(f"{target} names no format. End it in .png, .svg, .pdf or .csv.")
        check_output(target, inputs)
    track, is_video = get_track(source, first)
    scores, recording = {}, recording_name(path) if path else "recording"
    for name, recipe in recipes.items():
        own = with_features(track, path, recipe) if path and is_video else track
        with naming(path):
            scores[name] = score_track(own, recording, recipe)
    rows = [
        {"a": a, "b": b, "tier": tier} | _agreement(scores[a], scores[b], tier, track.times)
        for a, b in combinations(scores, 2)
        for tier in scores[a].tiers
    ]
    result = Comparison(scores, pl.DataFrame(rows).fill_nan(None))
    if target and target.suffix.lower() in _PICTURES:
        from ..views.style import save_figure

        save_figure(result.figure(begin, end), target, inputs)
    elif target:
        formats.save(result.table, target, inputs)
    return result


def _recipes(
    segmenters: str | Iterable[str], options: Mapping[str, object], base: Recipe
) -> dict[str, Recipe]:
    given = [segmenters] if isinstance(segmenters, str) else list(segmenters)
    names = [name for each in given for name in ([each] if ":" in each else split_names(each))]
    names = names or [each.name for each in all_of(Segmenter)]
    plugins = {name: find(Segmenter, name.partition(":")[0].strip()) for name in names}
    if len(plugins) < 2:
        raise FacialScoreError("A comparison needs two segmenters, as in --segmenter lds,spectral.")
    recipes = {}
    for name, plugin in plugins.items():
        settings = {
            key: value
            for key, value in options.items()
            if _takes(plugin, key) or not any(_takes(other, key) for other in plugins.values())
        }
        for setting in split_names(name.partition(":")[2]):
            key, _, value = map(str.strip, setting.partition("="))
            settings[key if "." in key else f"{plugin.name}.{key}"] = value
        recipes[name] = evolve(base, segmenter=plugin.name, options=settings)
        recipes[name].check()
    return recipes


def _takes(segmenter: Segmenter, setting: str) -> bool:
    scope, _, option = setting.rpartition(".")
    others = {each.name for each in all_of(Segmenter)} - {segmenter.name}
    return option in declared(segmenter.options) and scope not in others


def _agreement(a: Score, b: Score, tier: str, times: Floats) -> dict[str, float]:
    runs = [score.mode_runs.filter(tier=tier) for score in (a, b)]
    events = [score.events.filter(tier=tier) for score in (a, b)]
    seen = _spans(a.intervals.filter(pl.col("phase") != "unknown", tier=tier))
    changes = [_changes(each) for each in runs]
    labels = {*events[0]["label"], *events[1]["label"]}
    errors = np.vstack(
        [
            boundary_errors(*(_spans(each.filter(label=label)) for each in events))
            for label in labels
        ]
        or [np.empty((0, 2))]
    )
    total = len(events[0]) + len(events[1])
    return {
        "changes_a": len(changes[0]),
        "changes_b": len(changes[1]),
        "change_f1": event_f1(changes[0], changes[1], _NEAR),
        "mode_ari": adjusted_rand(*(_modes_at(each, times) for each in runs)),
        "events_a": len(events[0]),
        "events_b": len(events[1]),
        "event_f1": 2 * len(errors) / total if total else np.nan,
        "kappa": frame_kappa(_spans(events[0]), _spans(events[1]), seen, a.tiers[tier].fps or 1),
        "error": float(abs(errors).mean()) if len(errors) else np.nan,
    }


def _spans(rows: pl.DataFrame) -> Floats:
    return rows.select("begin", "end").to_numpy()


def _changes(runs: pl.DataFrame) -> Floats:
    """The times at which one mode gives way to another, as spans without length."""
    follows = pl.col("begin") == pl.col("end").shift()
    return (
        runs.filter(follows, pl.col("mode").diff() != 0)["begin"].to_numpy()[:, None].repeat(2, 1)
    )


def _modes_at(runs: pl.DataFrame, times: Floats) -> Ints:
    """-1 where there is no run."""
    run = runs["begin"].to_numpy().searchsorted(times + 1e-6) - 1
    inside = times < np.append(runs["end"], -np.inf)[run]
    return np.where(inside, np.append(runs["mode"].fill_null(-1), -1)[run], -1).astype(int)


def adjusted_rand(a: Ints, b: Ints) -> float:
    """Hubert and Arabie's index, which is Cohen's kappa on whether two frames share a mode."""
    known = (a >= 0) & (b >= 0)
    a, b = a[known], b[known]
    joint = np.unique(a * (b.max(initial=0) + 1) + b, return_counts=True)[1]
    counts = joint, np.bincount(a), np.bincount(b), np.array([len(a)])
    both, in_a, in_b, pairs = (float(each @ (each - 1)) / 2 for each in counts)
    return kappa(np.array([[both, in_a - both], [in_b - both, pairs - in_a - in_b + both]]))
