"""Learns clusters from samples of poses, and finds the cluster of any other pose."""

import numpy as np
from attrs import evolve

from facialscore import Floats, Ints, Part

from ..sharing import Arrays, check_alike
from . import Options
from .affinity import Affinity, squared_distances
from .clustering import embedding, k_means, on_sphere, representatives
from .poses import Poses

_POOL = 4000  # frames, evenly spread, from which a sample is drawn
_RESTING = 16  # poses of each recording that show its rest
_DISTINCT = 0.5  # an eigenvalue above this stands for a cluster
_MOST_MODES = 12
_WIDER = 1.2
_LEAST_SPREAD = 2.0  # sigmas


def summary(part: Part, poses: Poses, most: int) -> Arrays:
    """Up to `most` of a recording's poses, with the number of frames that each stands for."""
    known, resting = np.flatnonzero(part.known), np.flatnonzero(poses.resting)
    pool = known[:: -(-len(known) // max(_POOL, most))]
    pool = np.union1d(pool, np.intersect1d(part.velocity_crossings, known))  # brief poses too
    weights = np.diff(known.searchsorted(pool), append=len(known)).astype(float)
    anchors = np.empty((0, 2)) if part.anchors is None else part.anchors
    scaled = Affinity(part.neutral, anchors, poses.sigmas).scaled(poses.rows[pool])
    chosen, weights = representatives(scaled, weights, most)
    return {
        "poses": poses.rows[pool[chosen]],
        "weights": weights,
        "resting": poses.rows[resting[:: len(resting) // _RESTING + 1]],
        "neutral": part.neutral,
        "anchors": anchors,
        "sigmas": poses.sigmas,
    }


def learn(summaries: list[Arrays], options: Options) -> Arrays:
    """Mode 0 is centred on the resting frames; the others follow by their distance from neutral."""
    check_alike(len(each["neutral"]) for each in summaries)
    width = min(each["poses"].shape[1] for each in summaries)  # appearance only if all have it
    poses, resting = (
        np.vstack([each[name][:, :width] for each in summaries], dtype=float)
        for name in ("poses", "resting")
    )
    neutral = np.mean([each["neutral"] for each in summaries], axis=0, dtype=float)
    given = np.array([options.shape_sigma or 0, options.appearance_sigma or 0])
    sigmas = np.where(given, given, np.median([each["sigmas"] for each in summaries], axis=0))
    affinity = Affinity(neutral, summaries[0]["anchors"], sigmas, options.transform)
    weights = np.concatenate([each["weights"] for each in summaries])
    chosen, weights = representatives(affinity.scaled(poses), weights, options.sample)
    poses = poses[chosen]

    affinity, basis, count = _spectrum(poses, weights, affinity, options)
    places = on_sphere(affinity.between(poses, poses) @ basis)
    rest = on_sphere(affinity.between(resting, poses) @ basis).mean(0)
    centres = k_means(places, weights, rest, count, options.restarts, options.seed)
    members = (squared_distances(centres, places).argmin(0) == np.c_[:count]) * weights
    means = members @ poses / members.sum(1, keepdims=True).clip(1)
    others = 1 + np.flatnonzero(members[1:].any(1))
    order = np.append(0, others[np.square(affinity.scaled(means[others])).sum(1).argsort()])
    return {
        "neutral": neutral,
        "anchors": affinity.anchors,
        "sigmas": affinity.sigmas,
        "poses": poses,
        "basis": basis,
        "centres": centres[order],
        "means": means[order],
    }


def _spectrum(
    poses: Floats, weights: Floats, affinity: Affinity, options: Options
) -> tuple[Affinity, Floats, int]:
    """The affinity to use, its embedding, and the number of clusters.

    While there are more clusters than modes, automatic sigmas widen. They stop at half the
    poses' usual distance from their mean, lest a few wild ones blur all the rest.
    """
    most = options.modes or _MOST_MODES
    given = np.array([options.shape_sigma, options.appearance_sigma], bool)
    centred = poses - np.average(poses, axis=0, weights=weights)
    while True:
        values, basis = embedding(affinity.between(poses, poses), weights, 4 * most)
        distinct = int((values > _DISTINCT).sum())
        free = evolve(affinity, sigmas=np.where(given, np.inf, affinity.sigmas))
        spread = np.average(np.linalg.norm(free.scaled(centred), axis=1), weights=weights)
        if distinct <= most or spread < _LEAST_SPREAD:
            count = min(options.modes or distinct, most, len(values))
            return affinity, basis[:, : max(count, distinct)], count
        affinity = evolve(affinity, sigmas=affinity.sigmas * np.where(given, 1, _WIDER))


def nearest(rows: Floats, model: Arrays, options: Options) -> tuple[Ints, Floats]:
    """Each pose's cluster, and its margin: 0 at the border with the next, 1 at the centre."""
    centres = model["centres"]
    if len(centres) == 1 or not len(rows):
        return np.zeros(len(rows), int), np.ones(len(rows))
    affinity = Affinity(model["neutral"], model["anchors"], model["sigmas"], options.transform)
    places = [block @ model["basis"] for block in affinity.blocks(rows, model["poses"])]
    distances = squared_distances(on_sphere(np.vstack(places)), centres)
    pairs = distances.argsort(1)[:, :2]
    best, second = np.take_along_axis(distances, pairs, 1).T
    return pairs[:, 0], (second - best) / squared_distances(centres, centres)[*pairs.T]
