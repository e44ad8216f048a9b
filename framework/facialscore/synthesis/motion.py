"""Plays one part back from its intervals.

A movement runs between the poses that the part's curves show on either side of it. Its mode gives
the rest: which points move, and how the movement unfolds, fitted to the interval's length.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from ..analysis.measures import measures_of, weights
from ..arrays import Floats
from ..model.curves import Curve
from ..model.score import Score
from ..model.tiers import Modes
from ..tracking.layout import Layout

_EVEN = np.linspace(0, 1, 33)
_EASED = _EVEN**2 * (3 - 2 * _EVEN)


def play(score: Score, part: str, layout: Layout, times: Floats) -> Floats:
    """How far the part's points are from neutral at these times: (frames, points, 2)."""
    tier, points = score.tiers[part], layout.parts[part]
    assert tier.neutral is not None and tier.modes is not None
    measures = {k: m for k, m in measures_of(part, layout).items() if f"{part}.{k}" in score.curves}
    free = np.tile([point not in layout.anchors for point in points], 2)
    if measures:
        reads = np.array([weights(measure, points) for measure in measures.values()]) * free
    else:
        reads = _motions(tier.modes, len(free), main=True) / np.sqrt(len(points))
    names = list(measures) or ["displacement"]
    levels_at = partial(_levels, score, part, {name: tier.neutral.levels[name] for name in names})

    intervals = score.intervals.filter(tier=part)
    edges = np.append(intervals["begin"].to_numpy(), intervals["end"][-1])
    amplitudes = intervals["amplitude"].to_numpy()
    moving = np.isfinite(amplitudes)
    levels = _usual_levels(intervals["phase"], edges, levels_at)
    poses = _full_sized(levels, levels_at(edges), amplitudes) @ _lift(reads, tier.modes, free)

    neutral, travels = np.transpose(tier.neutral.shape).ravel(), np.diff(poses, axis=0)
    held = np.vstack([poses[:1], travels * ~moving[:, None]]).cumsum(0)
    steps = np.diff([np.interp(times, edges, each) for each in held.T], prepend=0).T
    for row in np.flatnonzero(moving).tolist():
        progress = _progress(tier.modes, intervals["mode"][row], neutral + poses[row], travels[row])
        first, last = np.interp([0.05, 0.95], progress, _EVEN)
        course = edges[row] + (_EVEN - first) / (last - first) * (edges[row + 1] - edges[row])
        start, stop = times[:-1].searchsorted(course[[0, -1]])
        reached = np.interp(times[start : stop + 1], course, progress)
        steps[start : stop + 1] += np.diff(reached, prepend=0)[:, None] * travels[row]
    return steps.cumsum(0).reshape(len(times), 2, -1).mT


def _levels(score: Score, part: str, neutral: dict[str, float], when: Floats) -> Floats:
    """The distances of these curves from neutral: (*when.shape, curves)."""
    return np.stack(
        [bridged(score.curves[f"{part}.{k}"], when) - level for k, level in neutral.items()], -1
    )


def bridged(curve: Curve, times: Floats) -> Floats:
    """The curve at these times, with straight lines across what is unknown."""
    known = np.isfinite(curve.values)
    return np.interp(times, curve.times[known], curve.values[known])


def _usual_levels(
    phases: pl.Series, edges: Floats, levels_at: Callable[[Floats], Floats]
) -> Floats:
    """The curves' levels at each boundary: that of the hold beside it, where there is one."""
    apex, rest = ((phases == phase).to_numpy()[:, None] for phase in ("apex", "rest"))
    medians = np.median(levels_at(np.linspace(edges[:-1], edges[1:], 11)[1:-1]), axis=0)
    held, holds = (np.pad(each, ((1, 1), (0, 0))) for each in (medians * apex, 1 * (apex | rest)))
    beside = holds[:-1] + holds[1:]
    return np.where(beside, (held[:-1] + held[1:]) / beside.clip(1), levels_at(edges))


def _full_sized(levels: Floats, seen: Floats, amplitudes: Floats) -> Floats:
    """Move each hold as far out as the movements beside it went, on the curve that they are of.

    A real hold drifts. Played at its median, it would leave them smaller than they were.
    `levels` and `seen` are (boundaries, curves). A hold's amplitude is NaN.
    """
    moving = np.isfinite(amplitudes)
    rows, hold = np.flatnonzero(moving), np.append(0, moving.cumsum())
    travels, sizes = seen[rows + 1] - seen[rows], amplitudes[rows]
    curves = abs(abs(travels) - 0.9 * sizes[:, None]).argmin(1)  # from 5% to 95%
    middles = (seen[rows, curves] + seen[rows + 1, curves]) / 2
    rising = seen[rows + 1, curves] > seen[rows, curves]
    tops, bottoms = rows + rising, rows + ~rising
    up, down = np.zeros((2, *levels.shape))
    np.maximum.at(up, (hold[tops], curves), middles + sizes / 2 - levels[tops, curves])
    np.minimum.at(down, (hold[bottoms], curves), middles - sizes / 2 - levels[bottoms, curves])
    return levels + (up + down)[hold]


def _motions(modes: Modes, size: int, main: bool = False) -> Floats:
    """Rows that span the ways in which the modes move the points; or just the `main` one."""
    parameters = modes.parameters
    motions = np.zeros((1, size))
    if {"f", "directions"} <= parameters.keys():
        motions = np.array(parameters["f"]) @ np.transpose(parameters["directions"])
        if main:
            return np.transpose(parameters["directions"])[:1]
    elif "prototypes" in parameters:
        motions = np.array(parameters["prototypes"]) - parameters["prototypes"][0]
    if main:
        direction = np.linalg.svd(motions)[2][:1]
        return direction * np.sign(direction.flat[abs(direction).argmax()])
    return motions / (np.linalg.norm(motions, axis=1, keepdims=True) + 1e-12)


def _lift(reads: Floats, modes: Modes, free: Floats) -> Floats:
    """From the curves' levels to the likeliest move of the points that has those levels."""
    motions = _motions(modes, len(free)) * free
    likely = motions.T @ motions + 0.02 * np.diag(free)
    return np.linalg.pinv(reads @ likely @ reads.T, 1e-6) @ reads @ likely


def _progress(modes: Modes, mode: int | None, start: Floats, travel: Floats) -> Floats:
    """The share of `travel` covered at even steps of time, as the mode's system covers it."""
    parameters = modes.parameters
    if mode is None or not {"F", "f", "mean", "directions"} <= parameters.keys():
        return _EASED
    directions = np.array(parameters["directions"])
    transition, bias = np.array(parameters["F"][mode]), np.array(parameters["f"][mode])
    state = (start - parameters["mean"]) @ directions
    step, way, path = transition @ state + bias - state, travel @ directions, [0.0]
    while path[-1] < way @ way and len(path) < len(_EVEN) and step @ way > 0:
        path.append(path[-1] + step @ way)
        step = transition @ step
    if len(path) < 3:
        return _EASED
    return np.interp(_EASED, np.linspace(0, 1, len(path)), np.divide(path, path[-1]))
