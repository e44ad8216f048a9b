"""Trackers drag the eye corners and brows along with a blink. This takes that out of a curve.

A pulse is what a morphological opening removes: a bump narrower than a blink is long. A curve
loses its own pulses only while the upper lids have one, and no more than theirs could explain.
"""

import numpy as np

from ..arrays import Floats
from .pose import Face
from .timeline import Timeline

_LONGEST = 0.55  # seconds
_LID_JITTER = 0.008  # face units
_GAIN = 2.5
_MOST = 0.08  # face units


def possible_drag(face: Face, timeline: Timeline) -> Floats:
    """How far a blink may be displacing other curves at each frame."""
    roles = face.layout.roles
    lids = [point for name in roles if name.endswith("upper_lid") for point in roles[name]]
    if not lids:
        return np.zeros(len(timeline.times), np.float32)
    drop = np.nan_to_num(_pulses(timeline.fill(face.of(lids)[1].mean(0)), timeline))
    return (_GAIN * (drop - _LID_JITTER)).clip(0, _MOST)


def without_drag(curve: Floats, drag: Floats, timeline: Timeline) -> Floats:
    up, down = _pulses(curve, timeline), _pulses(-curve, timeline)
    return curve - (up - down).clip(-drag, drag)


def _pulses(values: Floats, timeline: Timeline) -> Floats:
    length = timeline.frames(_LONGEST)
    usual = np.median(values[:: len(values) // 1000 + 1])
    padded = np.pad(values, length - 1, constant_values=usual)
    return values + _running_min(-_running_min(padded, length), length)


def _running_min(values: Floats, length: int) -> Floats:
    """The minimum of each `length` consecutive values, by doubling."""
    reached = 1
    while reached < length:
        step = min(reached, length - reached)
        values, reached = np.minimum(values[:-step], values[step:]), reached + step
    return values
