"""Tells still frames from moving ones: the two-state hidden Markov model of section 4.1."""

from itertools import accumulate

import numpy as np

from facialscore import Bools, Floats

_STEEPNESS = 4.0  # beta, for errors in units of the threshold
_CHANGE = 2.5  # the threshold, in units of the errors' lower quartile
_SWITCH = 2.0  # minus the log odds of changing state


def viterbi(evidence: Floats, switch: float) -> Bools:
    """The likeliest path of two states, from each frame's log odds for the true one.

    Only the difference between the states' best paths matters. Where it exceeds the cost of a
    switch, both paths pass through the better state; elsewhere a frame follows the next.
    """
    ahead = np.fromiter(
        accumulate(evidence.tolist(), lambda lead, new: new + max(-switch, min(switch, lead))),
        float,
    )
    settled = np.append(np.flatnonzero(abs(ahead[:-1]) > switch), len(ahead) - 1)
    return (ahead[settled] > 0).repeat(np.diff(settled, prepend=-1))


def still_frames(poses: Floats, known: Bools) -> Bools:
    """P(change) is a logistic function of the error between one frame and the next."""
    errors = np.linalg.norm(np.diff(poses, axis=0, prepend=poses[1:2]), axis=1)
    threshold = _CHANGE * np.quantile(errors[known], 0.25) + 1e-6 * errors.max() + 1e-300
    return known & viterbi(_STEEPNESS * (1 - errors / threshold), _SWITCH)
