"""Learns clusters from a sample of poses, and gives each frame to one.

A single recording is a study of one, so `segment` is the learner's three steps.
"""

import numpy as np

from facialscore import Floats, Ints, Part, Segmentation

from ..sharing import Arrays, check_alike
from . import Options
from .affinity import Affinity, squared_distances
from .clustering import embedding, k_means, on_sphere, representatives
from .poses import Poses, poses_of

_POOL = 4000  # frames, evenly spread, from which the sample is drawn
_KEPT = 64  # poses of each recording in a study
_PAIRS = 100_000  # compared at a time
_SURE = 0.5  # of the way from a border to a cluster's centre


def segment(part: Part, options: Options) -> Segmentation:
    poses = poses_of(part, options.appearance)
    return _cut(
        part, poses, learn([_summary(part, poses, options.sample, options)], options), options
    )


def summarise(part: Part, options: Options) -> Arrays:
    return _summary(part, poses_of(part, options.appearance), _KEPT, options)


def apply(part: Part, model: Arrays, options: Options) -> Segmentation:
    check_alike([len(model["neutral"]), len(part.neutral)])
    return _cut(part, poses_of(part, options.appearance), model, options)


def _summary(part: Part, poses: Poses, most: int, options: Options) -> Arrays:
    known = np.flatnonzero(part.known)
    pool = known[:: -(-len(known) // max(_POOL, most))]
    if len(pool) < len(known):  # a brief pose lies where a movement ends
        pool = np.union1d(pool, np.intersect1d(part.velocity_crossings, known))
    weights = np.diff(known.searchsorted(pool), append=len(known)).astype(float)
    anchors = np.empty((0, 2)) if part.anchors is None else part.anchors
    affinity = Affinity(part.neutral, anchors, poses.sigmas, options.transform)
    chosen, weights = representatives(affinity.scaled(poses.rows[pool]), weights, most)
    resting = np.flatnonzero(poses.resting)
    return {
        "poses": poses.rows[pool[chosen]],
        "weights": weights,
        "resting": poses.rows[resting[:: len(resting) // 16 + 1]],
        "neutral": part.neutral,
        "anchors": anchors,
        "sigmas": poses.sigmas,
    }


def learn(summaries: list[Arrays], options: Options) -> Arrays:
    check_alike(len(each["neutral"]) for each in summaries)
    width = min(each["poses"].shape[1] for each in summaries)  # appearance only if all have it
    poses, resting = (
        np.vstack([each[name][:, :width] for each in summaries], dtype=float)
        for name in ("poses", "resting")
    )
    sigmas = np.median([each["sigmas"] for each in summaries], axis=0)
    model = {
        "neutral": np.mean([each["neutral"] for each in summaries], axis=0, dtype=float),
        "anchors": summaries[0]["anchors"],
        "sigmas": np.array(
            [options.shape_sigma or sigmas[0], options.appearance_sigma or sigmas[1]]
        ),
    }
    affinity = _affinity(model, options)
    weights = np.concatenate([each["weights"] for each in summaries])
    chosen, weights = representatives(affinity.scaled(poses), weights, options.sample)
    poses = poses[chosen]
    affinities = np.exp(-affinity.exponents(poses, poses).clip(0))
    basis = embedding(affinities, weights, options.modes)
    places = on_sphere(affinities @ basis)
    centres = k_means(places, weights, basis.shape[1], options.restarts, options.seed)
    model |= {"poses": poses, "basis": basis, "centres": centres}

    members = (squared_distances(centres, places).argmin(0) == np.c_[: len(centres)]) * weights
    means = members @ poses / members.sum(1, keepdims=True)
    away = np.linalg.norm(affinity.scaled(means), axis=1)
    away[np.bincount(_nearest(resting, model, options)[0]).argmax()] = -1
    order = away.argsort()
    return model | {"centres": centres[order], "means": means[order]}


def _affinity(model: Arrays, options: Options) -> Affinity:
    return Affinity(model["neutral"], model["anchors"], model["sigmas"], options.transform)


def _nearest(rows: Floats, model: Arrays, options: Options) -> tuple[Ints, Floats]:
    """Each pose's cluster, and how far it lies from the border with the next nearest."""
    affinity, poses, centres = _affinity(model, options), model["poses"], model["centres"]
    modes, margins = np.zeros(len(rows), int), np.ones(len(rows))
    if len(centres) == 1:
        return modes, margins
    apart, step = squared_distances(centres, centres), max(_PAIRS // len(poses), 100)
    for first in range(0, len(rows), step):
        block = slice(first, first + step)
        exponents = affinity.exponents(rows[block].astype(float), poses)
        # Only the direction matters, so a pose far from all others still has one.
        affinities = np.exp(exponents.min(1, keepdims=True) - exponents)
        distances = squared_distances(on_sphere(affinities @ model["basis"]), centres)
        best, second = distances.argsort(1)[:, :2].T
        lead = np.diff(np.sort(distances, axis=1)[:, :2])[:, 0]
        modes[block], margins[block] = best, lead / apart[best, second]
    return modes, margins


def _cut(part: Part, poses: Poses, model: Arrays, options: Options) -> Segmentation:
    modes, margins = _nearest(poses.rows, model, options)
    starts = np.flatnonzero(np.diff(modes, prepend=-1))
    # A run that only hovers at a border stays with the one before it.
    sure = np.maximum.reduceat(margins, starts) > _SURE
    sure[0] = True
    modes = modes[starts[sure]].repeat(np.diff(starts[sure], append=len(modes)))
    prototypes = part.neutral + model["means"][:, : len(part.neutral)]
    return Segmentation.from_frames(
        modes, parameters={"prototypes": prototypes, "sigmas": model["sigmas"]}
    )
