"""What the fitted curves miss throughout a recording, such as tails longer than they can have.

One movement cannot tell that from noise, but the mean residual of many can. Time `u` runs from -1
at a movement's begin to 1 at its end, and levels are shares of its travel.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .sigmoid import FAMILIES

_REACH, _KNOTS = 2.5, 11  # the departure is linear between knots, and level beyond this `u`
_USUAL = 0.01  # how far curves depart, both together and each by itself


class Departure(NamedTuple):
    heights: Floats  # (families, knots)

    @classmethod
    def mean_of(cls, residual: Floats, precision: Floats, u: Floats, family: Ints) -> "Departure":
        """From (movements, samples). It stays near 0 where they are few or faint."""
        knot, share = _between(u, family)
        weight = precision / (1 + precision * _USUAL**2)
        knots, shares = np.ravel([knot, knot + 1]), np.array([1 - share, share])
        moment, mass = (
            np.bincount(knots, (shares * each).ravel(), FAMILIES * _KNOTS)
            for each in (weight * residual, weight)
        )
        return cls((moment / (mass + _USUAL**-2)).astype(np.float32).reshape(FAMILIES, _KNOTS))

    def at(self, u: Floats, family: Ints) -> Floats:
        knot, share = _between(u, family)
        return self.heights.take(knot) * (1 - share) + self.heights.take(knot + 1) * share

    def settled(self, family: Ints) -> Floats:
        """(2, movements, 1): the departure long before each movement, and long after."""
        return self.heights[family].T[[0, -1], :, None]


def _between(u: Floats, family: Ints) -> tuple[Ints, Floats]:
    """The knot before each time, among all families' knots, and the share of the way on."""
    place = (u.clip(-_REACH, _REACH) / _REACH + 1) * ((_KNOTS - 1) / 2)
    knot = np.minimum(np.floor(place), _KNOTS - 2)
    return knot.astype(int) + _KNOTS * family[:, None], place - knot
