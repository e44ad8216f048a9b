"""Finds the level at which a curve rests, and follows its slow drift.

Each level is charged for the poses held elsewhere, and more for those on its unusual side: it is
likelier that a neutral face smiled than that a smiling one puckered. A pose weighs as the root of
its length, and the recording's two ends weigh more, so that a clip that is mostly smile still has
its neutral. A typical face breaks ties.
"""

from typing import Literal

import numpy as np
from attrs import evolve, field, frozen

from ..arrays import Floats, Ints
from ..errors import FacialScoreError
from ..model.score import Score
from ..model.tiers import Neutral
from .channel import Channel
from .part import Part
from .timeline import runs

_EDGE_WEIGHT = 1.5
_UNUSUAL = 2.0
_IN_ANOTHER_POSE = 0.4  # the weight left to a frame in which a surer curve is not at rest
_BLOCK = 15.0  # seconds: neutral is found anew this often,
_REACH = 4  # from this many blocks on each side
_MOST_LEVELS = 400
_SAMPLE = 2000  # frames


# Where neutral comes from: nowhere (it is estimated), a span of seconds, or another recording.
Reference = tuple[float, float] | Score | None


@frozen(eq=False)
class Rest:
    """A part's neutral: each channel's level at each frame, and frames that show it."""

    source: Literal["estimated", "given", "recording"]
    levels: list[Floats]
    frames: Ints
    shape: Floats | None
    given: dict[str, float] = field(factory=dict)  # the curves' levels in another recording


def find_rest(part: Part, reference: Reference) -> Rest:
    if isinstance(reference, Score):
        tier = reference.tiers.get(part.name)
        if tier is None or tier.neutral is None:
            raise FacialScoreError(f"{reference.recording} has no neutral for {part.name}.")
        if part.name != "head":  # where it rests depends on the seat and the camera
            return _borrowed(part, tier.neutral)
    elif reference and part.known.any():
        return _within(part, *reference)
    return _estimated(part, {})


def _within(part: Part, begin: float, end: float) -> Rest:
    frames = np.flatnonzero(part.known & (part.timeline.edges[1:] > begin) & (part.times < end))
    if not len(frames):
        raise FacialScoreError(
            f"{part.name} is not seen from {begin:g} to {end:g} s. Give --neutral another span."
        )
    levels = [np.full(len(part.times), np.median(each.values[frames])) for each in part.channels]
    return Rest("given", levels, frames, _shape(part, frames))


def _borrowed(part: Part, neutral: Neutral) -> Rest:
    rest = _estimated(part, neutral.levels)
    alike = rest.shape is not None and len(neutral.shape) == len(rest.shape)
    shape = np.array(neutral.shape) if alike else rest.shape
    return evolve(rest, source="recording", shape=shape, given=neutral.levels)


def _estimated(part: Part, given: dict[str, float]) -> Rest:
    """Curves that are not `given` are estimated, the surest first."""
    size = len(part.times)
    found: dict[Channel, Floats] = {}
    trust = np.ones(size)
    for channel in sorted(part.channels, key=lambda channel: channel.action.spread):
        level = given.get(channel.action.curve)
        found[channel] = _estimate(channel, trust) if level is None else np.full(size, level)
        trust[abs(channel.smooth - found[channel]) > channel.threshold] *= _IN_ANOTHER_POSE
    every = size // _SAMPLE + 1
    away = np.where(part.known[::every], 0, 1e9)
    for channel, levels in found.items():
        away += abs(channel.smooth[::every] - levels[::every]) / channel.threshold
    frames = every * np.flatnonzero(away <= away.min() + 0.5)
    return Rest("estimated", [found[each] for each in part.channels], frames, _shape(part, frames))


def _shape(part: Part, frames: Ints) -> Floats | None:
    return None if part.shapes is None else np.median(part.shapes[frames], axis=0)


def _estimate(channel: Channel, trust: Floats) -> Floats:
    """The neutral level at each frame."""
    timeline, action = channel.timeline, channel.action
    still = channel.held
    frames = np.flatnonzero(still)
    if not len(frames):
        return np.full(len(still), channel.typical)
    first, stop = runs(still)
    every = timeline.frames(0.1) if len(frames) > _SAMPLE else 1
    frames, lengths = frames[::every], (stop - first).repeat(stop - first)[::every]
    weight = every * np.sqrt(timeline.step / lengths)
    weight[[0, -1]] += _EDGE_WEIGHT
    weight *= trust[frames]
    values = channel.smooth[frames]
    low, span = values.min(), np.ptp(values)
    step = max(channel.threshold / 6, span / _MOST_LEVELS)
    bins = np.rint((values - low) / step).astype(int)
    levels = low + step * np.arange(bins.max() + 1)
    blocks = ((timeline.times[frames] - timeline.times[0]) / _BLOCK).astype(int)
    seen, blocks = np.unique(blocks, return_inverse=True)

    def nearby(amounts: Floats) -> Floats:
        """(blocks, levels): the sums within reach of each block."""
        shape = blocks[-1] + 1, len(levels)
        sums = np.bincount(blocks * shape[1] + bins, amounts, np.prod(shape)).reshape(shape)
        sums = np.pad(sums, ((_REACH + 1, _REACH), (0, 0))).cumsum(0)
        return sums[2 * _REACH + 1 :] - sums[: shape[0]]

    away = (levels[:, None] - levels) / channel.threshold  # (held level, candidate)
    near = np.exp(-2 * away**2)
    charge = 1 - near + _UNUSUAL * (-action.usual * away - 0.5).clip(0, 1)
    mass, moment = nearby(weight), nearby(weight * values)
    cost = mass @ charge + 0.5 * ((levels - channel.typical) / action.spread) ** 2
    best = near[np.where(mass > 1e-9, cost, np.inf).argmin(1)]
    neutral = (best * moment).sum(1) / (best * mass).sum(1)
    return np.interp(timeline.times, timeline.times[0] + (seen + 0.5) * _BLOCK, neutral)
