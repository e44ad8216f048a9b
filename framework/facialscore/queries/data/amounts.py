"""Numbers that may not be known exactly."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints

SECOND = 1e6


def microseconds(seconds: Any) -> Floats:
    return np.rint(np.multiply(seconds, SECOND))


class Amount(NamedTuple):
    """For each row a value, and the range that the truth lies in; or one of each for all rows.

    A value that hangs on a cut end is NaN and has a range. One that is simply missing has
    neither. Where all values are exact the three are one array, and cost no more than one.
    """

    value: Any
    low: Any
    high: Any

    @classmethod
    def of(cls, value: Any) -> "Amount":
        return cls(value, value, value)

    @classmethod
    def anything_where(cls, doubtful: Bools, value: Floats) -> "Amount":
        return cls(*(np.where(doubtful, each, value) for each in (np.nan, -np.inf, np.inf)))

    @property
    def exact(self) -> bool:
        return self.low is self.value

    @property
    def doubtful(self) -> Bools:
        return np.isnan(self.value) & ~np.isnan(self.low)

    def take(self, rows: Ints) -> "Amount":
        if self.exact:
            return Amount.of(self.value.take(rows))
        return Amount(*(each.take(rows) for each in self))

    def rising(self, function: Callable[[Any, Any], Any], other: "Amount") -> "Amount":
        """Apply a function that falls with neither of its arguments."""
        if self.exact and other.exact:
            return Amount.of(function(self.value, other.value))
        return Amount(*map(function, self, other))

    def plus(self, other: "Amount") -> "Amount":
        return self.rising(np.add, other)

    def minus(self, other: "Amount") -> "Amount":
        swapped = other if other.exact else Amount(other.value, other.high, other.low)
        return self.rising(np.subtract, swapped)

    def times(self, other: "Amount") -> "Amount":
        return self._scaled(np.multiply, other)

    def over(self, other: "Amount") -> "Amount":
        """Division by zero gives a missing value."""
        divisor = np.where(other.value == 0, np.nan, other.value)
        if other.exact:
            return self._scaled(np.divide, Amount.of(divisor))
        doubtful = (self.doubtful | other.doubtful) & ~np.isnan(self.low) & ~np.isnan(other.low)
        return Amount.anything_where(doubtful, self.value / divisor)

    def _scaled(self, function: np.ufunc, other: "Amount") -> "Amount":
        value = function(self.value, other.value)
        if self.exact and other.exact:
            return Amount.of(value)
        with np.errstate(invalid="ignore"):  # an endless range times zero, which is zero
            corners = np.array([function(a, b) for a in self[1:] for b in other[1:]])
        present = ~np.isnan(self.low) & ~np.isnan(other.low)
        corners = np.where(np.isnan(corners) & present, 0, corners)
        return Amount(value, corners.min(axis=0), corners.max(axis=0))

    def absolute(self) -> "Amount":
        if self.exact:
            return Amount.of(np.abs(self.value))
        low = np.maximum(np.maximum(self.low, -self.high), 0)
        return Amount(np.abs(self.value), low, np.maximum(-self.low, self.high))
