"""Cuts a curve where its velocity crosses zero, with a band for the noise."""

import numpy as np

from ..arrays import Bools, Floats, Ints

# Shares of a run's top speed below which it is not yet, or no longer, the stroke. Muscles start
# more sharply than they settle.
_STILL_BEFORE, _STILL_AFTER = 0.25, 0.12
_SHOULDER = 0.15  # of a whole run: a slow part that goes this far is a stroke of its own


def blur(values: Floats, width: float) -> Floats:
    """Gaussian smoothing; `width` is its deviation in frames."""
    reach = int(3 * width) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return np.convolve(np.pad(values.astype(float), reach, "edge"), kernel / kernel.sum(), "valid")


def left_of_noise(width: float) -> float:
    """The share of white noise that `blur` leaves."""
    return float(max(1, 2 * np.sqrt(np.pi) * width) ** -0.5)


def find_strokes(curve: Floats, free: Bools, band: float, width: float, least: float) -> Ints:
    """(2, strokes): the first and last frames of each stroke that goes further than `least`.

    `curve` was blurred by `width`. A stroke takes only steps that are `free` and beyond `band`.
    """
    velocity, found = np.diff(curve), []
    for speed in (velocity, -velocity):
        moving = np.flatnonzero(free & (speed > band))
        core = _fast(speed, moving)
        first, last = _runs(moving[core])
        # A stroke that only hesitates, within the noise, goes on.
        hesitates = (first[1:] - last[:-1] <= 2 * width - 1) & free[last[:-1]]
        joined = np.flatnonzero(hesitates & (abs(curve[first[1:]] - curve[last[:-1]]) < least / 2))
        found += [np.stack([np.delete(first, joined + 1), np.delete(last, joined)])]
        slow, whole = moving[~core], _runs(moving)
        shoulders = _runs(slow[_fast(speed, slow)])
        own = whole[:, whole[0].searchsorted(shoulders[0], "right") - 1]
        found += [shoulders[:, _travel(curve, shoulders) > _SHOULDER * _travel(curve, own)]]
    strokes = np.hstack(found)
    return strokes[:, _travel(curve, strokes) > least]


def _travel(curve: Floats, strokes: Ints) -> Floats:
    return abs(curve[strokes[1]] - curve[strokes[0]])


def _runs(steps: Ints) -> Ints:
    """The first and last frames of each run of consecutive steps."""
    first = _run_starts(steps)
    last = np.roll(first, -1) - 1  # the step before the next run, or the very last
    return np.stack([steps[first], steps[last] + 1])


def _run_starts(steps: Ints) -> Ints:
    return np.flatnonzero(np.diff(steps, prepend=-2) > 1)


def _fast(speed: Floats, steps: Ints) -> Bools:
    """Which steps are not nearly still beside the fastest of their run."""
    speed, first = speed[steps], _run_starts(steps)
    lengths = np.diff(first, append=len(steps))
    top = np.maximum.reduceat(speed, first).repeat(lengths)
    peaks = np.append(0, np.cumsum(speed == top))
    slowing = peaks[1:] > peaks[first].repeat(lengths)
    return speed > top * np.where(slowing, _STILL_AFTER, _STILL_BEFORE)
