"""Reads each movement's ends off its fitted curve and its samples."""

import numpy as np

from ..arrays import Floats
from .departure import Departure
from .sigmoid import HALF, MIDDLE, START, TRAVEL, Shapes, Windows, fit_windows, profile


class Fitted:
    """Windows with their fitted curves. Levels here are shares of each movement's travel."""

    def __init__(self, windows: Windows, shapes: Shapes, learn: bool = False) -> None:
        self._windows = windows
        self._fit, self._covariance = fit_windows(windows, shapes, learn)
        start, travel, middle, half = self._fit.T[[START, TRAVEL, MIDDLE, HALF], :, None]
        self._u = (windows.x - middle) / half
        self._model = profile(windows.x, self._fit)[0]
        self._residual = (windows.weight > 0) * ((windows.y - start) / travel - self._model)
        self._noise = windows.noise[:, None] / travel**2

    def departure(self) -> Departure:
        precision = self._windows.weight / self._noise
        return Departure.mean_of(self._residual, precision, self._u, self._windows.family)

    def read_off(self, departure: Departure) -> Floats:
        """Begin, end, start, stop, top speed, and the (co)variances of middle and half, scaled."""
        x, level = self._windows.x, self._level(departure)
        start, travel, middle, half = self._fit.T[[START, TRAVEL, MIDDLE, HALF]]
        begin, end = (
            time + _crossing(x, level, share) - _crossing(x, self._model, share)
            for time, share in ((middle - half, 0.05), (middle + half, 0.95))
        )
        steps = np.diff(x, axis=1)
        speed = travel * (np.diff(level, axis=1) / np.where(steps > 0, steps, np.inf)).max(1)
        doubts = self._covariance[:, [MIDDLE, HALF, MIDDLE], [MIDDLE, HALF, HALF]].T
        return np.vstack([begin, end, start, start + travel, speed, doubts])

    def _level(self, departure: Departure) -> Floats:
        """Where the data depart from the fitted curve by more than their noise, they have their
        say: a clear movement of any shape is timed by its own crossings."""
        weight, family = self._windows.weight, self._windows.family
        scatter = (weight * self._residual**2).sum(1) / self._windows.freedom
        trust = (1 - 4 * self._noise / (scatter[:, None] + 1e-12)).clip(0, 1)
        level = self._model + trust * self._residual + (1 - trust) * departure.at(self._u, family)
        before, after = departure.settled(family)
        return (level - before) / (1 + after - before)


def _crossing(x: Floats, level: Floats, share: float) -> Floats:
    """When each row passes `share`: of several crossings, the one nearest the row's half way."""
    columns, rows = np.arange(level.shape[1]), np.arange(len(level))
    halfway = (level < 0.5).sum(1, keepdims=True)
    if share < 0.5:
        before = np.where((level <= share) & (columns < halfway), columns, 0).max(1)
    else:
        beyond = (level >= share) & (columns >= halfway)
        before = np.where(beyond, columns, len(columns)).min(1) - 1
    before = before.clip(0, len(columns) - 2)
    low, high = level[rows, before], level[rows, before + 1]
    part = ((share - low) / np.maximum(high - low, 1e-6)).clip(0, 1)
    return x[rows, before] + part * (x[rows, before + 1] - x[rows, before])
