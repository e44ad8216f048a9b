"""The time axis of one system."""

import math

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import ArrayLike

from ..arrays import Floats
from .canvas import Canvas
from .lettering import width_of
from .style import INK, SMALL

_OVERVIEW_SCALE = 2.0  # points per second, below which time is summed up in columns
_CLOCK_SCALE = 1.4  # and below which ticks read as minutes and seconds
_CLOCK_STEPS = (30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_COLUMN = 2.5  # points


@frozen
class Ruler:
    """Maps the seconds from `begin` to `end` onto the points from `left` to `right`."""

    begin: float
    end: float
    left: float
    right: float

    @property
    def scale(self) -> float:
        """Points per second."""
        return (self.right - self.left) / (self.end - self.begin)

    @property
    def overview(self) -> bool:
        return self.scale < _OVERVIEW_SCALE

    def x(self, times: ArrayLike | pl.Series) -> Floats:
        return (
            self.left + (np.clip(np.asarray(times), self.begin, self.end) - self.begin) * self.scale
        )

    def spans(self, rows: pl.DataFrame, least: float = 0) -> tuple[Floats, Floats]:
        x0, x1 = self.x(rows["begin"]), self.x(rows["end"])
        return x0, np.maximum(x1, x0 + least)

    def columns(self) -> Floats:
        """The times that bound an overview's columns."""
        return np.linspace(
            self.begin, self.end, max(int((self.right - self.left) / _COLUMN), 1) + 1
        )

    def shares(self, rows: pl.DataFrame) -> Floats:
        """The share of each column's time that the rows cover."""
        edges = self.columns()

        def elapsed(times: Floats) -> Floats:
            passed = np.searchsorted(times := np.sort(times), edges)
            return passed * edges - np.append(0, times.cumsum())[passed]

        covered = elapsed(rows["begin"].to_numpy()) - elapsed(rows["end"].to_numpy())
        return np.clip(np.diff(covered) / np.diff(edges), 0, 1).round(6)

    def ticks(self) -> dict[float, str]:
        least = max(36, width_of(f"{self.end:.2f}", SMALL) + 12) / self.scale
        step = round_step(least)
        if self._is_clock:
            step = next(
                (each for each in _CLOCK_STEPS if each >= least), 3600 * round_step(least / 3600)
            )
        digits = max(0, -math.floor(math.log10(step)))
        steps = range(math.ceil(self.begin / step - 1e-9), math.floor(self.end / step + 1e-9) + 1)
        times = [step * each for each in steps]
        return {time: clock(time) if self._is_clock else f"{time:.{digits}f}" for time in times}

    @property
    def _is_clock(self) -> bool:
        return self.scale < _CLOCK_SCALE

    def axis(self) -> Canvas:
        canvas, ticks = Canvas(20), self.ticks()
        xs = self.x(list(ticks))
        canvas.strokes([self.left, self.right], [0, 0], INK, 0.5)
        canvas.strokes([xs, xs], [0, 2.5], INK, 0.5)
        for x, label in zip(xs, ticks.values(), strict=True):
            canvas.text(x, 7, label, "center")
        canvas.note(0, 7, "time (min:s)" if self._is_clock else "time (s)")
        return canvas


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= least)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    lead = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{'-' * (seconds < 0)}{lead}:{rest:02}"


def duration_text(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.3g} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
