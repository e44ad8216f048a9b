"""What the head's pose still does to a part after the camera is removed.

A person's depth is not the template's, and trackers have biases of their own. Both are measured
in the recording itself, on changes over a short time: those need no neutral, and an expression
spoils only the few in which it moves.
"""

import numpy as np

from ..arrays import Floats
from .timeline import Timeline

_LAG = 0.4  # seconds
_PAIRS = 4000
_CHUNK = 4096  # frames
_DEPTH_ERROR = 0.03  # face units: the usual error of a point's depth
_WORST_DEPTH_ERROR = 0.08


def remove_pose_effect(points: Floats, view: Floats, timeline: Timeline) -> Floats:
    """Robust ridge regression of the points, (2, points, frames), on the view and its square.

    The prior keeps a short clip from blaming a brow raise on the head that rose with it. `points`
    may be changed in place.
    """
    first, second = timeline.pairs(_LAG, _PAIRS)
    if len(first) < 8:
        return points
    view = view - np.median(view[:, first], axis=1, keepdims=True)
    causes, flat = np.concatenate([view, view**2]), points.reshape(-1, points.shape[-1])
    x, y = causes[:, second] - causes[:, first], flat[:, second] - flat[:, first]
    overlap = max(1, timeline.frames(_LAG) * len(first) / timeline.known.sum())
    left = np.square(y).mean(0)
    ridge = (overlap * np.median(left) / _DEPTH_ERROR**2 + 1e-9) * np.eye(len(x))
    for _ in range(3):
        weighted = x / (1 + (left / (3 * np.median(left) + 1e-12)) ** 2)
        effect = np.linalg.solve(weighted @ x.T + ridge, weighted @ y.T).T
        effect = effect.clip(-_WORST_DEPTH_ERROR, _WORST_DEPTH_ERROR).astype(points.dtype)
        left = np.square(y - effect @ x).mean(0)
    for start in range(0, flat.shape[1], _CHUNK):
        flat[:, start : start + _CHUNK] -= effect @ causes[:, start : start + _CHUNK]
    return flat.reshape(points.shape)


def leak_rate(curve: Floats, head: Floats, timeline: Timeline) -> float:
    """How much more the curve changes, per degree, while the head turns fast than otherwise."""
    first, second = timeline.pairs(_LAG / 2, _PAIRS)
    if len(first) < 8:
        return np.inf
    turn = np.linalg.norm(head[:, second] - head[:, first], axis=0)
    order = turn.argsort()
    change, third = abs(curve[second] - curve[first])[order], len(order) // 3
    slow, fast = np.median(change[:third]), np.median(change[-third:])
    return float(np.sqrt(max(fast**2 - slow**2, 0)) / (np.median(turn[order][-third:]) + 1e-6))
