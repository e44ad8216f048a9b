"""Takes the head's pose out of the landmarks, and keeps it as the head's curves.

Each frame's affine camera is fitted to the anchors of a 3D face. A point is then carried back
along its line of sight to its depth: the tracker's own depth if it gives one, else the template's.
"""

import numpy as np
from attrs import frozen

from ..arrays import Bools, Floats, Ints
from ..errors import FacialScoreError
from ..threads import side_by_side
from ..tracking.layout import Layout
from ..tracking.track import Frames, Track
from .template import complete, mirror, used_points

_CHUNK = 2048  # frames: small enough to stay in the processor's cache
_TURNED = 15  # degrees of yaw from which the eyes, rather than the camera, give the width
_NO_FACE = 0.22  # face units: points whose root mean square distance from a face exceeds this


@frozen(eq=False)
class Face:
    """Landmarks as if the head were still and faced the camera, in outer eye-corner distances."""

    layout: Layout
    rows: dict[int, int]  # the row of `points` that holds each of the layout's points
    points: Floats  # (2, rows, frames)
    found: Bools
    head: dict[str, Floats]
    view: Floats  # (2, frames): how far a point seems to move for each unit of error in its depth

    def of(self, points: list[int]) -> Floats:
        return self.points.take([self.rows[point] for point in points], axis=1)


@np.errstate(all="ignore")
def remove_pose(track: Track, places: Ints, frames: int, mirrored: bool) -> Face:
    """The track's frames go to `places` among `frames`; the others are NaN."""
    assert track.points is not None and track.layout is not None
    flip = np.array([-1 if mirrored else 1, 1, 1], np.float32)[: track.points.shape[2], None, None]
    spread = np.flatnonzero(track.valid)[:: track.valid.sum() // 200 + 1]
    sample = np.concatenate([track.points[n : n + 1] for n in spread]).T * flip
    layout = complete(mirror(track.layout) if mirrored else track.layout, sample)
    used = used_points(layout)
    rows = {point: row for row, point in enumerate(used)}
    anchors = [rows[point] for point in layout.anchors]
    template = np.array([layout.shape[point] for point in used], np.float32)
    template -= template[anchors].mean(0)

    points, camera, centre, misfit = _fit(track.points, used, anchors, template, flip)
    found = track.valid & (misfit < _NO_FACE) & np.isfinite(points[:, anchors[0]]).all(0)
    if not found.any() or found.sum() < 0.05 * np.isfinite(misfit[track.valid]).sum():
        raise FacialScoreError(
            f"The points do not form a face in the layout {layout.name!r}. "
            "Check their order, or describe them with --layout."
        )
    scales = np.linalg.norm(camera, axis=1)
    stretch, unit = _eye_span(layout, rows, points, found)
    points[1] *= np.median((scales[1] / scales[0])[found]) / unit
    head = _head(camera / scales[:, None], scales.mean(0) * unit, centre, found)
    turned = np.square(head["yaw"] / _TURNED).clip(0, 1)
    points[0] /= unit * (1 + turned * (stretch - 1))
    view = _solve(camera, camera[:, 2])

    def spaced(values: Floats) -> Floats:
        if frames == len(places):
            return values
        whole = np.full((*values.shape[:-1], frames), np.nan, values.dtype)
        whole[..., places] = values
        return whole

    found = spaced(found.astype(np.float32)) > 0
    head = {name: spaced(curve) for name, curve in head.items()}
    return Face(layout, rows, spaced(points), found, head, spaced(view))


def _fit(
    tracked: Frames, used: list[int], anchors: list[int], template: Floats, flip: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each frame's frontal points, its camera, its centre in the image, and its misfit."""
    frames = tracked.shape[0]
    points, camera, centre, misfit = (
        np.empty((*shape, frames), np.float32) for shape in [(2, len(used)), (2, 3), (2,), ()]
    )

    @np.errstate(all="ignore")
    def fit(first: int) -> None:
        chunk = slice(first, first + _CHUNK)
        seen = np.ascontiguousarray(tracked[chunk][:, used].T, np.float32)
        seen[0] *= flip[0]
        middle = seen[:, anchors].mean(1)
        seen -= middle[:, None]
        centre[:, chunk] = middle[:2]
        camera[..., chunk] = _camera(seen[:2, anchors], template[anchors])
        points[..., chunk] = frontal = _frontal(seen, camera[..., chunk], template[:, 2:])
        frontal -= template.T[:2, :, None]
        frontal[np.isnan(frontal)] = 0  # a missing point
        misfit[chunk] = np.sqrt(np.einsum("apt,apt->t", frontal, frontal) / len(used))

    side_by_side(fit, range(0, frames, _CHUNK), frames)
    return points, camera, centre, misfit


def _camera(seen: Floats, anchors: Floats) -> Floats:
    """(2, 3, frames), from centred anchors. Flat anchors fix only a similarity transform."""
    spread = np.linalg.svd(anchors, compute_uv=False)
    if len(anchors) > 3 and spread[-1] > 0.05 * spread[0]:
        return np.linalg.pinv(anchors) @ seen
    flat = anchors[:, 0] + 1j * anchors[:, 1]
    turn = flat.conj() @ (seen[0] + 1j * seen[1]) / (flat.conj() @ flat)
    return np.array([[turn.real, -turn.imag, 0 * turn.real], [turn.imag, turn.real, 0 * turn.real]])


def _solve(camera: Floats, image: Floats) -> Floats:
    """The (x, y) on the face that the camera shows at these places in the image."""
    (a, b), (c, d) = camera[:, :2] / (camera[0, 0] * camera[1, 1] - camera[0, 1] * camera[1, 0])
    return np.stack([d * image[0] - b * image[1], a * image[1] - c * image[0]])


def _frontal(seen: Floats, camera: Floats, depth: Floats) -> Floats:
    if len(seen) == 3 and np.any(seen[2]):
        axis = np.cross(camera[0], camera[1], axis=0)
        axis /= np.linalg.norm(axis, axis=0) ** 0.5
        x, y, z = np.stack([*camera, axis], axis=1)  # the face's own axes, as the camera sees them
        normal = np.cross(x, y, axis=0)
        depth = (normal[:, None] * seen).sum(0) / (normal * z).sum(0)
    return _solve(camera, seen[:2] - camera[:, 2, None] * depth)


def _eye_span(
    layout: Layout, rows: dict[int, int], points: Floats, found: Bools
) -> tuple[Floats, float]:
    """How far the eyes are stretched apart in each frame, and their usual outer distance.

    A tracker's jaw line slides along the silhouette, so the camera misses some foreshortening.
    """
    corners = [rows[p] for name, own in layout.roles.items() if "eye.corners" in name for p in own]
    x = points[0, corners]
    if len(corners) != 4 or not (seen := found & np.isfinite(x).all(0)).any():
        return np.ones(1, np.float32), 1.0
    usual = np.median(x[:, seen][:, :: seen.sum() // 2000 + 1], axis=1)
    usual -= usual.mean()
    return np.where(seen, usual @ x / (usual @ usual), 1), float(np.ptp(usual))


def _head(axes: Floats, size: Floats, centre: Floats, found: Bools) -> dict[str, Floats]:
    """Yaw and roll are positive to the subject's left, pitch upward, and forward to the camera."""
    across, down = axes
    away = np.cross(across, down, axis=0)
    usual = np.median(size[found])
    x, y = (centre - np.median(centre[:, found], axis=1, keepdims=True)) / usual
    return {
        "yaw": np.degrees(np.arctan2(-across[2], away[2])),
        "pitch": np.degrees(np.arcsin(down[2].clip(-1, 1))),
        "roll": np.degrees(np.arctan2(down[0], down[1])),
        "forward": 100 * np.log(size / usual),
        "x": x,
        "y": -y,
    }
