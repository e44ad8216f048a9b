"""One set of systems for a whole study.

The shared state is z = (vectors - neutral) @ directions, so that it means the same for everyone.
Moments are linear, so they move to those directions, and to another frame rate, without the frames.
"""

import numpy as np

from facialscore import Floats, Part, Segmentation

from ..sharing import Arrays, check_alike
from . import Options
from .clustering import best_predictors, representatives
from .segment import Scale, cluster, describe, pieces, pooled

_KEPT = 48  # pieces of each recording
_ROUNDS = 10


def summarise(part: Part, options: Options) -> Arrays:
    scale, (mean, directions) = Scale(part.fps, part.noise, part.smallest), part.components
    sums = pieces(part, part.signal, options)[1]
    return {
        "moments": sums[representatives(sums, 1 - scale.settling, _KEPT)],
        "lift": np.column_stack([directions, mean - part.neutral]),  # (z, 1) to vectors - neutral
        "scale": np.array(scale),
    }


def learn(summaries: list[Arrays], options: Options) -> Arrays:
    check_alike(len(each["lift"]) for each in summaries)
    scale = Scale(*np.median([each["scale"] for each in summaries], axis=0))
    d = summaries[0]["lift"].shape[1] - 1
    spread = sum(
        each["lift"] @ each["moments"].sum(0)[: d + 1, : d + 1] @ each["lift"].T
        for each in summaries
    )
    directions = np.linalg.eigh(spread)[1][:, ::-1][:, :d]
    directions *= np.sign(directions[abs(directions).argmax(0), range(d)])
    sums = np.concatenate(
        [
            _carried(each["moments"], directions.T @ each["lift"], each["scale"][0] / scale.fps)
            for each in summaries
        ]
    )
    if not len(sums):  # never seen in two frames running: one mode, at rest
        sums = np.diag(np.eye(2 * d + 1)[d])[None]
    modes, tree, leaves = cluster(sums, np.zeros(d), scale, options)
    for _ in range(_ROUNDS):  # the sample that was clustered is a small part of a study
        better = best_predictors(sums, scale.identifier(options)(pooled(sums, modes)))
        if len(np.unique(better)) <= modes.max():
            break
        modes = better
    return {
        "moments": pooled(sums, modes),
        "directions": directions,
        "scale": np.array(scale),
        "dendrogram": tree.merges,
        "leaves": leaves,
    }


def apply(part: Part, model: Arrays, options: Options) -> Segmentation:
    directions, learnt = model["directions"], Scale(*model["scale"])
    check_alike([len(directions), len(part.neutral)])
    d = directions.shape[1]
    own = _carried(model["moments"], np.eye(d, d + 1), learnt.fps / part.fps)
    identify = learnt._replace(fps=part.fps).identifier(options)
    starts, sums = pieces(part, (part.vectors - part.neutral) @ directions, options)
    modes = best_predictors(sums, identify(own)) if len(sums) else np.zeros(1, int)
    models = describe(own, identify) | {"mean": part.neutral, "directions": directions}
    return Segmentation(starts, modes, models, model["dendrogram"], model["leaves"], len(own))


def _carried(sums: Floats, affine: Floats, stride: float) -> Floats:
    """The moments of the state `affine @ (z, 1)`, in steps `stride` times as long."""
    d = len(affine)
    before = np.hstack([affine, np.zeros((d, d))])
    after = np.hstack([np.zeros((d, d)), affine[:, d:], affine[:, :d]])
    change = np.vstack([before, np.eye(2 * d + 1)[d], before + stride * (after - before)])
    return change @ sums @ change.T / stride
