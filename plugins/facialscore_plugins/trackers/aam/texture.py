"""What the model sees of a picture: shape-free grey levels and edges, whatever the lighting."""

from typing import Any

import cv2
import numpy as np

from facialscore import Floats

from ..mesh.square import Picture, Square
from .shapes import Shape, ShapeModel
from .warp import Warp

CHANNELS, SIGNED = 5, 3  # of a cell; the first ones are as often negative as positive
_PIXELS = 112  # across a face, in a view
_ROOM = 1.7  # a view's side, in faces
_FLOOR = 0.15  # of the mean contrast, so that the noise of bare skin stays small
# In extents of the face: the window of the contrast, the rim that is sampled, a part's surroundings
_NEARBY, _RIM, _REACH = 0.2, 0.07, 0.12


class Still:
    """An RGB image, seen as a video's frame is."""

    time = 0.0

    def __init__(self, image: Any) -> None:
        self._image, self.size, self.nbytes = image, image.shape[1::-1], image.nbytes

    def crop(self, place: Floats, size: tuple[int, int]) -> Any:
        how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self._image, place, size, flags=how, borderMode=cv2.BORDER_REPLICATE)

    def grey(self, place: Floats, size: tuple[int, int]) -> Any:
        return cv2.cvtColor(self.crop(place, size), cv2.COLOR_RGB2GRAY).astype(np.float32)


class View:
    """The grey picture around a face. Shapes are fitted in its pixels."""

    def __init__(self, picture: Picture, face: Square) -> None:
        side = round(_ROOM * _PIXELS)
        fine = side * (2 if face.side > 2 * _PIXELS else 1)
        place = face.grown(_ROOM).place(fine)
        grey = picture.grey(place, (fine, fine))
        self.grey = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)
        self._step = complex(*place[:, 0]) * fine / side
        self._origin = complex(*place[:, 2]) + (self._step - complex(*place[:, 0])) * (0.5 + 0.5j)
        self._smooth: dict[int, Any] = {}

    def inward(self, shape: Shape) -> Shape:
        return (shape - self._origin) / self._step

    def outward(self, shape: Shape) -> Shape:
        return shape * self._step + self._origin

    def smooth(self, pixels: int) -> Any:
        """Blurred for sampling at this many pixels across the face. The last one is kept."""
        if pixels not in self._smooth:
            blur = 0.45 * _PIXELS / pixels
            self._smooth = {pixels: cv2.GaussianBlur(self.grey, (0, 0), blur)}
        return self._smooth[pixels]


def describe(grey: Any, pixels: int) -> Any:
    """For each cell of 2 x 2 pixels: the grey level, its two slopes, and how steep each is.

    All are relative to the contrast nearby, which removes gain, offset and soft shadows. A face is
    `pixels` across.
    """
    window = (round(_NEARBY * pixels) | 1,) * 2
    across, down = cv2.Sobel(grey, -1, 1, 0, ksize=1), cv2.Sobel(grey, -1, 0, 1, ksize=1)
    steep: Any = np.sqrt(across * across + down * down)  # cv2.magnitude varies from run to run
    contrast = cv2.blur(steep, window) + np.float32(_FLOOR * cv2.mean(steep)[0] + 0.05)
    steep += contrast
    across, down = across / steep, down / steep
    level = grey - cv2.blur(grey, window)
    level /= 2 * abs(level) + contrast * (pixels / 24)
    size = grey.shape[1] // 2, grey.shape[0] // 2
    planes = level, across, down, abs(across), abs(down)
    return cv2.merge([cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in planes])


class Sampler:
    """Reads the vector g at one resolution."""

    def __init__(self, shapes: ShapeModel, pixels: int) -> None:
        self.warp = Warp(shapes, pixels)
        rows, columns = (side // 2 for side in self.warp.grid.shape)
        self.size = columns, rows
        self.used = np.flatnonzero(abs(self.pooled(self.warp.beyond)) < _RIM)
        self.places: Shape = self.pooled(self.warp.grid)[self.used]

    def pooled(self, values: Any) -> Any:
        """The mean in each cell, of values or rows of values for each pixel."""
        columns, rows = self.size
        cells = values.reshape(rows, 2, columns, 2, -1).mean((1, 3))
        return cells.reshape(rows * columns, -1).squeeze()

    def plain(self, view: View, shape: Shape) -> Floats:
        """The shape-free picture itself."""
        return self.warp.sample(view.smooth(self.warp.pixels), shape)

    def __call__(self, view: View, shape: Shape) -> Floats:
        cells = describe(self.plain(view, shape), self.warp.pixels)
        return cells.reshape(-1, CHANNELS).take(self.used, 0).ravel()

    def picture(self, texture: Floats) -> Floats:
        """A vector g as (rows, columns, CHANNELS), with zeros beyond the face."""
        columns, rows = self.size
        cells = np.zeros((rows * columns, CHANNELS), np.float32)
        cells[self.used] = texture.reshape(-1, CHANNELS)
        return cells.reshape(rows, columns, CHANNELS)

    def near(self, points: Shape) -> Any:
        """The entries of g around some points of the mean shape."""
        return np.flatnonzero((abs(self.places[:, None] - points).min(1) < _REACH).repeat(CHANNELS))
