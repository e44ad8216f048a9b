"""Episodes: what the face does from one rest to the next, on a clock of its own length."""

from typing import Any

import numpy as np
import polars as pl
from attrs import frozen
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats
from .material import Material, Measure, kind

Action = dict[str, Any]

STEPS = 16
_BINS = 2 * STEPS
_JITTER = 1 / 30  # seconds over which curves are smoothed
_MARGIN = 0.1  # of an episode's length on each side, so that its curves start and end at rest
_PAUSE = 0.2  # seconds: a briefer rest is a flicker
_CROWDED = 5.0  # seconds without a rest, after which the next action starts an episode
_WORDS = 8  # an episode is described by its longest actions
_ABOVE_SWAY = 4  # times the sway, a size begins to count by its logarithm
_DRIFT = 0.5  # least excursions a second that are no movement
_BLOCK = 200_000  # values that are worked on at a time, which bounds memory
_SPANS = pl.Schema(
    {"recording": str, "begin": float, "end": float, "begin_status": str, "end_status": str}
    | {"actions": str}
)


@frozen(eq=False)
class Episodes:
    """`table` has each one's `recording`, `begin`, `end`, their statuses, and its `actions`.

    `levels` and `travels` are (episodes, bins, measures), in least excursions: a curve's mean in
    each bin of the episode, and how far it moves there. `sway` is each curve's usual distance from
    neutral between gestures, which only the head has.
    """

    table: pl.DataFrame
    measures: list[Measure]
    levels: Floats
    travels: Floats
    sway: Floats

    def __len__(self) -> int:
        return len(self.table)

    def profiles(self) -> Floats:
        """(episodes, STEPS, 2 * measures): each curve's slow course, then its restlessness.

        So a shake is a shake however many strokes it has, and to whichever side it starts. Sizes
        count by their logarithm, from half a least excursion upward, or from well above the sway.
        """
        slow = gaussian_filter1d(self.levels, _BINS / 8, axis=1, mode="nearest")
        restless = gaussian_filter1d(self.travels, _BINS / 4, axis=1) * _BINS / 4
        weights = np.array([each.weight for each in self.measures], np.float32)
        unit = np.maximum(0.5, _ABOVE_SWAY * self.sway)
        halves = np.arcsinh(slow / unit) * weights, 1.5 * np.arcsinh(restless / unit) * weights
        both = np.concatenate(halves, axis=2)
        return (both[:, ::2] + both[:, 1::2]) / 2


def find_episodes(material: Material, clip: float) -> Episodes:
    """A recording of at most `clip` seconds is one episode, even if nothing moves in it.

    Its curves are taken whole, though its span in the table is that of its actions.
    """
    heads = [part for part in material.parts if kind(part) == "head"]
    pose = pl.col("tier").is_in(heads) & ~pl.col("label").is_in(["nod", "shake"])
    part = pl.col("tier").replace({each: kind(each) or each for each in material.parts})
    word = pl.concat_str(
        pl.when(part != pl.col("label")).then(part), "label", separator=" ", ignore_nulls=True
    )
    actions = material.actions.filter(~material.is_blink).with_columns(
        word=word.str.replace_all(",", ""), pose=pose
    )
    own = actions.partition_by("recording", as_dict=True)
    is_head = np.array([each.tier in heads for each in material.measures], bool)
    rows, sampled, sways = [], [], []
    for score, (name, times, curves) in zip(material.study.headers, material.curves(), strict=True):
        mine = own.get((name,), actions.clear()).to_dicts()
        if score.duration - score.begin <= clip and score.tiers.keys() & material.parts:
            spans = np.array([[score.begin, score.duration]])
            found = [_span(name, mine) if mine else (name, *spans[0], "cut", "cut", "still")]
        else:
            found = sorted(_span(name, group) for group in _groups(mine))
            spans = np.array([row[1:3] for row in found]).reshape(-1, 2)
            sways.append(np.median(abs(curves[is_head]), axis=1))
        rows += found
        sampled.append(_sampled(times, curves, spans))
    levels, travels = (np.concatenate(each) for each in zip(*sampled, strict=True))
    levels -= _origins(levels, np.where(is_head, np.inf, 1))
    sway = np.zeros(len(is_head), np.float32)
    sway[is_head] = np.median(sways, axis=0) if sways else 0
    table = pl.DataFrame(rows, _SPANS, orient="row")
    return Episodes(table, material.measures, levels, travels, sway)


def _groups(actions: list[Action]) -> list[list[Action]]:
    """The head is seldom still, so its poses join no episodes: they make their own in between."""
    led = _chains([each for each in actions if not each["pose"]])
    begins = np.array([group[0]["begin"] for group in led])
    reach = np.maximum.accumulate([-np.inf, *(max(a["end"] for a in group) for group in led)])
    poses = [each for each in actions if each["pose"]]
    alone = [each for each in poses if reach[begins.searchsorted(each["end"])] <= each["begin"]]
    return led + _chains(alone)


def _chains(actions: list[Action]) -> list[list[Action]]:
    chains: list[list[Action]] = []
    end = -np.inf
    for each in actions:
        if each["begin"] > end + _PAUSE or each["begin"] > chains[-1][0]["begin"] + _CROWDED:
            chains.append([])
            end = -np.inf
        chains[-1].append(each)
        end = max(end, each["end"])
    return chains


def _span(name: str, group: list[Action]) -> tuple[str, float, float, str, str, str]:
    first, last = group[0], max(group, key=lambda each: each["end"])
    ends = first["begin"], last["end"], first["begin_status"], last["end_status"]
    words = dict.fromkeys(a["word"] for a in sorted(group, key=lambda a: a["begin"] - a["end"]))
    return name, *ends, ", ".join(sorted(list(words)[:_WORDS]))


def _sampled(times: Floats, curves: Floats, spans: Floats) -> tuple[Floats, Floats]:
    """Each curve's mean and travel in each bin, from running sums."""
    step = max(float(np.median(np.diff(times))), 1e-6)
    gaps = np.concatenate([[np.inf], spans[1:, 0] - spans[:-1, 1], [np.inf]])
    room = np.column_stack([gaps[:-1], gaps[1:]])[: len(spans)] / 2
    margins = np.minimum(_MARGIN * np.diff(spans), room).clip(step / 2) * [-1, 1]
    first, last = (spans + margins).clip(times[0], times[-1]).T
    edges = np.interp(np.linspace(first, last, _BINS + 1).T, times, np.arange(len(times)))
    before = np.minimum(edges.astype(int), len(times) - 2)

    def within(amounts: Floats) -> Floats:
        sums = amounts.cumsum(1)[:, before] - (before + 1 - edges) * amounts[:, before]
        return np.diff(sums).transpose(1, 2, 0).astype(np.float32)

    levels, travels = [], []
    for block in np.array_split(curves, min(curves.size // _BLOCK, len(curves)) or 1):
        smooth = gaussian_filter1d(block, _JITTER / step, mode="nearest")
        levels.append(within((smooth[:, 1:] + smooth[:, :-1]) / 2))
        travels.append(within((abs(np.diff(smooth)) - _DRIFT * step).clip(0)))
    widths = np.maximum(np.diff(edges), 1e-9, dtype=np.float32)[..., None]
    return np.dstack(levels) / widths, np.dstack(travels)


def _origins(levels: Floats, most: Floats) -> Floats:
    """Each curve's level at the end that is nearer neutral: a posture, or an error in neutral."""
    first, last = levels[:, :1], levels[:, -1:]
    return np.where(abs(first) < abs(last), first, last).clip(-most, most)
