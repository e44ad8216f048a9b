"""Finds faces, near and far, with BlazeFace. Other trackers may start from it too.

detector = Detector(load_weights())
for face in detector.detect(frame): ...
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import cv2
import numpy as np

from facialscore import Floats

from .network import Network
from .square import Picture, Square
from .weights import FAR, NEAR

_FINEST_TILE = 800  # pixels; the far network finds faces down to a twentieth of its view
_OVERLAP = 0.15  # of a tile; a face that no tile holds whole is found on the level above
_SAME_FACE = 0.45  # detections whose centres lie within this share of a side


class Detection(NamedTuple):
    """`box` spans brows to chin, level with the eyes. `keypoints` is (6, 2), in pixels: the
    subject's right eye, left eye, nose tip, mouth, right ear and left ear."""

    box: Square
    keypoints: Floats
    confidence: float


class Detector:
    """Any thread may call it."""

    def __init__(self, weights: Mapping[str, bytes]) -> None:
        self._near = _BlazeFace(weights[NEAR], 128, grids=[(16, 2), (8, 6)])
        self._far = _BlazeFace(weights[FAR], 192, grids=[(48, 1)])

    def detect(self, picture: Picture) -> list[Detection]:
        """Every face of about 40 pixels or more, the surest first."""
        whole, *tiles = _views(*picture.size)
        found = self._near(picture, whole)
        for view in (whole, *tiles):
            found += self._far(picture, view)
        faces: list[Detection] = []
        for each in sorted(found, key=lambda each: -each.confidence):
            if not any(_same(each.box, face.box) for face in faces):
                faces.append(each)
        return faces


def _same(one: Square, other: Square) -> bool:
    return one.distance(other) < _SAME_FACE


def _views(width: int, height: int) -> Iterator[Square]:
    """The whole picture, then overlapping tiles that get smaller level by level."""
    side = float(max(width, height))
    yield Square(width / 2, height / 2, side)
    while side > _FINEST_TILE:
        side = max(side / 2.5, _FINEST_TILE)
        for y in _centres(height, side):
            yield from (Square(x, y, side) for x in _centres(width, side))


def _centres(length: int, side: float) -> list[float]:
    if length <= side:
        return [length / 2]
    count = 1 + math.ceil((length - side) / (side * (1 - _OVERLAP)))
    return np.linspace(side / 2, length - side / 2, count).tolist()


class _BlazeFace:
    def __init__(self, model: bytes, pixels: int, grids: list[tuple[int, int]]) -> None:
        """`grids` are the cells a side, and the anchors in each cell, of each output layer."""
        self._network, self._pixels = Network(model), pixels
        self._anchors = np.concatenate(
            [
                (np.indices((cells, cells)).T.reshape(-1, 2).repeat(each, 0) + 0.5) * pixels / cells
                for cells, each in grids
            ]
        )

    def __call__(self, picture: Picture, view: Square) -> list[Detection]:
        pixels = self._pixels
        fine = picture.crop(view.place(2 * pixels), (2 * pixels, 2 * pixels))
        image = cv2.resize(fine, (pixels, pixels), interpolation=cv2.INTER_AREA)
        place = view.place(pixels)
        for axis, length in enumerate(picture.size):  # the networks expect black beyond the edge
            at = place[axis, 2] + place[axis, axis] * np.arange(pixels)
            image.swapaxes(0, 1 - axis)[(at < 0) | (at > length)] = 0
        boxes, logits = self._network(image.astype(np.float32) / 127.5 - 1)
        found = []
        for anchor in np.flatnonzero(logits > 0):
            pairs = boxes[anchor].reshape(8, 2) * (view.side / pixels)  # centre, size, keypoints
            centre, _, right_eye, left_eye = (at := pairs + place @ (*self._anchors[anchor], 1))[:4]
            angle = math.atan2(*(left_eye - right_eye)[::-1])
            box = Square(float(centre[0]), float(centre[1]), float(pairs[1].max()), angle)
            if box.side > 0:
                found.append(Detection(box, at[2:], 1 / (1 + math.exp(-logits[anchor, 0]))))
        return found
