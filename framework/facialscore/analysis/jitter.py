"""A tracker's jitter: how large it is, how to measure around it, and when it means failure."""

import numpy as np

from ..arrays import Bools, Floats
from .timeline import Timeline, covered, runs

_PAIRS = 4000
_CLEARLY = 1.25  # times less jitter in short stretches than in long ones is no chance
_SHORT_MEAN = 0.17  # seconds
_SIGNAL = 7.5  # a direction moves if it changes this many times more than white noise would
_SLOWEST_RATE = 0.05  # seconds a frame: with fewer frames, speech cannot be told from jitter
_UNSTEADY = 0.012  # face units, at 25 frames a second or more
_FAR_ABOVE_USUAL = 2.5
_WHIPPING, _RECOVERY = 150, 0.1  # degrees a second, and seconds
_LULL = 0.4  # seconds: a shorter calm between unsteady frames is no recovery


def jitter(values: Floats, timeline: Timeline) -> float:
    """The noise's standard deviation, from third differences, in which slow movement vanishes.

    It is read in the calmer stretches, so that speech does not pass for noise. Long ones give the
    surer figure, unless only short ones fit into the pauses.
    """
    long, short = _calm(values, timeline, 20) / 0.65, _calm(values, timeline, 10) / 0.58
    return min(long, _CLEARLY * short)  # the divisors are what white noise of deviation 1 gives


def _calm(values: Floats, timeline: Timeline, steps: int) -> float:
    """The lower quartile of the roughness of stretches that have so many steps."""
    lag = timeline.frames(0.025)
    length = min(steps * lag, len(values) - 1)
    first, _ = timeline.pairs(length * timeline.step, 400)
    frames = first[:, None] + np.arange(0, length + 1, lag)
    rough = np.diff(values[frames[timeline.known[frames].all(1)]], 3)
    return float(np.quantile(abs(rough).mean(1), 0.25) / np.sqrt(20)) if rough.size else 0.0


def wander(values: Floats, held: Bools, timeline: Timeline) -> float:
    """The deviation of the white noise that would disturb a short mean as much as the jitter does.

    It exceeds `jitter` as far as neighbouring frames err alike. It is read in `held` frames.
    """
    length = timeline.frames(_SHORT_MEAN)
    first, _ = timeline.pairs(3 * length * timeline.step, _PAIRS // 4)
    frames = first[:, None] + np.arange(3 * length)
    means = values[frames[held[frames].all(1)]].reshape(-1, 3, length).mean(2)
    if not len(means):
        return 0.0
    return float(np.median(abs(np.diff(means, 2))) / 0.6745 * np.sqrt(length / 6))


def steadiest(weights: Floats, coordinates: Floats, timeline: Timeline) -> Floats:
    """Weights that give the same measures with the least jitter (generalised least squares).

    Jitter moves several points at once, so points that a measure ignores can cancel it. The new
    weights respond as the old to each direction that moves in this recording, and to a shift of
    either end of the measure. `weights` is (measures, coordinates), `coordinates` (that, frames).
    """
    first, last = timeline.pairs(0.5, _PAIRS)
    if len(first) < 20 * len(coordinates) or timeline.step > _SLOWEST_RATE:
        return weights
    lag = timeline.frames(0.025)
    slow = (coordinates.take(last, 1) - coordinates.take(first, 1)).astype(float)
    rough = np.diff(coordinates.take(first + lag * np.arange(4)[:, None], 1), 3, axis=1)[:, 0]
    rough = rough.astype(float) / np.sqrt(10)  # for white noise, as large as `slow`
    calm = np.square(rough).sum(0).argsort()[: len(first) * 9 // 10]
    colour = np.linalg.cholesky(_covariance(rough[:, calm]))
    whiten = np.linalg.inv(colour)
    ratios, directions = np.linalg.eigh(whiten @ _covariance(slow) @ whiten.T)
    moving = ratios > _SIGNAL
    # What does not move is jitter, and its slow part is what spoils a measure most.
    noise = (directions * np.where(moving, 1, ratios)) @ directions.T
    steadied = []
    for row in weights:
        ends = whiten @ np.stack([row.clip(0), row.clip(None, 0)], axis=1)
        kept = np.hstack([directions[:, moving], ends])
        quiet = np.linalg.solve(noise, kept)
        best = quiet @ np.linalg.pinv(kept.T @ quiet, 1e-10) @ kept.T @ colour.T @ row
        steadied.append(whiten.T @ best)
    return np.array(steadied, weights.dtype)


def _covariance(changes: Floats) -> Floats:
    """With a floor, since points may be rounded or computed from one another."""
    products = changes @ changes.T / changes.shape[1]
    return products + (0.01 * np.median(products.diagonal()) + 1e-8) * np.eye(len(products))


def whipping(rotation: Floats, timeline: Timeline) -> Bools:
    """Frames in and around which the head, (3, frames) in degrees, turns too fast for trackers."""
    speed = np.linalg.norm(np.diff(rotation), axis=0) / timeline.step
    (first, stop), reach = runs(speed > _WHIPPING), timeline.frames(_RECOVERY)
    size = len(timeline.times)
    return covered((first + 1 - reach).clip(0), (stop + 1 + reach).clip(0, size), size)


def unsteady(coordinates: Floats, directions: Floats, slipping: Bools, timeline: Timeline) -> Bools:
    """Frames in which the points jump about in ways that the part does not move, as when a hand
    covers it and the tracker guesses. `directions` are the part's main ones, as columns. Where the
    tracker may be `slipping`, jumps along those count too."""
    if coordinates.shape[1] < 3:
        return np.zeros(coordinates.shape[1], bool)
    jumps = coordinates[:, 2:] + coordinates[:, :-2]
    jumps -= coordinates[:, 1:-1]
    jumps -= coordinates[:, 1:-1]
    usual = np.square(directions.T @ jumps).sum(0) * ~slipping[1:-1]
    strange = np.einsum("ct,ct->t", jumps, jumps) - usual
    reach = timeline.frames(0.15)
    size = np.pad(np.sqrt(strange.clip(0) / len(jumps)), reach + 1)
    size = np.convolve(size, np.full(2 * reach + 1, 1 / (2 * reach + 1)), "valid")
    limit = _UNSTEADY * max(1, 25 * timeline.step) ** 2
    steady = size <= max(limit, _FAR_ABOVE_USUAL * np.median(size[timeline.known]))
    first, stop = runs(slipping)  # a slip creeps in unseen, and shows only as it snaps back
    jumped = np.append(0, np.cumsum(~steady))
    slipped = jumped[stop] > jumped[first]
    steady &= ~covered(first[slipped], stop[slipped], len(steady))
    first, stop = runs(steady)
    lull = (stop - first < timeline.frames(_LULL)) & (first > 0) & (stop < len(steady))
    return ~steady | covered(first[lull], stop[lull], len(steady))
