"""Normalised spectral clustering (section 3.2) of poses that each stand for some frames."""

import numpy as np

from facialscore import Floats, Ints

from .affinity import squared_distances

_ROUNDS = 50
_LARGE = 1000  # poses: beyond this, only the leading eigenvectors are computed


def embedding(affinities: Floats, weights: Floats, most: int) -> tuple[Floats, Floats]:
    """The leading eigenvalues of D^-1/2 K D^-1/2, and a basis of shape (poses, eigenvalues).

    Affinities to the poses, times the basis, point to a frame's place: for one of the poses its
    row of the eigenvectors, and for any other frame Nystrom's extension of them.
    """
    scale = np.sqrt(weights / (affinities @ weights))
    normalised = scale[:, None] * affinities * scale
    if len(weights) > _LARGE:
        from sklearn.utils.extmath import randomized_svd

        vectors, values, _ = randomized_svd(normalised, most, random_state=0)
    else:
        values, vectors = np.linalg.eigh(normalised)
    leading = np.argsort(-values)[: min(most, (values > 1e-9).sum())]
    return values[leading], scale[:, None] * vectors[:, leading] / values[leading]


def on_sphere(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)


def k_means(
    points: Floats, weights: Floats, first: Floats, count: int, restarts: int, seed: int
) -> Floats:
    """The centres of the best of several runs (equation 1), made side by side from k-means++.

    Centre 0 is held at `first`.
    """
    rng, centres = np.random.default_rng(seed), np.tile(first, (restarts, count, 1))
    nearest = np.full((restarts, len(points)), np.inf)
    for n in range(1, count):
        nearest = np.minimum(nearest, squared_distances(centres[:, n - 1], points))
        centres[:, n] = points[(weights * nearest / rng.exponential(size=nearest.shape)).argmax(1)]
    for _ in range(_ROUNDS):
        distances = squared_distances(centres, points)
        members = (distances.argmin(1)[:, None] == np.arange(count)[:, None]) * weights
        mass = members.sum(2, keepdims=True)
        before, centres = centres, np.where(mass > 0, members @ points / mass.clip(1e-300), centres)
        centres[:, 0] = first
        if (before == centres).all():
            break
    return centres[(distances.min(1) @ weights).argmin()]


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
    mass = np.bincount(owner, weights, most).astype(float)
    return np.array(chosen)[mass > 0], mass[mass > 0]
