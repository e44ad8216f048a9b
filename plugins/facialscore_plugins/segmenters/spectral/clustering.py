"""Normalised spectral clustering (section 3.2) of poses that each stand for some frames."""

import numpy as np

from facialscore import Floats, Ints

from .affinity import squared_distances

_DISTINCT = 0.5  # an eigenvalue above this is a cluster
_MOST_MODES = 12
_ROUNDS = 50


def embedding(affinities: Floats, weights: Floats, count: int | None) -> Floats:
    """(poses, clusters): a frame's affinities to the poses, times this, point to its place.

    For one of the poses that is its row of the leading eigenvectors of D^-1/2 K D^-1/2, and for
    any other frame it is Nystrom's extension of them.
    """
    scale = np.sqrt(weights / (affinities @ weights))
    values, vectors = np.linalg.eigh(scale[:, None] * affinities * scale)
    values, vectors = values[::-1], vectors[:, ::-1]
    count = count or min(_MOST_MODES, (values > _DISTINCT).sum())
    count = min(count, (values > 1e-9).sum())
    return scale[:, None] * vectors[:, :count] / values[:count]


def on_sphere(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)


def k_means(points: Floats, weights: Floats, count: int, restarts: int, seed: int) -> Floats:
    """The centres of the best of several runs (equation 1), made side by side from k-means++."""
    rng = np.random.default_rng(seed)
    centres = np.empty((restarts, count, points.shape[1]))
    nearest = np.full((restarts, len(points)), 4.0)
    for n in range(count):
        drawn = (weights * nearest / rng.exponential(size=nearest.shape)).argmax(1)
        centres[:, n] = points[drawn]
        nearest = np.minimum(nearest, squared_distances(centres[:, n], points))
    for _ in range(_ROUNDS):
        distances = squared_distances(centres, points)
        members = (distances.argmin(1)[:, None] == np.arange(count)[:, None]) * weights
        mass = members.sum(2, keepdims=True)
        before, centres = centres, np.where(mass > 0, members @ points / mass.clip(1e-300), centres)
        if (before == centres).all():
            break
    best = (distances.min(1) @ weights).argmin()
    return centres[best, mass[best, :, 0] > 0]


def representatives(poses: Floats, weights: Floats, most: int) -> tuple[Ints, Floats]:
    """Up to `most` poses, and the weight of those nearest to each.

    Half are spread evenly over the weight. Each of the rest is the least like those before it, so
    that rare poses are kept.
    """
    if len(poses) <= most:
        return np.arange(len(poses)), weights
    even = (np.arange(most // 2) + 0.5) / (most // 2) * weights.sum()
    chosen = np.unique(weights.cumsum().searchsorted(even)).tolist()
    lengths = np.square(poses).sum(1)
    nearest, owner = np.full(len(poses), np.inf), np.zeros(len(poses), int)
    for n in range(most):
        if n == len(chosen):
            chosen.append(int(nearest.argmax()))
        distances = lengths + lengths[chosen[n]] - 2 * (poses @ poses[chosen[n]])
        owner[distances < nearest] = n
        np.minimum(nearest, distances, out=nearest)
    mass = np.bincount(owner, weights, most)
    return np.array(chosen)[mass > 0], mass[mass > 0]
