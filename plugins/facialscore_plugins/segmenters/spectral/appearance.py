"""Deformation-invariant colour histograms (Domke and Aloimonos, 2006) of each part."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from facialscore import Bools, Floats, Layout

_SIDE = 40  # pixels of a part's patch
_MARGIN = 0.06  # of the face's size, around the part's points
_BRIGHTNESS = np.linspace(0, 255, 6)
_REDNESS = np.linspace(0, 90, 3)
_CHANNELS = np.array([[0.299, 0.587, 0.114], [1, -1, 0]], np.float32)
_PLAIN = 50.0  # spread over all pixels; a face in colour has Jacobians that sum to thousands
_DISC = np.hypot(*np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2) < _SIDE / 2


def histograms(image: NDArray[np.uint8], points: Floats, layout: Layout) -> dict[str, Floats]:
    points = points[:, :2]
    margin = _MARGIN * np.linalg.norm(np.nanmax(points, 0) - np.nanmin(points, 0)) / 2
    return {
        f"{name}.appearance": histogram(_patch(image, points[own], margin), _DISC)
        for name, own in layout.parts.items()
        if np.isfinite(points[own]).all()
    }


def _patch(image: NDArray[np.uint8], points: Floats, margin: float) -> NDArray[Any]:
    """The part, warped so that the ellipse of its points' spread becomes a disc."""
    variances, axes = np.linalg.eigh(np.cov(points.T, bias=True))
    linear = axes * (np.sqrt(2 * variances.clip(0)) + margin) / _SIDE
    place = np.column_stack([linear, points.mean(0) - linear.sum(1) * (_SIDE - 0.5)])
    how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(image, place, (2 * _SIDE,) * 2, None, how, cv2.BORDER_REPLICATE)
    return cv2.pyrDown(fine.astype(np.float32))


def histogram(patch: NDArray[Any], inside: Bools) -> Floats:
    """Shares of brightness and redness, in a region of an RGB picture.

    A pixel weighs as the Jacobian of the two channels, which cancels any change of its area. Grey
    pictures have none, and get a plain histogram.
    """
    channels = np.moveaxis(patch @ _CHANNELS.T, -1, 0)
    down, across = np.gradient(channels, axis=(1, 2))
    weights = abs(across[0] * down[1] - across[1] * down[0])[inside]
    weights += _PLAIN / weights.size
    channels = channels[:, inside]
    counts = _shares(channels[0], _BRIGHTNESS) * weights @ _shares(channels[1], _REDNESS).T
    return (counts / counts.sum()).ravel()


def _shares(values: Floats, levels: Floats) -> Floats:
    """(levels, pixels): each pixel is shared between the two levels beside it."""
    away = abs(values.clip(levels[0], levels[-1]) - levels[:, None])
    return (1 - away / (levels[1] - levels[0])).clip(0)
