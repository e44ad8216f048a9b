"""One decoded picture, seen upright and with square pixels."""

import math
from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

Image = NDArray[np.uint8]

_PLANAR = {f"yuv{j}{chroma}p": 8 for j in ("", "j") for chroma in (420, 422, 444)} | {
    f"yuv{chroma}p{bits}le": bits for chroma in (420, 422, 444) for bits in (10, 12)
}
_RED_BLUE = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}  # by FFmpeg's numbers: BT.709, BT.2020
_BT601 = (0.299, 0.114)
_FULL_RANGE = 2


class Frame:
    """`time` is in seconds from the recording's start. `size` is the upright (width, height)."""

    def __init__(self, picture: av.VideoFrame, time: float, size: tuple[int, int], turn: Floats):
        """`turn` is the 2x2 matrix from the upright axes to the stored ones."""
        self.time = time
        self.size = size
        self._turn = tuple(turn.flat)
        if picture.format.name not in _PLANAR:
            picture = av.VideoFrame.from_ndarray(picture.to_ndarray(format="rgb24"), "rgb24")
        bits = _PLANAR.get(picture.format.name)
        self._planes = _planes(picture, bits) if bits else [picture.to_ndarray()]
        self._full = picture.color_range == _FULL_RANGE or "j" in picture.format.name
        self._to_rgb = _colour_matrix(picture.colorspace, self._full, bits) if bits else None

    @property
    def nbytes(self) -> int:
        return sum(plane.nbytes for plane in self._planes)

    def image(self) -> Image:
        """The whole picture, as (height, width, 3) RGB."""
        return self.crop(np.eye(2, 3), self.size)

    def crop(self, place: Floats, size: tuple[int, int]) -> Image:
        """RGB of this (width, height), whose pixel (x, y) shows the point `place @ (x, y, 1)`.

        Brightness is bilinear, and the picture's edge is repeated beyond it. Only the sampled
        pixels are turned and converted to RGB, so the cost does not grow with the video's size.
        """
        place = np.vstack([place, (0, 0, 1)])
        sampled = [
            _sample(plane, _to_stored(self.size, self._turn, plane.shape[:2]) @ place, size, n > 0)
            for n, plane in enumerate(self._planes)
        ]
        rgb: Any = sampled[0]
        if self._to_rgb is not None:
            rgb = cv2.transform(cv2.merge(sampled), self._to_rgb)
        return rgb if rgb.dtype == np.uint8 else np.minimum(rgb, 255).astype(np.uint8)

    def grey(self, place: Floats, size: tuple[int, int]) -> Floats:
        """As `crop`, but only the brightness, from 0 to 255. It takes a third of the work."""
        plane = self._planes[0]
        to_stored = _to_stored(self.size, self._turn, plane.shape[:2])
        sampled = _sample(plane, to_stored @ np.vstack([place, (0, 0, 1)]), size).astype(np.float32)
        if self._to_rgb is None:
            return cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY)  # type: ignore[return-value]
        return sampled * float(self._to_rgb[0, 0]) - (0 if self._full else 16 * 255 / 219)


def _sample(
    plane: NDArray[Any], place: Floats, size: tuple[int, int], chroma: bool = False
) -> NDArray[Any]:
    """The part in question is copied first: memory is read faster in rows than here and there.

    Chroma that is not enlarged needs no blending: its nearest pixel is within half of one of ours.
    """
    spans: list[slice] = []
    for axis, (across, down, origin) in enumerate(place.tolist()):
        across, down, last = across * size[0], down * size[1], plane.shape[1 - axis] - 1
        low = int(min(max(origin + min(across, 0) + min(down, 0), 0), last))
        high = int(max(origin + max(across, 0) + max(down, 0), low)) + 2
        spans.insert(0, slice(low, high))
        place[axis, 2] -= low
    nearest = chroma and min(map(math.hypot, *place[:, :2].T.tolist())) >= 1
    how = (cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    part = plane[tuple(spans)].copy()
    return cv2.warpAffine(part, place, size, flags=how, borderMode=cv2.BORDER_REPLICATE)


def _planes(picture: av.VideoFrame, bits: int) -> list[NDArray[Any]]:
    """Views of the decoder's own memory."""
    planes: Any = picture.planes
    kind, step = (np.uint8, 1) if bits == 8 else (np.uint16, 2)
    return [
        np.ndarray((plane.height, plane.width), kind, plane, strides=(plane.line_size, step))
        for plane in planes
    ]


@cache
def _to_stored(size: tuple[int, int], turn: tuple[float, ...], shape: tuple[int, int]) -> Floats:
    """The 2x3 map from upright pixels to those of a plane. It keeps the centre in place."""
    upright, stored = np.array(size), np.array(shape[::-1])
    linear = stored[:, None] * np.reshape(turn, (2, 2)) / upright
    return np.column_stack([linear, (stored - 1) / 2 - linear @ (upright - 1) / 2])


@cache
def _colour_matrix(space: int, full_range: bool, bits: int) -> Floats:
    """The 3x4 map from (Y, U, V, 1) to RGB in 0..255."""
    red, blue = _RED_BLUE.get(space, _BT601)
    to_luma = np.array([red, 1 - red - blue, blue])
    to_yuv = [
        to_luma,
        ((0, 0, 1) - to_luma) / (2 - 2 * blue),
        ((1, 0, 0) - to_luma) / (2 - 2 * red),
    ]
    spans, black = ((255, 255, 255), 0) if full_range else ((219, 224, 224), 16)
    linear = np.linalg.inv(to_yuv) * 255 / spans
    return np.column_stack([linear / 2 ** (bits - 8), -linear @ (black, 128, 128)])
