"""Cuts a part at its velocity's zero crossings, and clusters the pieces into modes."""

from functools import partial

import numpy as np

from facialscore import Floats, Ints, Part, Segmentation

from . import Options
from .clustering import Tree, agglomerate, best_predictors, representatives
from .systems import Identify, counts, gershgorin, moments, monotonic, process_noise

_TIME_CONSTANT = 1.0  # seconds: how fast a mode settles, unless its frames say otherwise
_RIDGE = 1.0
_EXPLAINED = 0.9
_MOST_MODES = 12


def segment(part: Part, options: Options) -> Segmentation:
    starts = _first_cut(part, options)
    sums = moments(part.signal, part.known, starts)
    seen = counts(sums) > 0
    if not seen.any():
        return Segmentation([0], [0])
    starts, sums = np.append(0, starts[seen][1:]), sums[seen]
    identify = _identifier(part, options)
    sample = representatives(sums, identify, max(options.sample, options.modes or 0))
    tree = agglomerate(sums[sample], identify)
    leaves = tree.cut(options.modes or _natural_count(tree))
    modes = best_predictors(sums, identify(_pooled(sums[sample], leaves)))
    modes[sample] = leaves
    rank = np.argsort(np.argsort(-np.bincount(modes, counts(sums)), kind="stable"))
    pooled = _pooled(sums, rank[modes])
    systems, (mean, directions) = identify(pooled), part.components
    parameters = {
        "F": systems[..., :-1],
        "f": systems[..., -1],
        "Q": process_noise(systems, pooled),
        "mean": mean,
        "directions": directions,
    }
    return Segmentation(starts, rank[modes], parameters, tree.merges, rank[leaves])


def _first_cut(part: Part, options: Options) -> Ints:
    cuts = part.velocity_crossings
    if options.first_cut == "literal":
        velocity = np.diff(part.signal, axis=0)
        cuts = 1 + np.flatnonzero((velocity[1:] * velocity[:-1]).sum(1) <= 0)
    return np.append(0, cuts[cuts < len(part.times) - 1])


def _identifier(part: Part, options: Options) -> Identify:
    if options.fit == "gershgorin":
        return gershgorin
    pull = np.exp(-1 / (part.fps * _TIME_CONSTANT))
    # Jitter alone draws F down by noise^2 / delta^2: keep that small beside 1 - pull.
    return partial(monotonic, pull=pull, delta=_RIDGE * part.noise * np.sqrt(10 / (1 - pull)))


def _natural_count(tree: Tree) -> int:
    """The fewest modes that win most of the prediction that any number of them can."""
    errors = tree.errors[::-1][:_MOST_MODES]
    enough = errors <= errors[0] - _EXPLAINED * (errors[0] - errors.min())
    return int(enough.argmax()) + 1


def _pooled(sums: Floats, modes: Ints) -> Floats:
    return np.tensordot(modes == np.arange(modes.max() + 1)[:, None], sums, 1)
