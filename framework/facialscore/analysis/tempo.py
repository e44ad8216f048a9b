"""Lets a faint movement borrow the duration of a clear one that it accompanies.

The middle of a faint movement is far better known than its duration. If, in this recording, a
part's movements last a steady multiple of their companions', that multiple sharpens their ends.
Both the multiple and its spread are estimated, so where there is no such habit nothing changes.
The lag between two movements' middles is never drawn towards anything.
"""

import numpy as np

from ..arrays import Floats, Ints

_NEIGHBOURS = 5  # in order of time, on each side
_NEAR = 0.35  # seconds between the middles of companions
_FEWEST = 5  # pairs
_SPREADS = np.geomspace(0.02, 1, 16)[:, None]  # of the log ratio: all equally likely beforehand


def shared_tempo(
    middle: Floats, duration: Floats, doubt: Floats, family: Ints, group: Ints
) -> tuple[Floats, Floats]:
    """The change to each log duration, and the share of its variance `doubt` that is left.

    Companions are of one `family` above 0. Each `group` of movements has its own habit.
    """
    order = middle.argsort()
    offsets = np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)[:, None]
    others = order.take(order.argsort() + offsets, mode="clip")
    fitting = (abs(middle[others] - middle) < _NEAR) & (family[others] == family) & (family > 0)
    fitting &= (doubt[others] < doubt / 2) & (abs(np.log(duration[others] / duration)) < 1)
    leader = others[np.where(fitting, doubt[others], np.inf).argmin(0), np.arange(len(middle))]
    led = fitting.any(0)
    change, left = np.zeros(len(middle)), np.ones(len(middle))
    for each in np.unique(group[led]):
        rows = np.flatnonzero(led & (group == each))
        if len(rows) < _FEWEST:
            continue
        ratio = np.log(duration[rows] / duration[leader[rows]])
        precision = 1 / (_SPREADS**2 + doubt[rows] + doubt[leader[rows]])  # (spreads, pairs)
        total = precision.sum(1, keepdims=True)
        away = ratio - (precision * ratio).sum(1, keepdims=True) / total
        fit = (np.log(precision) - precision * away**2).sum(1) - np.log(total[:, 0])
        belief = np.exp((fit - fit.max()) / 2)
        belief /= belief.sum()
        gain = doubt[rows] * precision
        change[rows] = -belief @ (gain * away)
        left[rows] = belief @ (1 - gain * (1 - precision / total))
    return change, left
