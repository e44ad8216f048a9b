"""Lets a movement borrow from the duration of the clearest one that it accompanies.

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
    middle: Floats, duration: Floats, doubt: Floats, family: Ints, owner: Ints
) -> tuple[Floats, Floats]:
    """The change to each log duration, and the share of its variance `doubt` that is left.

    Companions are of one `family` above 0. Each `owner` has one habit with clearer companions,
    and another with its equals, as one brow has with the other.
    """
    order = middle.argsort()
    offsets = np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)[:, None]
    others = order.take(order.argsort() + offsets, mode="clip")
    fitting = (abs(middle[others] - middle) < _NEAR) & (owner[others] != owner)
    fitting &= (family[others] == family) & (family > 0)
    fitting &= abs(np.log(duration[others] / duration)) < 1 + 2 * np.sqrt(doubt)
    leader = others[np.where(fitting, doubt[others], np.inf).argmin(0), np.arange(len(middle))]
    led, habit = fitting.any(0), 2 * owner + (doubt[leader] < doubt / 2)
    change, left = np.zeros(len(middle)), np.ones(len(middle))
    for each in np.flatnonzero(np.bincount(habit[led]) >= _FEWEST):
        rows = np.flatnonzero(led & (habit == each))
        ratio = np.log(duration[rows] / duration[leader[rows]])
        change[rows], left[rows] = _shrink(ratio, doubt[rows], doubt[leader[rows]], family[rows])
    return change, left


def _shrink(ratio: Floats, own: Floats, theirs: Floats, family: Ints) -> tuple[Floats, Floats]:
    """Each family has its own mean ratio. They share its spread, which is averaged out."""
    precision = 1 / (_SPREADS**2 + own + theirs)  # (spreads, pairs)
    families, which = np.unique(family, return_inverse=True)
    member = family[:, None] == families
    totals = precision @ member
    away = ratio - ((precision * ratio) @ member / totals)[:, which]
    fit = (np.log(precision) - precision * away**2).sum(1) - np.log(totals).sum(1)
    belief = np.exp((fit - fit.max()) / 2)
    belief /= belief.sum()
    gain = own * precision
    return -belief @ (gain * away), belief @ (1 - gain * (1 - precision / totals[:, which]))
