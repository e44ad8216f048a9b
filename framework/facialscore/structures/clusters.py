"""Groups of events whose timing differs, where the distribution has a real valley.

A mixture of normal distributions proposes a cut. Skewed and flat distributions attract mixtures
too, so the cut is made only if the events themselves are scarcer there than on either side.
"""

from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from ..arrays import Floats, Ints
from .combining import Difference, Structure

FEWEST = 8  # events in a cluster
_MOST_FITTED = 2000
_LONGEST_FRAME = 0.05
_CLOSEST = 0.04  # seconds between two clusters' centres
_GAIN = 2  # in log likelihood, beyond the penalty of BIC
_DEPTH = 0.6  # a valley's count over the lower peak's
_VALLEY = 0.1  # the p-value of a valley's count against the lower peak's


class Cut(NamedTuple):
    gain: float
    sides: Floats  # of each event: negative or positive, or NaN if it lacks a lag


def cluster(structure: Structure) -> Ints:
    """Each anchor's cluster, from 1 in order of size; 0 for none. All are 0 without clusters."""
    anchor, *others = structure.parts
    begins = [Difference(anchor, other) for other in others]
    alike = [each for each in structure.differences if each.first_end == each.second_end]
    lags = _dithered(structure.lags(alike))
    # Each lag alone (first order), and each two begin lags from the anchor (second order).
    views = [[n] for n in range(len(alike))]
    views += [[alike.index(a), alike.index(b)] for a, b in combinations(begins, 2)]
    waiting, groups = [np.arange(len(lags))], []
    while waiting:
        rows = waiting.pop()
        if cuts := [cut for view in views if (cut := _cut(lags[rows][:, view]))]:
            sides = max(cuts, key=lambda cut: cut.gain).sides
            waiting += [rows[sides < 0], rows[sides >= 0]]
        else:
            groups.append(rows)
    numbers = np.zeros(len(lags), int)
    for number, rows in enumerate(sorted(groups, key=len, reverse=True), 1):
        numbers[rows] = number * (len(groups) > 1)
    return numbers


def _dithered(lags: Floats) -> Floats:
    """Annotated times lie on frames. Spread each lag over its frame, lest frames be clusters."""
    steps = []
    for column in lags.T:
        gaps = np.diff(np.sort(column))
        gaps = gaps[gaps > 0.0015]
        steps.append(min(np.median(gaps), _LONGEST_FRAME) if len(gaps) else 0.001)
    return lags + np.random.default_rng(0).uniform(-0.5, 0.5, lags.shape) * steps


def _cut(lags: Floats) -> Cut | None:
    """The best cut of (events, 1 or 2) lags, if they have a valley."""
    points = lags[np.isfinite(lags).all(1)]
    points = points[:: len(points) // _MOST_FITTED + 1]
    if len(points) < 2 * FEWEST:
        return None
    fits = [_mixture(points, count) for count in (1, 2, 3)]
    merit, centres, precision = max(fits, key=lambda each: each[0])
    if merit - fits[0][0] < _GAIN:
        return None
    for near, far in pairwise(centres):
        direction = precision @ (far - near)
        direction /= direction @ (far - near)  # `near` is then at 0, and `far` at 1
        if np.linalg.norm(far - near) >= _CLOSEST and _has_valley((points - near) @ direction):
            return Cut(merit - fits[0][0], (lags - near) @ direction - 0.5)
    return None


def _has_valley(places: Floats) -> bool:
    """Between 0 and 1. The mixture must also fit better than a flat distribution does."""
    near, valley, far = (int((np.abs(places - at) < 0.2).sum()) for at in (0, 0.5, 1))
    lower, size = min(near, far), len(places)
    if valley > _DEPTH * lower or bdtr(valley, valley + lower, 0.5) > _VALLEY:
        return False
    flat = -size * np.log(np.ptp(places)) - np.log(size)  # with the penalty of two parameters
    mixed = max(_mixture(places[:, None], count)[0] for count in (2, 3))
    return bool(mixed > flat and min((places < 0.5).sum(), (places >= 0.5).sum()) >= FEWEST)


def _mixture(points: Floats, count: int) -> tuple[float, Floats, Floats]:
    """Normal components of one covariance, on a flat ground that takes the outliers, by EM.

    Returns the log likelihood less the penalty of BIC, the centres, and the inverse covariance.
    """
    size, width = points.shape
    along = points @ np.linalg.svd(points - points.mean(0), full_matrices=False)[2][0]
    low, high = np.quantile(along, [0.05, 0.95])
    edges = np.linspace(low, high, count + 1)[1:-1]
    shares = 0.95 * (np.searchsorted(edges, along) == np.arange(count)[:, None]) + 1e-9
    ground, likelihood = 1 / (np.ptp(points, axis=0) + 0.001).prod(), -np.inf
    for _ in range(100):
        sizes = shares.sum(1) + 1e-12
        centres = shares @ points / sizes[:, None]
        gaps = points - centres[:, None]
        scatter = (shares[..., None] * gaps).reshape(-1, width).T @ gaps.reshape(-1, width)
        precision = np.linalg.inv(scatter / sizes.sum() + 1e-6 * np.eye(width))
        height = np.sqrt(np.linalg.det(precision / (2 * np.pi))) * sizes[:, None] / size
        densities = height * np.exp(-0.5 * (gaps @ precision * gaps).sum(2))
        density = densities.sum(0) + ground * max(1 - sizes.sum() / size, 1e-9)
        shares, before, likelihood = densities / density, likelihood, np.log(density).sum()
        if likelihood - before < 0.01:
            break
    return likelihood - count * (width + 1) * np.log(size) / 2, centres, precision
