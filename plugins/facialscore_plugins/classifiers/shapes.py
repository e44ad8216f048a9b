"""Features of curves: size, speed, course in time, asymmetry, and what goes with a smile.

Time at rest adds nothing to any of them: means are weighted by movement, and whatever lies below
a curve's floor is zero. They need no event, so they hold for a cut or unlabelled movement too.
"""

from math import isnan

import numpy as np

from facialscore import Bools, Floats, Ints

from .traces import STEP, Traces
from .words import Features

_SLOWEST = 3.0  # floors a second; anything slower is drift
_CLEAR = 3.0  # floors; a smaller excursion has no shape to speak of
_SMILE = "mouth width"
_POSES = (_SMILE, "mouth opening", "mouth corner lift", "eye aperture")


def curve_features(traces: Traces) -> Features:
    if not traces.names:
        return {}
    speeds = _speeds(traces.levels)
    features = _named(traces, _sizes(traces, speeds) | _courses(traces.levels, speeds))
    for name, sides in traces.sides.items():
        larger = np.abs(sides).max(axis=0)
        gap = _mean(np.abs(sides[0] - sides[1]), _beyond(larger, _CLEAR)) / max(larger.max(), 1)
        features[f"{name}: difference between the sides, for its size"] = float(gap)
    features |= _proportions(traces)
    if _SMILE in traces.names:
        features |= _with_smile(traces, speeds)
    if unseen := tuple(f"{name}:" for name in traces.unseen):
        features |= {name: None for name in features if name.startswith(unseen)}
    return features


def _named(traces: Traces, measures: dict[str, Floats]) -> Features:
    """Each measure has a value for each curve. NaN is unknown."""
    return {
        f"{name}: {measure}": None if isnan(value) else value
        for measure, values in measures.items()
        for name, value in zip(traces.names, values.tolist(), strict=True)
    }


def _beyond(values: Floats, floor: float) -> Floats:
    return values - values.clip(-floor, floor)


def _speeds(levels: Floats) -> Floats:
    """In floors a second. Jitter is quick but goes nowhere, so only clear strokes count."""
    steps = np.gradient(levels, axis=1)
    turns = np.diff(np.sign(steps), axis=1, prepend=np.nan) != 0
    strokes = turns.cumsum()
    travels = np.abs(np.bincount(strokes, steps.ravel()))[strokes].reshape(steps.shape)
    return _beyond(steps / STEP, _SLOWEST) * np.clip(travels + 1 - _CLEAR, 0, 1)


def _mean(values: Floats, weights: Floats) -> Floats:
    """Along time; zero where nothing weighs."""
    return (values * weights).sum(axis=-1) / np.maximum(weights.sum(axis=-1), 1e-9)


def _sizes(traces: Traces, speeds: Floats) -> dict[str, Floats]:
    levels = _beyond(traces.levels, 1)
    active = np.clip(np.abs(levels).max(axis=0) - _CLEAR, 0, _CLEAR)
    change = _beyond(traces.levels - traces.levels[:, [0, -1]].mean(axis=1, keepdims=True), 1)
    # A clip usually starts at rest, even where its neutral was misjudged.
    since = traces.levels - traces.levels[:, :1]
    away = np.clip(np.abs(since).max(axis=0) - 2, 0, 1)
    columns = {
        "highest above neutral": levels.max(axis=1).clip(0),
        "lowest below neutral": -levels.min(axis=1).clip(None, 0),
        "range": np.ptp(levels, axis=1),
        "level while the face moves": _mean(levels, active),
        "level against its first and last": _mean(change, np.abs(change)),
        "level against its first": _beyond(_mean(since, away), 0.3),
        "distance from its first level": np.sqrt(_mean(_beyond(since, 1) ** 2, away)),
        "mean speed while the face moves": _mean(np.abs(speeds), active),
        "fastest rise": speeds.max(axis=1).clip(0),
        "fastest fall": -speeds.min(axis=1).clip(None, 0),
    }
    return {measure: np.arcsinh(values) for measure, values in columns.items()}


def _proportions(traces: Traces) -> Features:
    """How much the head and the face move in all, and each curve's part in that.

    People make the same gesture large or small, in much the same proportions.
    """
    ranges = _beyond(np.ptp(traces.levels, axis=1), 2)
    of_head = np.array([name.startswith("head ") for name in traces.names])
    shares = ranges / max(float(np.linalg.norm(ranges)), _CLEAR)
    return {
        "head: range of all its curves": np.arcsinh(np.linalg.norm(ranges[of_head])),
        "face: range of all its curves": np.arcsinh(np.linalg.norm(ranges[~of_head])),
    } | _named(traces, {"share of all movement": shares})


def _courses(levels: Floats, speeds: Floats) -> dict[str, Floats]:
    """The logarithms of the measures of each curve's largest excursion; NaN where unknown.

    It spans a fifth of its height, and its apex four fifths. A cut phase has no duration.
    """
    steps, rows, final = np.arange(levels.shape[1]), np.arange(len(levels)), levels.shape[1] - 1
    peak = np.abs(levels).argmax(axis=1)
    height = levels[rows, peak]
    clear = np.abs(height) >= _CLEAR
    shape, speeds = (each / np.where(clear, height, 1)[:, None] for each in (levels, speeds))

    def among(start: Ints, stop: Ints) -> Bools:
        return (start[:, None] <= steps) & (steps <= stop[:, None])

    before, after = (shape < 0.2) & (steps < peak[:, None]), (shape < 0.2) & (steps > peak[:, None])
    rose, fell = before.any(axis=1), after.any(axis=1)
    first, last = (steps * before).max(axis=1), np.where(after, steps, final).min(axis=1)
    inside = among(first, last)
    top = inside & (shape >= 0.8)
    reached, left = top.argmax(axis=1), (steps * top).max(axis=1)
    onset, offset = STEP * (reached - first) * rose, STEP * (last - left) * fell
    going, coming = speeds * among(first, peak), -speeds * among(peak, last)
    strokes = (np.abs(speeds) * inside).sum(axis=1) * STEP
    halfway = (among(first, last - 1) & (shape > 0.5)).sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        measures = {
            "duration above half its height": STEP * halfway * (rose & fell),
            "duration of the onset": onset,
            "duration of the apex": STEP * (left - reached + 1) * (rose & fell),
            "duration of the offset": offset,
            "speed of the onset, for its size": going.max(axis=1) * (reached > 0),
            "speed of the offset, for its size": coming.max(axis=1) * (left < final),
            "offset's duration against the onset's": offset / onset * rose,
            "irregularity": 1 + strokes / (2 - shape[rows, first] - shape[rows, last] + 0.2),
            "quickness of its swings": np.linalg.norm(speeds, axis=1)
            / np.linalg.norm(_beyond(shape, 0.2), axis=1),
        }
    return {k: np.log(np.where(clear & (v > 0), v, np.nan)) for k, v in measures.items()}


def _with_smile(traces: Traces, speeds: Floats) -> Features:
    """What the other curves do as the mouth widens, be that an event or not."""
    lead = traces.names.index(_SMILE)
    width = traces.levels[lead] - max(traces.levels[lead].min(), 0)
    widest = np.clip(width - max(width.max() / 2, 1), 0, None)
    held = _mean(traces.levels, widest)
    follows = speeds @ speeds[lead] / max(speeds[lead] @ speeds[lead], 1e-9)
    agrees = follows * np.linalg.norm(speeds[lead]) / np.linalg.norm(speeds, axis=1).clip(1e-9)
    features: Features = {}
    for row, name in enumerate(traces.names):
        measures = {"level while the mouth is widest": np.arcsinh(held[row])}
        if name in _POSES:
            measures["absolute level while the mouth is widest"] = held[row] + traces.neutral[row]
        if row != lead:
            measures["change for the mouth's widening"] = np.arcsinh(held[row] / max(held[lead], 1))
            measures["moving in step with the mouth's width"] = agrees[row]
        features |= {f"{name}: {k}": v if widest.any() else None for k, v in measures.items()}
    return features
