"""Fits a rising curve to each of many movements at once.

    y(t) = start + travel * S(u),   S(u) = 1 - (1 - u^a)^b   for u from 0 to 1

S is Kumaraswamy's curve: by a and b it is a ramp, a smooth step, a quick start with a long tail,
or the reverse. u is linear in time, such that S is 5% at middle - half and 95% at middle + half.
The shape is not assumed: a recording's movements teach its mean and spread (empirical Bayes),
which is what lets a faint movement be timed by the clear ones.
"""

from functools import cached_property

import numpy as np
from attrs import define

from ..arrays import Floats, Ints

START, TRAVEL, MIDDLE, HALF, SHAPE = range(5)  # the shape is the last two: ln a and ln b
FAMILIES = 3  # movements of a curve without a usual side; towards it; back from it
_SHAPE_MEAN, _SHAPE_SPREAD = np.log([2.2, 3.0]), np.array([0.35, 0.5])
_SHAPE_LIMITS = np.log([[0.9, 0.9], [8.0, 30.0]])
_SHAPE_EVIDENCE = 0.5  # how many clear movements the first guess of the shape is worth
_ENDS = np.array([0.05, 0.95], np.float32)


@define
class Windows:
    """Samples around each movement, (movements, samples). Padding has weight 0.

    Time and level are scaled so that a first guess runs from -1 to 1, and from 0 to 1.
    """

    x: Floats
    y: Floats
    weight: Floats
    noise: Floats  # (movements,): the variance of a sample of weight 1
    wander: Floats  # (movements,): the same, as means of several samples have it
    shortest: Floats  # (movements,): the least `half` that the frame rate can show
    family: Ints  # (movements,): those of one family share what is learnt of their shape

    @cached_property
    def freedom(self) -> Ints:
        """The degrees of freedom that a fit leaves."""
        return np.maximum(np.count_nonzero(self.weight, axis=1) - 4, 1)


def profile(x: Floats, fit: Floats) -> list[Floats]:
    """S at the times x, then its derivatives by middle, half, ln a and ln b."""
    middle, half = fit.T[MIDDLE:SHAPE, :, None]
    a, b = np.exp(fit.T[SHAPE:, :, None])
    rest = (1 - _ENDS) ** (1 / b)
    ends = (1 - rest) ** (1 / a)
    x = (x - middle) / half

    def between(pair: Floats) -> Floats:
        return (pair[:, :1] + pair[:, 1:]) / 2 + (pair[:, 1:] - pair[:, :1]) / 2 * x

    free = between(ends)
    u = free.clip(1e-5, 1 - 1e-5)
    log_u = np.log(u)
    power = np.exp(a * log_u)
    log_left = np.log(1 - power)
    left = np.exp(b * log_left)
    by_log_u = (u == free) * a * b * power * left / (1 - power)
    by_u = by_log_u / u
    by_middle = by_u * ((ends[:, :1] - ends[:, 1:]) / (2 * half))
    by_a = by_log_u * log_u - by_u * between(ends * np.log(ends))
    by_b = by_u * between(ends * rest * np.log(rest) / (a * (1 - rest))) - b * left * log_left
    return [1 - left, by_middle, by_middle * x, by_a, by_b]


def _linearise(windows: Windows, fit: Floats) -> tuple[Floats, Floats, Floats]:
    """The normal equations' matrix and right side, and each window's residual variance."""
    level, *derivatives = profile(windows.x, fit)
    start, travel = fit.T[:MIDDLE, :, None]
    root = np.sqrt(windows.weight)
    residual, steep = windows.y - start - travel * level, travel * root
    rows = [root, root * level, *(steep * each for each in derivatives), root * residual]
    design = np.stack(rows, axis=1)
    products = (design @ design.mT.copy()).astype(float)
    return products[:, :6, :6], products[:, :6, 6], products[:, 6, 6] / windows.freedom


@define
class Shapes:
    """The mean and variance of (ln a, ln b) in each family of movements."""

    mean: Floats
    variance: Floats

    @classmethod
    def first_guess(cls) -> "Shapes":
        return cls(np.tile(_SHAPE_MEAN, (FAMILIES, 1)), np.tile(_SHAPE_SPREAD**2, (FAMILIES, 1)))

    def learn(self, family: Ints, shapes: Floats, covariance: Floats) -> None:
        """A Newton step for the mean and MacKay's update for the variance: in both, a movement
        counts as far as its own data fix its shape."""
        member = family == np.arange(len(self.mean))[:, None]
        told = np.eye(2) - covariance / self.variance[family][:, None]
        evidence = np.tensordot(member, told, 1) + _SHAPE_EVIDENCE * np.eye(2)
        away = shapes - self.mean[family]
        pull = member @ away + _SHAPE_EVIDENCE * (_SHAPE_MEAN - self.mean)
        step = np.linalg.solve(evidence, pull[..., None])[..., 0].clip(-0.3, 0.3)
        self.mean = (self.mean + step).clip(*_SHAPE_LIMITS)
        scatter = member @ away**2 + _SHAPE_EVIDENCE * _SHAPE_SPREAD**2 / 4
        self.variance = (scatter / evidence.diagonal(0, 1, 2)).clip(0.03**2, 0.8**2)


def fit_windows(windows: Windows, shapes: Shapes, learn: bool) -> tuple[Floats, Floats]:
    """Gauss-Newton. Returns the parameters, (movements, 6), and their covariances."""
    guess = np.tile(np.array([0, 1, 0, 1, 0, 0], float), (len(windows.x), 1))
    doubt = np.tile(np.array([0.1, 0.15, 0.5, 0.5, 0, 0]) ** 2, (len(guess), 1))
    guess[:, SHAPE:] = shapes.mean[windows.family]
    fit = guess.copy()
    steps = 14 if learn else 4
    for step in range(steps):
        guess[:, SHAPE:] = shapes.mean[windows.family]
        doubt[:, SHAPE:] = shapes.variance[windows.family]
        matrix, side, scatter = _linearise(windows, fit.astype(np.float32))
        variance = np.maximum(np.maximum(windows.noise, windows.wander), scatter)[:, None]
        matrix[:, range(6), range(6)] += variance / doubt
        side += variance * (guess - fit) / doubt
        if learn or step == steps - 1:
            inverse = np.linalg.inv(matrix)
            change, covariance = inverse @ side[..., None], inverse * variance[..., None]
        else:
            change = np.linalg.solve(matrix, side[..., None])
        stride = abs(change[:, MIDDLE:SHAPE, 0]).max(1) / fit[:, HALF]
        fit += change[..., 0] / np.maximum(1, 2.5 * stride)[:, None]
        fit[:, HALF] = np.maximum(fit[:, HALF], windows.shortest)
        fit[:, TRAVEL] = fit[:, TRAVEL].clip(0.2, 3)
        if learn and 2 <= step < steps - 2:
            shapes.learn(windows.family, fit[:, SHAPE:], covariance[:, SHAPE:, SHAPE:])
        fit[:, SHAPE:] = fit[:, SHAPE:].clip(*_SHAPE_LIMITS)
    return fit.astype(np.float32), covariance
