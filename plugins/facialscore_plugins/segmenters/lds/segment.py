"""Cuts a part at its velocity's zero crossings, and clusters the pieces into modes."""

from functools import partial
from typing import NamedTuple

import numpy as np

from facialscore import Floats, Ints, Part, Segmentation

from . import Options
from .clustering import Tree, agglomerate, best_predictors, representatives
from .systems import Identify, counts, gershgorin, moments, monotonic, process_noise

_TIME_CONSTANT = 1.5  # seconds: how fast a mode settles, unless its frames say otherwise
_RIDGE = 10


class Scale(NamedTuple):
    """A part's frame rate, its jitter, and its least excursion."""

    fps: float
    noise: float
    smallest: float

    @property
    def settling(self) -> float:
        """The share of its way that a mode covers in a frame."""
        return float(-np.expm1(-1 / (self.fps * _TIME_CONSTANT)))

    def identifier(self, options: Options) -> Identify:
        if options.fit == "gershgorin":
            return gershgorin
        # Jitter alone draws F down by (noise / delta)^2: keep that small beside the settling.
        delta = self.noise * np.sqrt(_RIDGE / self.settling)
        return partial(monotonic, pull=1 - self.settling, delta=delta)


def segment(part: Part, options: Options) -> Segmentation:
    starts, sums = pieces(part, part.signal, options)
    if not len(sums):
        return Segmentation([0], [0])
    scale = Scale(part.fps, part.noise, part.smallest)
    mean, directions = part.components
    modes, tree, leaves = cluster(sums, (part.neutral - mean) @ directions, scale, options)
    models = describe(pooled(sums, modes), scale.identifier(options))
    models |= {"mean": mean, "directions": directions}
    return Segmentation(starts, modes, models, tree.merges, leaves)


def pieces(part: Part, signal: Floats, options: Options) -> tuple[Ints, Floats]:
    """The first frame and the moments of each piece in which the part is seen."""
    cuts = part.velocity_crossings
    if options.first_cut == "literal":
        velocity = np.diff(part.signal, axis=0)
        cuts = 1 + np.flatnonzero((velocity[1:] * velocity[:-1]).sum(1) <= 0)
    starts = np.append(0, cuts[cuts < len(part.times) - 1])
    sums = moments(signal, part.known, starts)
    seen = counts(sums) > 0
    return np.append(0, starts[seen][1:]), sums[seen]


def cluster(sums: Floats, rest: Floats, scale: Scale, options: Options) -> tuple[Ints, Tree, Ints]:
    """Each piece's mode, the commonest first; the dendrogram; and the mode of each leaf."""
    identify = scale.identifier(options)
    sample = representatives(sums, 1 - scale.settling, max(options.sample, options.modes or 0))
    tree = agglomerate(sums[sample], identify)
    if options.modes:
        leaves = tree.cut(tree.last(options.modes))
    else:
        least = (2 * scale.settling * scale.smallest) ** 2
        leaves = tree.cut(tree.natural(identify, rest, least, scale.noise))
    modes = best_predictors(sums, identify(pooled(sums[sample], leaves)))
    modes[sample] = leaves
    rank = np.argsort(np.argsort(-np.bincount(modes, counts(sums)), kind="stable"))
    return rank[modes], tree, rank[leaves]


def pooled(sums: Floats, modes: Ints) -> Floats:
    return np.tensordot(modes == np.arange(modes.max() + 1)[:, None], sums, 1)


def describe(sums: Floats, identify: Identify) -> dict[str, Floats]:
    """Equation 2's parameters, from each mode's moments."""
    systems = identify(sums)
    return {"F": systems[..., :-1], "f": systems[..., -1], "Q": process_noise(systems, sums)}
