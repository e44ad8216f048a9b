"""Agglomerative clustering of dynamical systems: the paper's algorithm 1."""

from typing import NamedTuple

import numpy as np

from facialscore import Floats, Ints

from .systems import Identify, counts, error_forms


class Tree(NamedTuple):
    merges: Floats  # SciPy's linkage form
    errors: Floats  # the summed error of prediction after 0, 1, 2, ... merges

    def cut(self, count: int) -> Ints:
        """The cluster of each leaf when `count` clusters are left."""
        leaves = len(self.merges) + 1
        top = np.arange(2 * leaves - 1)
        for node in reversed(range(leaves, 2 * leaves - min(count, leaves))):
            top[self.merges[node - leaves, :2].astype(int)] = top[node]
        return np.unique(top[:leaves], return_inverse=True)[1]


def _per_frame(sums: Floats) -> Floats:
    return sums.reshape(*sums.shape[:-2], -1) / counts(sums)[..., None]


def distances(means: Floats, forms: Floats, rows: Ints | slice) -> Floats:
    """Equations 8 and 9, from some systems to all: how much worse each predicts the other."""
    own = (means * forms).sum(1)
    return (means[rows] @ forms.T + forms[rows] @ means.T - own[rows, None] - own) / 2


def agglomerate(sums: Floats, identify: Identify) -> Tree:
    sums, size = sums.copy(), len(sums)
    means, forms = _per_frame(sums), error_forms(identify(sums))
    apart = distances(means, forms, slice(None))
    np.fill_diagonal(apart, np.inf)
    nodes, leaves, gone = np.arange(size), np.ones(size), np.zeros(size, bool)
    error = (means * forms).sum(1) * counts(sums)
    merges, errors = np.empty((size - 1, 4)), [error.sum()]
    for step in range(size - 1):
        i, j = sorted(divmod(int(apart.argmin()), size))
        leaves[i] += leaves[j]
        merges[step] = nodes[i], nodes[j], apart[i, j], leaves[i]
        sums[i] += sums[j]
        means[i], forms[i] = _per_frame(sums[i]), error_forms(identify(sums[i]))
        nodes[i], gone[j] = size + step, True
        error[i], error[j] = forms[i] @ sums[i].ravel(), 0
        errors.append(error.sum())
        apart[i] = apart[:, i] = np.where(gone, np.inf, distances(means, forms, slice(i, i + 1)))[0]
        apart[i, i] = apart[j] = apart[:, j] = np.inf
    return Tree(merges, np.array(errors))


def representatives(sums: Floats, identify: Identify, most: int) -> Ints:
    """Up to `most` segments: half spread evenly in time, half the least like those chosen."""
    if len(sums) <= most:
        return np.arange(len(sums))
    means, forms = _per_frame(sums), error_forms(identify(sums))
    own = (means * forms).sum(1)
    chosen = np.linspace(0, len(sums) - 1, most // 2).astype(int)
    nearest = distances(means, forms, chosen).min(0)
    both = np.hstack([means, forms]).astype(np.float32)
    while len(chosen) < most:
        nearest[chosen] = -np.inf
        rare = nearest.argmax()
        chosen = np.append(chosen, rare)
        crossed = both @ np.roll(both[rare], means.shape[1])
        nearest = np.minimum(nearest, (crossed - own - own[rare]) / 2)
    return np.sort(chosen)


def best_predictors(sums: Floats, systems: Floats) -> Ints:
    return (_per_frame(sums) @ error_forms(systems).T).argmin(1)
