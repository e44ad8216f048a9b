"""Plays one part back from its intervals.

A movement runs between the poses that the part's curves show on either side of it. Its mode gives
the rest: which points move, and how the movement unfolds, fitted to the interval's length.
"""

import numpy as np
import polars as pl

from ..analysis.measures import measures_of, weights
from ..arrays import Floats
from ..model.score import Score
from ..model.tiers import Modes
from ..tracking.layout import Layout

_EVEN = np.linspace(0, 1, 33)
_EASED = _EVEN**2 * (3 - 2 * _EVEN)


def play(score: Score, part: str, layout: Layout, times: Floats) -> Floats:
    """How far the part's points are from neutral at these times: (frames, points, 2)."""
    tier, points = score.tiers[part], layout.parts[part]
    assert tier.neutral is not None and tier.modes is not None
    intervals = score.intervals.filter(tier=part)
    measures = {k: m for k, m in measures_of(part, layout).items() if f"{part}.{k}" in score.curves}
    free = np.tile([point not in layout.anchors for point in points], 2)
    if measures:
        reads = np.array([weights(measure, points) for measure in measures.values()]) * free
    else:
        reads = _motions(tier.modes, len(free), main=True) / np.sqrt(len(points))
    names = list(measures) or ["displacement"]
    curves = [score.curves[f"{part}.{name}"] for name in names]
    levels = np.array([curve.values for curve in curves]).T
    levels -= [tier.neutral.levels[name] for name in names]
    poses = _poses(intervals, curves[0].times, levels) @ _lift(reads, tier.modes, free)

    neutral = np.transpose(tier.neutral.shape).ravel()
    edges = np.append(intervals["begin"].to_numpy(), intervals["end"][-1])
    moving = intervals["amplitude"].is_not_null().to_numpy()
    travels = np.diff(poses, axis=0)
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


def _poses(intervals: pl.DataFrame, times: Floats, levels: Floats) -> Floats:
    """The curves' levels at each boundary: that of the hold beside it, where there is one."""
    known = np.isfinite(levels).all(1)
    edges = np.append(intervals["begin"].to_numpy(), intervals["end"][-1])
    inside = np.linspace(edges[:-1], edges[1:], 11)[1:-1]
    at_edges, held = (
        np.stack([np.interp(when, times[known], curve[known]) for curve in levels.T], axis=-1)
        for when in (edges, inside)
    )
    phases = intervals["phase"].to_numpy()[:, None]
    held = np.pad(np.median(held, axis=0) * (phases == "apex"), ((1, 1), (0, 0)))
    holds = np.pad(np.isin(phases, ("apex", "rest")), ((1, 1), (0, 0))).astype(int)
    beside = holds[:-1] + holds[1:]
    return np.where(beside, (held[:-1] + held[1:]) / beside.clip(1), at_edges)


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
