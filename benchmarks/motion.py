"""Movement curves and kinds of recording that simulate.py does not make by itself."""

import numpy as np
from scipy.spatial.transform import Rotation

import facialscore

from .simulate import FACE, deformation, minimum_jerk, tracker_noise

CURVES = {
    "minimum jerk": minimum_jerk,
    "cosine": lambda u: (1 - np.cos(np.pi * u)) / 2,
    "ramp": lambda u: u,
    "skewed early": lambda u: minimum_jerk(u**0.6),
    "skewed late": lambda u: minimum_jerk(u**1.7),
    "exponential": lambda u: np.expm1(-4 * u) / np.expm1(-4),
    "accelerating": lambda u: u**2,
    "logistic": lambda u: (1 + np.tanh(6 * u - 3) / np.tanh(3)) / 2,
}


def step(times, begin, length):
    """A smooth rise from 0 to 1. It has covered 5% after 0.189 of its length."""
    return minimum_jerk(np.clip((times - begin) / length, 0, 1))


def pulse(times, begin, end, rise=0.4, fall=0.4):
    return step(times, begin, rise) - step(times, end - fall, fall)


def syllables(times, seed=0):
    """A mouth that opens about four times a second, by varying amounts."""
    rng, knots = np.random.default_rng(seed), np.arange(times[0], times[-1] + 1, 0.25)
    hertz, size = (np.interp(times, knots, rng.uniform(*r, len(knots))) for r in [(3, 5), (0.3, 1)])
    return size * np.sin(np.pi * np.cumsum(hertz * np.gradient(times))) ** 2


def moved(kind, *parts):
    return sum(deformation(kind, part) for part in parts)


SMILE, OPEN = moved("posed", "mouth"), moved("mouth_open", "mouth")
SQUINT, BLINK = (moved(kind, "left_eye", "right_eye") for kind in ("posed", "blink"))
BROWS = {side: moved("brow_raise", f"{side}_brow") for side in ("left", "right")}


def landmarks(times, *actions, yaw=0, pitch=0, roll=0, jitter=0.001, seed=0):
    """Pixels of a simulated face. An action is a deformation and its strength at each time.

    The angles are the score's: degrees to the subject's left, upward, and to the left shoulder.
    """
    shapes = FACE + sum(
        (np.multiply.outer(strength, shape) for shape, strength in actions),
        np.zeros((len(times), 1, 1)),
    )
    angles = np.stack(np.broadcast_arrays(-yaw, -pitch, roll, times)[:3], axis=1)
    turned = shapes @ Rotation.from_euler("YXZ", angles, degrees=True).as_matrix().mT
    noise = tracker_noise(len(times), jitter, np.random.default_rng(seed))
    return (150 * (turned[..., :2] + noise) + 400).astype(np.float32)


def track(times, points, valid=None):
    valid = np.ones(len(times), bool) if valid is None else valid
    layout = facialscore.Layout.for_size(points.shape[1])
    return facialscore.Track(times=times, valid=valid, points=points, layout=layout)
