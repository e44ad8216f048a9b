"""Where a model's face may be: by a given box, by the detector, or by its own mean face."""

import cmath
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from ..mesh.attention import Fit
from ..mesh.detector import Detection, Detector
from ..mesh.following import Follower
from ..mesh.people import SAME_PLACE
from ..mesh.square import Picture, Square
from .model import Model
from .shapes import as_points, as_shape
from .texture import SIGNED, describe

_FOLLOWED, _FOUND = 0.2, 0.25  # how sure a fit must be to keep a face, and to take a new one
_SETTLED = 0.01
_SMALLEST = 1 / 6  # of the picture's shorter side, in a scan
_SIZE_STEP = 1.2
_ANGLES = (0, -0.45, 0.45)
_CANDIDATES = 4


class AamFollower(Follower):
    """Follows a person as the mesh does, but by fitting a model. `hint` is a likely place."""

    threads = 1  # its steps are so small that more would only fight over the GIL

    def __init__(self, model: Model, detector: Detector | None, hint: Square | None = None) -> None:
        self._model, self._general, self._hint = model, detector, hint

    def fit(self, picture: Picture, crop: Square) -> Fit | None:
        shape, sureness = self._model.fit(picture, crop)
        if not sureness > _FOLLOWED:
            return None
        return Fit(as_points(shape), self._model.shapes.square_of(shape), sureness)

    def survey(self, picture: Picture) -> list[Fit]:
        """Every face that fits the model. The scan serves where the detector gives none."""
        faces = self._general.detect(picture) if self._general else []
        if fits := self._confirm(picture, [self._start(face) for face in faces]):
            return fits
        hints = [self._hint] if self._hint else []
        smallest = min([_SMALLEST * min(picture.size), *(0.7 * hint.side for hint in hints)])
        return self._confirm(picture, hints + scan(self._model, picture, smallest))

    def _confirm(self, picture: Picture, starts: list[Square]) -> list[Fit]:
        found = []
        for start in starts:
            nearer = self._model.shapes.square_of(self._model.fit(picture, start)[0])
            if (fit := self._settle(picture, nearer, _SETTLED)) and fit.sureness > _FOUND:
                found.append(fit)
        fits: list[Fit] = []
        for fit in sorted(found, key=lambda fit: -fit.sureness):
            if all(fit.crop.distance(each.crop) > 2 * SAME_PLACE for each in fits):
                fits.append(fit)
        return fits

    def _start(self, face: Detection) -> Square:
        """The model's eyes and mouth on the detector's, if its layout has them."""
        shapes, parts = self._model.shapes, self._model.layout.parts
        names = ("right_eye", "left_eye", "mouth")
        if not parts.keys() >= set(names):
            return face.box
        own = np.array([shapes.mean[parts[name]].mean() for name in names])
        turn, centre = np.polyfit(own, as_shape(face.keypoints[[0, 1, 3]]).astype(complex), 1)
        return shapes.square_of(centre + turn * shapes.mean)


def scan(model: Model, picture: Picture, smallest: float) -> list[Square]:
    """The places, sizes and angles at which a picture is most like the coarsest mean face."""
    starts: list[Square] = []
    for _, square in sorted(_matches(model, picture, smallest), reverse=True):
        if len(starts) < _CANDIDATES and all(square.difference(each) > 0.2 for each in starts):
            starts.append(square)
    return starts


def _matches(model: Model, picture: Picture, side: float) -> Iterator[tuple[float, Square]]:
    pixels = min(model.levels)
    sampler, appearance = model.levels[pixels]
    face = sampler.picture(appearance.mean)[..., :SIGNED]
    inside = sampler.pooled(abs(sampler.warp.beyond)).reshape(face.shape[:2]) == 0
    face = face * inside[..., None]  # the background may be lighter or darker than in training
    centre = -sampler.warp.grid[0, 0] * pixels / 2 - (0.25 + 0.25j)  # in cells
    templates = {angle: _turned(face, centre, angle) for angle in _ANGLES}
    whole: Any = picture.grey(np.eye(2, 3), picture.size)
    side, rim = max(side, pixels), pixels // 8
    while side < 1.1 * min(picture.size):
        size = [2 * max(1, round(length * pixels / side / 2)) for length in picture.size]
        whole = cv2.resize(whole, size, interpolation=cv2.INTER_AREA)
        cells = describe(cv2.GaussianBlur(whole, (3, 3), 0.5), pixels)
        cells = np.pad(cells[..., :SIGNED], ((rim, rim), (rim, rim), (0, 0)))
        for angle, template in templates.items():
            scores = cv2.matchTemplate(cells, template, cv2.TM_CCORR)
            for _ in range(2):
                _, score, _, (x, y) = cv2.minMaxLoc(scores)
                cv2.circle(scores, (x, y), pixels // 4, 0, -1)
                at = (complex(x - rim, y - rim) + centre + (0.5 + 0.5j)) * 2
                across, down = np.divide(picture.size, size)
                yield score, Square(at.real * across, at.imag * down, side, angle)
        side *= _SIZE_STEP


def _turned(face: Any, centre: complex, angle: float) -> Any:
    """The cells move, and the slopes in them turn."""
    move = cv2.getRotationMatrix2D((centre.real, centre.imag), -np.degrees(angle), 1)
    face = cv2.warpAffine(face, move, face.shape[1::-1])
    face[..., 1:] = as_points(as_shape(face[..., 1:]) * cmath.rect(1, angle))
    return face
