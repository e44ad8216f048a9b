"""Simulated faces: drawings of known points, as images and as videos."""

import cv2
import numpy as np

from facialscore import Layout
from facialscore.views.face import portrait
from facialscore_plugins.trackers.aam.annotations import write_example
from facialscore_plugins.trackers.aam.shapes import as_points, as_shape

LAYOUT = Layout.for_size(68)
NEUTRAL = as_shape(np.array(list(LAYOUT.shape.values())))
UNIT, SIDE = 64, 256  # pixels between the eyes' outer corners, and across the picture
MIDDLE = 128 + 128j


def face(smile=0.0, left=0.0, right=0.0, at=MIDDLE, turn=1):
    """`left` and `right` close an eye. `turn` scales and rotates."""
    shape = NEUTRAL.copy()
    shape[48:] += smile * shape[48:].real * (0.3 - 1j * shape[48:].real)
    for lid, closed in (([43, 44], left), ([37, 38], right)):
        shape[lid] += 0.075j * closed
    return at + UNIT * turn * shape


def draw(*shapes):
    images = [portrait(as_points(shape), LAYOUT, SIDE, UNIT) for shape in shapes]
    return cv2.GaussianBlur(np.minimum.reduce(images), (0, 0), 0.7)


def clutter(seed=0):
    blots = np.random.default_rng(seed).integers(0, 256, (20, 20, 3), np.uint8)
    return cv2.resize(blots, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def write_examples(folder, count=12, points=slice(None)):
    """The two eyes always close together."""
    rng = np.random.default_rng(0)
    for number in range(count):
        shift, turn = rng.normal(0, [[8], [0.05]], (2, 2)).view(complex)[:, 0]
        closed = number % 3 / 2
        shape = face(rng.uniform(), closed, closed, MIDDLE + shift, 1 + turn)
        write_example(folder / f"{number:02}", draw(shape), shape[points])
    return folder


def errors(track, shapes):
    """Each frame's mean distance from the truth, in pixels."""
    return abs(as_shape(track.points[:]) - shapes).mean(1)
