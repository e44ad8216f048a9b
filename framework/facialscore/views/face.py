"""Draws landmarks: over a picture, or as a face of their own."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..tracking.layout import Layout

Image = NDArray[np.uint8]
Colour = tuple[int, int, int]

_BITS = 4  # OpenCV takes coordinates in sixteenths of a pixel
_INK, _PAPER, _SKIN = (52, 48, 56), (236, 238, 241), (214, 208, 204)
_LIPS, _WHITE = (164, 132, 132), (250, 250, 250)


def _fixed(points: Floats) -> NDArray[np.int32]:
    seen = points[np.isfinite(points[:, :2]).all(1), :2]
    return np.rint(seen.clip(-1e5, 1e5) * 2**_BITS).astype(np.int32)


def _line(image: Image, points: Floats, colour: Colour, thickness: int) -> None:
    cv2.polylines(image, [_fixed(points)], False, colour, thickness, cv2.LINE_AA, _BITS)


def _fill(image: Image, points: Floats, colour: Colour) -> None:
    if len(corners := _fixed(points)) > 2:
        cv2.fillPoly(image, [corners], colour, cv2.LINE_AA, _BITS)


def draw_face(
    image: Image, points: Floats, layout: Layout, colour: Colour = (80, 255, 200)
) -> None:
    """Draw a frame's outlines and points, in pixels, onto an RGB image. NaNs are left out."""
    thickness = 1 + min(image.shape[:2]) // 900
    for outline in layout.outlines:
        _line(image, points[outline], colour, thickness)
    for x, y in _fixed(points[sorted({point for line in layout.outlines for point in line})]):
        cv2.circle(image, (x, y), 22 * thickness, colour, -1, cv2.LINE_AA, _BITS)


def portrait(points: Floats, layout: Layout, size: int, unit: float) -> Image:
    """A plain face on a square, from points in pixels. `unit` is its eye-corner distance."""
    image = np.full((size, size, 3), _PAPER, np.uint8)
    owners = {point: name for name, part in layout.parts.items() for point in part}
    pen = max(1, round(unit / 90))
    lips = _LIPS
    for outline in layout.outlines:
        part, line = owners.get(outline[0], ""), points[outline, :2]
        closed = outline[0] == outline[-1]
        if not np.isfinite(line).all():
            continue
        if not part:  # the jaw, which a dome completes
            middle, half = (line[0] + line[-1]) / 2, (line[-1] - line[0]) / 2
            turn = np.linspace(0, np.pi, 24)[:, None]
            dome = middle + half * np.cos(turn) + [half[1], -half[0]] * np.sin(turn)
            _fill(image, np.vstack([line, dome]), _SKIN)
        elif closed and part.endswith("eye"):
            _eye(image, line, unit)
        elif closed:
            _fill(image, line, lips)
            lips = _INK  # the next closed line is the opening between them
        if part:
            _line(image, line, _INK, 4 * pen if part.endswith("brow") else pen)
    return image


def _eye(image: Image, lids: Floats, unit: float) -> None:
    left, top = np.floor(lids.min(0)).astype(int).clip(0)
    right, bottom = np.ceil(lids.max(0)).astype(int).clip(0) + 1
    if not (patch := image[top:bottom, left:right]).size:
        return
    lids = lids - (left, top)
    ball, opening = np.full_like(patch, _WHITE), np.zeros_like(patch)
    (centre,) = _fixed(lids[[lids[:, 0].argmin(), lids[:, 0].argmax()]].mean(0, keepdims=True))
    cv2.circle(ball, centre.tolist(), round(0.062 * unit * 2**_BITS), _INK, -1, cv2.LINE_AA, _BITS)
    _fill(opening, lids, (255, 255, 255))
    patch[:] = patch + (ball.astype(int) - patch) * opening // 255
