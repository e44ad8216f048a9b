"""The attention mesh (Grishchenko et al., 2020): 478 points from a crop around a face.

A trunk gives a coarse mesh and a feature map. The lips and each eye are cut from that map, and
three heads place their points again, more exactly.
"""

import json
import math
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from facialscore import Floats

from .network import Network
from .square import Picture, Square
from .weights import MESH, derived

POINTS = 478
MARGIN = 1.5  # a crop is this much larger than its face
_COARSE = 468
_PIXELS = 192
_STRIDE = 4  # crop pixels to a cell of the feature map
_PATCH = 16  # cells a side
_EYELIDS = 16  # an eye's first points
_RIGHT_CORNER, _LEFT_CORNER = 33, 263


class Fit(NamedTuple):
    """(478, 3) points in pixels, the crop in which to look next, and the log-odds of a face."""

    points: Floats
    crop: Square
    sureness: float


class AttentionMesh:
    """Any thread may call it."""

    def __init__(self, weights: Mapping[str, bytes]) -> None:
        trunk, heads, regions = (
            derived(f"{piece}-2.cut", partial(_cut, piece, weights[MESH]))
            for piece in ("trunk", "heads", "regions")
        )
        self._trunk, self._heads = Network(trunk), Network(heads)
        self._regions = [_Region(options) for options in json.loads(regions)]
        lips, right, left = (region.points for region in self._regions)
        self._refined = np.concatenate([lips, right, left, np.arange(_COARSE, POINTS)])
        self._eyelids = np.array([right[:_EYELIDS], left[:_EYELIDS]]).repeat(5, axis=0)

    def fit(self, picture: Picture, crop: Square) -> Fit | None:
        """The face in a crop, or None if there is none."""
        place = crop.place(_PIXELS)
        image = picture.crop(place, (_PIXELS, _PIXELS))
        coarse, face_logit, features = self._trunk(image, scale=1 / 255)
        if not face_logit.item() > 0:
            return None
        mesh = np.empty((POINTS, 3), np.float32)
        mesh[:_COARSE] = coarse.reshape(_COARSE, 3)
        mesh[_COARSE:, 2] = mesh[self._eyelids, 2].sum(axis=1) / _EYELIDS
        flat = mesh[:, :2].view(np.complex64)[:, 0]  # x + iy, in place

        lips, right, left = patches = [region.locate(flat) for region in self._regions]
        refined = self._heads(*(patch.sample(features) for patch in patches))
        owners = (lips, right, left, right, left)
        flat[self._refined] = np.concatenate(list(map(_Patch.to_crop, owners, refined)))

        flat *= complex(place[0, 0], place[1, 0])
        flat += complex(place[0, 2], place[1, 2])
        mesh[:, 2] *= crop.side / _PIXELS
        centre, width, height = _bounds(flat)
        eyes = complex(flat[_LEFT_CORNER] - flat[_RIGHT_CORNER])
        side, angle = MARGIN * max(width, height), math.atan2(eyes.imag, eyes.real)
        return Fit(mesh, Square(centre.real, centre.imag, side, angle), face_logit.item())


def _cut(piece: str, model: bytes) -> bytes:
    from . import cutting  # slow to import, and needed only once

    return getattr(cutting, piece)(model)


def _bounds(points: Any) -> tuple[complex, float, float]:
    """The centre, width and height of complex points."""
    x, y = points.real, points.imag
    left, right, top, bottom = x[x.argmin()], x[x.argmax()], y[y.argmin()], y[y.argmax()]
    return complex(left + right, top + bottom) / 2, float(right - left), float(bottom - top)


class _Patch(NamedTuple):
    """Its corner in the crop, and the steps along its two axes, as complex numbers."""

    origin: complex
    across: complex
    down: complex

    def sample(self, features: Floats) -> Any:
        first = self.origin / _STRIDE + (self.across + self.down - (1 + 1j)) / 2  # cell centres
        steps = self.across, self.down, first
        matrix = np.array([[step.real for step in steps], [step.imag for step in steps]])
        how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(features, matrix, (_PATCH, _PATCH), flags=how)

    def to_crop(self, points: Floats) -> Any:
        return points.reshape(-1, 2).dot((self.across, self.down)) + self.origin


class _Region:
    """The lips or an eye: the bounding box of some points, level with two of them, and grown."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.points = np.array(options["subset_idxs"])
        self._ends = options["left_rotation_idx"], options["right_rotation_idx"]
        self._scale = options["scale_x"] / (_STRIDE * _PATCH)

    def locate(self, mesh: Any) -> _Patch:
        level = complex(mesh[self._ends[1]] - mesh[self._ends[0]]) or 1
        level /= abs(level)
        centre, width, height = _bounds(mesh[self.points] * level.conjugate())
        across, down = level * width * self._scale, 1j * level * height * self._scale
        return _Patch(centre * level - (across + down) * (_STRIDE * _PATCH / 2), across, down)
