"""Linear dynamical systems, z[t] = F z[t-1] + f + noise (equation 2), from second moments.

A set of frames enters only through its moments: the sum of u u' for u = (z[t-1], 1, z[t]), of
shape (2d + 1, 2d + 1). Moments add when sets merge, so no merge revisits a frame. A system is the
(d, d + 1) matrix [F f]. Every function works on stacks of these.
"""

from collections.abc import Callable

import numpy as np

from facialscore import Bools, Floats, Ints

Identify = Callable[[Floats], Floats]

_SLOWEST = 0.999  # the largest eigenvalue allowed


def moments(signal: Floats, known: Bools, starts: Ints) -> Floats:
    """The moments of each segment, over its steps from one known frame to the next."""
    u = np.vstack([signal.T[:, :-1], np.ones(len(signal) - 1), signal.T[:, 1:]])
    u *= known[:-1] & known[1:]
    sums = np.empty((len(starts), len(u), len(u)))
    for row, column in zip(*np.triu_indices(len(u)), strict=True):
        sums[:, row, column] = sums[:, column, row] = np.add.reduceat(u[row] * u[column], starts)
    return sums


def counts(sums: Floats) -> Floats:
    d = sums.shape[-1] // 2
    return sums[..., d, d]


def drives(sums: Floats, pull: float) -> Floats:
    """The bias f that each set of frames would have if F were `pull` times the identity."""
    d = sums.shape[-1] // 2
    return (sums[..., d + 1 :, d] - pull * sums[..., :d, d]) / counts(sums)[..., None]


def _centred(sums: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The means of z[t-1] and z[t], the covariance of z[t-1], and that of z[t] with z[t-1]."""
    d = sums.shape[-1] // 2
    mean = sums / counts(sums)[..., None, None]
    before, after = mean[..., :d, d : d + 1], mean[..., d + 1 :, d : d + 1]
    return (
        before,
        after,
        mean[..., :d, :d] - before @ before.mT,
        mean[..., d + 1 :, :d] - after @ before.mT,
    )


def monotonic(sums: Floats, pull: float, delta: float) -> Floats:
    """Least squares among symmetric F, whose eigenvalues are then brought into [0, 1).

    A symmetric F has real eigenvalues and orthogonal eigenvectors, so the state nears its fixed
    point without ever turning back. As in equation 7, delta squared is a ridge; it draws F towards
    `pull` times the identity, so that jitter alone cannot decide a mode.
    """
    before, after, spread, cross = _centred(sums)
    ridge = delta**2 * np.eye(spread.shape[-1])
    variances, axes = np.linalg.eigh(spread + ridge)
    turned = axes.mT @ (cross + pull * ridge) @ axes
    best = (turned + turned.mT) / (variances[..., None] + variances[..., None, :])
    rates, directions = np.linalg.eigh(best)
    directions = axes @ directions
    transition = (directions * rates.clip(0, _SLOWEST)[..., None, :]) @ directions.mT
    return np.concatenate([transition, after - transition @ before], axis=-1)


def gershgorin(sums: Floats) -> Floats:
    """Equation 7, with the least delta (to a factor of 2) that keeps Gershgorin's bound under 1."""
    before, after, spread, cross = _centred(sums)
    identity = np.eye(spread.shape[-1])
    ridge = 1e-9 * np.trace(spread, axis1=-2, axis2=-1)[..., None, None] + 1e-18
    while True:
        transition = cross @ np.linalg.inv(spread + ridge * identity)
        unstable = abs(transition).sum(-1).max(-1)[..., None, None] >= 1
        if not unstable.any():
            return np.concatenate([transition, after - transition @ before], axis=-1)
        ridge = np.where(unstable, 4 * ridge, ridge)


def _residual_map(systems: Floats) -> Floats:
    """[F f -I], which takes u to the error of prediction."""
    d = systems.shape[-2]
    return np.concatenate([systems, np.broadcast_to(-np.eye(d), (*systems.shape[:-1], d))], axis=-1)


def error_forms(systems: Floats) -> Floats:
    """Rows whose product with flattened moments is the summed squared error of prediction."""
    residual = _residual_map(systems)
    return (residual.mT @ residual).reshape(*systems.shape[:-2], -1)


def process_noise(systems: Floats, sums: Floats) -> Floats:
    """Q: the covariance of each system's errors on its own frames."""
    residual = _residual_map(systems)
    return residual @ sums @ residual.mT / counts(sums)[..., None, None]
