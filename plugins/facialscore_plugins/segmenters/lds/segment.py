"""Cuts a part at its velocity's zero crossings, and clusters the pieces into modes."""

from functools import partial

import numpy as np

from facialscore import Floats, Ints, Part, Segmentation

from . import Options
from .clustering import agglomerate, best_predictors, representatives
from .systems import Identify, counts, gershgorin, moments, monotonic, process_noise

_TIME_CONSTANT = 1.5  # seconds: how fast a mode settles, unless its frames say otherwise
_RIDGE = 10


def segment(part: Part, options: Options) -> Segmentation:
    starts = _first_cut(part, options)
    sums = moments(part.signal, part.known, starts)
    seen = counts(sums) > 0
    if not seen.any():
        return Segmentation([0], [0])
    starts, sums = np.append(0, starts[seen][1:]), sums[seen]
    identify = _identifier(part, options)
    sample = representatives(sums, 1 - _settling(part), max(options.sample, options.modes or 0))
    tree = agglomerate(sums[sample], identify)
    if options.modes:
        leaves = tree.cut(tree.last(options.modes))
    else:
        least = (_settling(part) * part.smallest) ** 2
        leaves = tree.cut(tree.natural(identify, least, part.noise))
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
    # Jitter alone draws F down by (noise / delta)^2: keep that small beside the settling.
    delta = part.noise * np.sqrt(_RIDGE / _settling(part))
    return partial(monotonic, pull=1 - _settling(part), delta=delta)


def _settling(part: Part) -> float:
    """The share of its way that a mode covers in a frame."""
    return -np.expm1(-1 / (part.fps * _TIME_CONSTANT))


def _pooled(sums: Floats, modes: Ints) -> Floats:
    return np.tensordot(modes == np.arange(modes.max() + 1)[:, None], sums, 1)
