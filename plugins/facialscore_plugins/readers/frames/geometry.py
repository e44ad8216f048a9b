"""Sets points right by comparing them with a typical face: their order, axes and units.

Points are (2 or 3, points, rows). A face seen from afar is the typical one under a linear map,
`view`, whose rows are of equal length if every axis has the same unit.
"""

from typing import NamedTuple

import numpy as np

from facialscore import Floats, Layout

from .columns import HOLISTIC_SIZES

_FITS = 0.35  # the share of an axis's spread that a face may leave unexplained
_ENOUGH = 20  # points of known place, to judge a face by
_ASPECTS = np.array([9 / 16, 3 / 4, 1, 4 / 3, 16 / 9])


class _Fit(NamedTuple):
    views: Floats  # (frames, axes, 3)
    misfit: float


def _fit(sample: Floats, layout: Layout) -> _Fit:
    typical = np.array(list(layout.shape.values()), float)
    faces = sample[:, list(layout.shape)].transpose(2, 0, 1).astype(float)
    faces = faces[np.isfinite(faces).all(axis=(1, 2))]
    if not len(faces):
        return _Fit(faces, np.inf)
    typical, faces = typical - typical.mean(0), faces - faces.mean(2, keepdims=True)
    views = faces @ np.linalg.pinv(typical.T)
    left = (faces - views @ typical.T).std(2) + 1e-12
    return _Fit(views, float(np.median(left / (faces.std(2) + 1e-12), axis=0)[:2].max()))


def _sample(points: Floats) -> Floats:
    """Up to 200 rows that hold something, from all over the recording."""
    rows = np.flatnonzero(np.isfinite(points[0, -1]) | np.isfinite(points[0, 33 % len(points[0])]))
    return points[..., rows[:: 1 + len(rows) // 200]]


def face_of_holistic(points: Floats) -> Floats:
    """The face among the body (33 points) and the hands (21 each), in whichever order."""
    size = HOLISTIC_SIZES[points.shape[1]]
    sample, layout = _sample(points), Layout.for_size(size)
    starts = [start for start in (0, 33, 42, 75) if start + size <= points.shape[1]]
    start = min(starts, key=lambda each: _fit(sample[:, each : each + size], layout).misfit)
    return points[:, start : start + size]


def untangled(points: Floats, layout: Layout, places: list[int]) -> Floats | None:
    """The columns read as x, y, x, y or as x, x, y, y, if that forms a face and `points` do not."""
    sample = _sample(points)
    if len(layout.shape) < _ENOUGH or _fit(sample, layout).misfit < _FITS:
        return None
    axes, size, _ = points.shape
    in_file = np.argsort(places)
    for order in (in_file.reshape(size, axes).T, in_file.reshape(axes, size)):
        if _fit(sample.reshape(axes * size, -1)[order], layout).misfit < _FITS:
            return points.reshape(axes * size, -1)[order]
    return None


def in_one_unit(points: Floats, layout: Layout, aspect: float | None) -> tuple[Floats, float]:
    """The points with x right, y down and z away, in one unit; and the aspect ratio used.

    Works in place.
    """
    sample = _sample(points)
    if len(points) == 3 and not (np.ptp(np.nan_to_num(sample[2]), axis=0) > 0).any():
        points, sample = points[:2], sample[:2]
    views, misfit = _fit(sample, layout) if len(layout.shape) >= _ENOUGH else (sample, np.inf)
    if misfit >= _FITS:  # a face of the user's own, or none: there is nothing to compare it with
        points[1] /= aspect or 1
        return points, aspect or 1

    scales = np.ones(len(points))
    (right, across), (along, down) = np.median(views[:, :2, :2], axis=0)
    if right * down < across * along:  # a mirror image, which no tracker returns
        if abs(across * along) > abs(right * down):
            points[[0, 1]], views[:, [0, 1]] = points[[1, 0]], views[:, [1, 0]]
        else:
            scales[int(down < 0)] = -1
    lengths = np.linalg.norm(views, axis=2)
    if aspect is None:
        fractions = bool(np.nanmax(abs(sample[:2])) < 2)
        aspect = _aspect(float(np.median(lengths[:, 1] / lengths[:, 0])), fractions)
    scales[1] /= aspect
    if len(points) == 3:
        depth = np.median(lengths[:, 0] / lengths[:, 2])
        scales[2] = 1 if 0.6 < depth < 1.6 else depth  # often left a fraction beside pixels
        scales[2] *= np.sign(np.median(np.linalg.det(views * scales[:, None])))
    for axis in np.flatnonzero(scales != 1):
        points[axis] *= scales[axis]
    return points, aspect


def _aspect(measured: float, fractions: bool) -> float:
    """Faces differ by a tenth in their proportions, so a usual ratio that is near is believed."""
    if not fractions and 0.7 < measured < 1.45:
        return 1.0
    off = abs(np.log(_ASPECTS / measured))
    return float(_ASPECTS[off.argmin()]) if off.min() < 0.15 else round(measured, 3)
