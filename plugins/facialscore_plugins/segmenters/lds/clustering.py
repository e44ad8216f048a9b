"""Agglomerative clustering of dynamical systems: the paper's algorithm 1."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from facialscore import Floats, Ints

from .systems import Identify, counts, drives, error_forms

_DISTINCT = 0.5
_MOST_MODES = 12


class Tree(NamedTuple):
    """The leaves are nodes 0 to n - 1, and merge k makes node n + k."""

    merges: Floats  # SciPy's linkage form
    sums: Floats  # the moments of each node

    def cut(self, undone: Container[int]) -> Ints:
        """The cluster of each leaf when the merges that made some nodes are undone."""
        leaves = len(self.merges) + 1
        top = np.arange(len(self.sums))
        for node in reversed(range(leaves, len(top))):
            if node not in undone:
                top[self.merges[node - leaves, :2].astype(int)] = top[node]
        return np.unique(top[:leaves], return_inverse=True)[1]

    def last(self, count: int) -> range:
        """The merges to undo for `count` clusters."""
        return range(len(self.sums) - count + 1, len(self.sums))

    def natural(self, identify: Identify, rest: Floats, least: float, noise: float) -> set[int]:
        """The merges that joined different kinds of motion, from the root down.

        Two clusters differ in kind if they are about as far from each other as from staying at
        `rest`. So a squint parts from rest although blinks differ far more among themselves.
        Their distance must also exceed `least`, and be more than jitter of deviation `noise` gives.
        """
        leaves, frames = len(self.merges) + 1, counts(self.sums)
        still = np.concatenate([rest, [1], rest])
        sums = np.concatenate([self.sums, [np.outer(still, still)]])
        from_rest = distances(_per_frame(sums), error_forms(identify(sums)), slice(-1, None))[0]
        children, apart = self.merges[:, :2].astype(int), self.merges[:, 2]
        evidence = apart / (1 / frames[children]).sum(1)
        distinct = apart > np.maximum(_DISTINCT * from_rest[children].max(1), least)
        distinct &= evidence > noise**2
        undone: set[int] = set()
        tops = {len(self.sums) - 1 - leaves}
        while len(undone) < _MOST_MODES - 1 and (
            tops := {m for m in tops if m >= 0 and distinct[m]}
        ):
            merge = max(tops, key=lambda merge: evidence[merge])
            undone.add(merge + leaves)
            tops = tops - {merge} | set(children[merge] - leaves)
        return undone


def _per_frame(sums: Floats) -> Floats:
    return sums.reshape(*sums.shape[:-2], -1) / counts(sums)[..., None]


def distances(means: Floats, forms: Floats, rows: Ints | slice) -> Floats:
    """Equations 8 and 9, from some systems to all: how much worse each predicts the other."""
    own = np.vecdot(means, forms)
    return (means[rows] @ forms.T + forms[rows] @ means.T - own[rows, None] - own) / 2


def agglomerate(sums: Floats, identify: Identify) -> Tree:
    sums, size = sums.copy(), len(sums)
    means, forms = _per_frame(sums), error_forms(identify(sums))
    apart = distances(means, forms, slice(None))
    np.fill_diagonal(apart, np.inf)
    nodes, leaves, gone = np.arange(size), np.ones(size), np.zeros(size, bool)
    merges, every = np.empty((size - 1, 4)), [*sums.copy()]
    bounds = apart.min(1)
    for step in range(size - 1):
        i, j = _nearest_pair(apart, bounds)
        leaves[i] += leaves[j]
        merges[step] = nodes[i], nodes[j], apart[i, j], leaves[i]
        sums[i] += sums[j]
        means[i], forms[i] = _per_frame(sums[i]), error_forms(identify(sums[i]))
        nodes[i], gone[j] = size + step, True
        every.append(sums[i].copy())
        apart[i] = apart[:, i] = np.where(gone, np.inf, distances(means, forms, slice(i, i + 1)))[0]
        apart[i, i] = apart[:, j] = bounds[j] = np.inf
        bounds[i] = -np.inf
    return Tree(merges, np.array(every))


def _nearest_pair(apart: Floats, bounds: Floats) -> list[int]:
    """No pair is nearer than both its members' `bounds`, so only the lowest rows are searched."""
    while True:
        row = int(bounds.argmin())
        column = int(apart[row].argmin())
        if not apart[row, column] > bounds[row]:
            return sorted((row, column))
        bounds[row] = apart[row, column]


def representatives(sums: Floats, pull: float, most: int) -> Ints:
    """Up to `most` segments: half spread evenly in time, half the least like those chosen."""
    if len(sums) <= most:
        return np.arange(len(sums))
    drive = drives(sums, pull).T.astype(np.float32, order="C")
    chosen = np.linspace(0, len(sums) - 1, most // 2).astype(int).tolist()
    nearest = np.full(len(sums), np.inf, np.float32)
    nearest[chosen] = -1
    for count in range(most):
        if count == len(chosen):
            chosen.append(int(nearest.argmax()))
        np.minimum(nearest, np.square(drive - drive[:, chosen[count], None]).sum(0), out=nearest)
        nearest[chosen[count]] = -1
    return np.sort(chosen)


def best_predictors(sums: Floats, systems: Floats) -> Ints:
    return (_per_frame(sums) @ error_forms(systems).T).argmin(1)
