"""Cuts a part into runs of clusters. A single recording is a study of one."""

import numpy as np

from facialscore import FacialScoreError, Ints, Part, Segmentation

from ..sharing import Arrays, check_alike
from . import Options
from .model import learn, nearest, summary
from .poses import Poses, poses_of

_KEPT = 64  # poses of each recording in a study
_STRIDE = 0.2  # seconds
_SURE = 0.5  # of the way from a border to a cluster's centre


def segment(part: Part, options: Options) -> Segmentation:
    poses = poses_of(part, options.appearance)
    model = learn([summary(part, poses, options.sample)], options)
    return _cut(part, poses, model, options)


def summarise(part: Part, options: Options) -> Arrays:
    return summary(part, poses_of(part, options.appearance), _KEPT)


def apply(part: Part, model: Arrays, options: Options) -> Segmentation:
    check_alike([len(model["neutral"]), len(part.neutral)])
    poses = poses_of(part, appearance=model["poses"].shape[1] > len(part.neutral))
    if poses.rows.shape[1] != model["poses"].shape[1]:
        raise FacialScoreError(
            "The model's modes depend on appearance, and this input has no pictures. "
            "Score the video itself, or fit again with --set appearance=false."
        )
    return _cut(part, poses, model, options)


def _cut(part: Part, poses: Poses, model: Arrays, options: Options) -> Segmentation:
    modes = _frame_modes(part, poses, model, options)
    starts = np.flatnonzero(np.diff(modes, prepend=-1))
    # The core times only the movements that are cut, so one inside a cluster splits its run.
    for channel in part.channels:
        first, last = channel.strokes
        uncut = starts.searchsorted(first, "right") == starts.searchsorted(last, "right")
        starts = np.union1d(starts, (first + last + 1)[uncut] // 2)
    sigmas = model["sigmas"][: 1 + (poses.rows.shape[1] > len(part.neutral))]
    prototypes = part.neutral + model["means"][:, : len(part.neutral)]
    parameters = {"prototypes": prototypes, "sigmas": sigmas}
    return Segmentation(starts, modes[starts], parameters, count=len(prototypes))


def _frame_modes(part: Part, poses: Poses, model: Arrays, options: Options) -> Ints:
    """On long input, the frames between two turning points of one cluster are not all compared."""
    size = len(part.times)
    stride = 1 if size <= options.sample else part.timeline.frames(_STRIDE)
    asked = np.union1d(np.r_[:size:stride, size - 1], part.velocity_crossings)
    modes, margins = nearest(poses.rows[asked], model, options)
    lengths = np.diff(asked, append=size)
    changing = (np.diff(modes, append=modes[-1]) != 0).repeat(lengths)
    modes, margins = modes.repeat(lengths), margins.repeat(lengths)
    modes[changing], margins[changing] = nearest(poses.rows[changing], model, options)
    # A run that only hovers at a border stays with the one before it.
    starts = np.flatnonzero(np.diff(modes, prepend=-1))
    sure = np.union1d(0, starts[np.maximum.reduceat(margins, starts) > _SURE])
    return modes[sure].repeat(np.diff(sure, append=size))
