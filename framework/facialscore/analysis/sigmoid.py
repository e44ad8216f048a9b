"""Fits a rising or falling curve to each of many movements at once.

    y(t) = start + travel * S(x),   x = (t - middle) / half
    S(x) = logistic(ln 19 * (x + skew * (x^2 - 1) + edge * (x^3 - x)))

S is 5% at x = -1 and 95% at x = 1 whatever its shape, so a movement begins at middle - half and
ends at middle + half. The shape is not assumed: a recording's movements teach its mean and spread
(empirical Bayes), which is what lets a faint movement be timed by the clear ones.
"""

import numpy as np
from attrs import define

from ..arrays import Floats, Ints

START, TRAVEL, MIDDLE, HALF, SKEW, EDGE = range(6)
_LOGIT = np.float32(np.log(19))
_SHAPE_MEAN, _SHAPE_SPREAD = np.array([0.0, 0.2]), np.array([0.2, 0.12])
_SHAPE_EVIDENCE = 1.0  # how many clear movements those first guesses are worth


@define
class Windows:
    """Samples around each movement, (movements, samples). Padding has weight 0.

    Time and level are scaled so that a first guess runs from -1 to 1, and from 0 to 1.
    """

    x: Floats
    y: Floats
    weight: Floats
    noise: Floats  # (movements,): the variance of a sample of weight 1
    shortest: Floats  # (movements,): the least `half` that the frame rate can show
    family: Ints  # (movements,): those of one family share what is learnt of their shape


def _level(x: Floats, fit: Floats) -> tuple[Floats, Floats]:
    middle, half, skew, edge = fit.T[MIDDLE:, :, None]
    x = ((x - middle) / half).clip(-2.5, 2.5)
    return x, 0.5 + 0.5 * np.tanh(_LOGIT / 2 * (x + (skew + edge * x) * (x * x - 1)))


def profile(x: Floats, fit: Floats) -> Floats:
    """S at the scaled times x."""
    return _level(x, fit)[1]


def _linearise(windows: Windows, fit: Floats) -> tuple[Floats, Floats, Floats]:
    """The normal equations' matrix and right side, and each window's residual variance."""
    x, level = _level(windows.x, fit)
    start, travel, _, half, skew, edge = fit.T[:, :, None]
    slope, bow = travel * _LOGIT * level * (1 - level), x * x - 1
    shift = -slope * (1 + 2 * skew * x + edge * (3 * bow + 2)) / half
    residual = windows.y - start - travel * level
    rows = [np.ones_like(x), level, shift, shift * x, slope * bow, slope * bow * x, residual]
    design = np.stack(rows, axis=1) * np.sqrt(windows.weight)[:, None]
    products = (design @ design.transpose(0, 2, 1)).astype(float)
    free = np.maximum(np.count_nonzero(windows.weight, axis=1) - 4, 1)
    return products[:, :6, :6], products[:, :6, 6], products[:, 6, 6] / free


@define
class Shapes:
    """The mean and variance of (skew, edge) in each family of movements."""

    mean: Floats
    variance: Floats

    @classmethod
    def first_guess(cls, families: int) -> "Shapes":
        return cls(np.tile(_SHAPE_MEAN, (families, 1)), np.tile(_SHAPE_SPREAD**2, (families, 1)))

    def learn(self, family: Ints, shapes: Floats, variances: Floats) -> None:
        """MacKay's update, in which each movement counts as far as its own data fix its shape."""
        member = family == np.arange(len(self.mean))[:, None]
        evidence = member @ (1 - variances / self.variance[family]).clip(0, 1) + _SHAPE_EVIDENCE
        away = shapes - self.mean[family]
        scatter = member @ away**2 + _SHAPE_EVIDENCE * _SHAPE_SPREAD**2 / 4
        self.mean = (
            self.mean + (member @ away + _SHAPE_EVIDENCE * (_SHAPE_MEAN - self.mean)) / evidence
        )
        self.mean = _monotonic(self.mean)
        self.variance = (scatter / evidence).clip(0.02**2, 0.4**2)


def _monotonic(shapes: Floats) -> Floats:
    edge = shapes[:, 1].clip(0.01, 0.8)
    most = np.sqrt(3 * edge * (1 - edge))
    return np.stack([shapes[:, 0].clip(-most, most), edge], axis=1)


def fit_windows(windows: Windows, shapes: Shapes, learn: bool) -> tuple[Floats, Floats]:
    """Gauss-Newton. Returns the parameters, (movements, 6), and their covariances."""
    guess = np.tile(np.array([0, 1, 0, 1, 0, 0], float), (len(windows.x), 1))
    doubt = np.tile(np.array([0.1, 0.15, 0.5, 0.5, 0, 0]) ** 2, (len(guess), 1))
    guess[:, SKEW:] = shapes.mean[windows.family]
    fit = guess.copy()
    steps = 12 if learn else 5
    for step in range(steps):
        guess[:, SKEW:] = shapes.mean[windows.family]
        doubt[:, SKEW:] = shapes.variance[windows.family]
        matrix, side, scatter = _linearise(windows, fit.astype(np.float32))
        variance = np.maximum(windows.noise, scatter)[:, None]
        matrix[:, range(6), range(6)] += variance / doubt
        side += variance * (guess - fit) / doubt
        if learn or step == steps - 1:
            inverse = np.linalg.inv(matrix)
            change, covariance = inverse @ side[..., None], inverse * variance[..., None]
        else:
            change = np.linalg.solve(matrix, side[..., None])
        stride = abs(change[:, MIDDLE:SKEW, 0]).max(1) / fit[:, HALF]
        fit += change[..., 0] / np.maximum(1, 2.5 * stride)[:, None]
        fit[:, HALF] = np.maximum(fit[:, HALF], windows.shortest)
        fit[:, TRAVEL] = fit[:, TRAVEL].clip(0.2, 3)
        fit[:, SKEW:] = _monotonic(fit[:, SKEW:])
        if learn and step >= 2:
            shapes.learn(windows.family, fit[:, SKEW:], covariance.diagonal(0, 1, 2)[:, SKEW:])
    return fit.astype(np.float32), covariance
