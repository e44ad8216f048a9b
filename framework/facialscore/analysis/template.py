"""The 3D face that the camera is fitted to, for any layout.

A built-in layout brings its typical shape, anchors and roles. A user's layout may name only its
parts; the rest is then worked out from the face in the recording.
"""

import numpy as np
from attrs import evolve

from ..arrays import Floats
from ..errors import FacialScoreError
from ..tracking.layout import Layout

_STEADY = ("nose", "left_eye", "right_eye")
_FACE_WIDTH = 1.55  # outer eye-corner distances, for a layout without eyes


def used_points(layout: Layout) -> list[int]:
    groups = [layout.anchors, *layout.parts.values(), *layout.roles.values()]
    return sorted({point for group in groups for point in group})


def mirror(layout: Layout) -> Layout:
    """The layout of a mirror image after it is flipped back: left and right change places."""

    def other(name: str) -> str:
        return name.replace("left", "right") if "left" in name else name.replace("right", "left")

    return evolve(
        layout,
        parts={name: layout.parts.get(other(name), own) for name, own in layout.parts.items()},
        roles={name: layout.roles.get(other(name), own) for name, own in layout.roles.items()},
        shape={point: [-x, y, z] for point, (x, y, z) in layout.shape.items()},
    )


def complete(layout: Layout, sample: Floats) -> Layout:
    """Fill in what a layout leaves out, from frames of shape (2 or 3, points, frames)."""
    guessed = not layout.anchors
    if guessed:
        steady = sorted({point for part in _STEADY for point in layout.parts.get(part, [])})
        layout = evolve(layout, anchors=steady if len(steady) > 1 else used_points(layout))
    if len(layout.anchors) < 2:
        raise FacialScoreError("The layout needs at least two anchors to follow the head.")
    if not layout.shape.keys() >= set(used_points(layout)):
        layout = evolve(layout, shape=_own_shape(layout, sample))
    roles = _roles(layout) | layout.roles
    lids = {point for name, points in roles.items() if name.endswith("_lid") for point in points}
    firm = [point for point in layout.anchors if point not in lids]
    return evolve(
        layout, roles=roles, anchors=firm if guessed and len(firm) > 2 else layout.anchors
    )


def _own_shape(layout: Layout, sample: Floats) -> dict[int, list[float]]:
    """The median face, with a typical face's depth if it has eyes and a nose to go by."""
    points = sample[0] + 1j * sample[1]
    points = points[:, np.isfinite(points[layout.anchors]).all(0)]
    if not points.size:
        raise FacialScoreError("No frame has all of the layout's anchors. Choose other anchors.")
    points -= points[layout.anchors].mean(0)
    anchors = points[layout.anchors]
    turns = anchors[:, len(points[0]) // 2].conj() @ anchors
    points /= np.where(turns == 0, 1, turns)
    points[np.isnan(points).all(1)] = 0  # a point that is never seen
    face = np.nanmedian(points.real, 1) + 1j * np.nanmedian(points.imag, 1)
    eyes = [layout.parts.get(f"{side}_eye") for side in ("left", "right")]
    used, depth = used_points(layout), np.zeros(len(face))
    if eyes[0] and eyes[1]:
        spans = (face[eyes[0], None] - face[eyes[1]]).ravel()
        face = (face - face[eyes[0] + eyes[1]].mean()) / (max(spans, key=abs) or 1)
        if "nose" in layout.parts:
            typical = np.array(list(Layout.for_size(68).shape.values()))
            places = typical[:, 0] + 1j * (typical[:, 1] - typical[36:48, 1].mean())
            depth = typical[abs(face[:, None] - places).argmin(1), 2]
    else:
        face *= _FACE_WIDTH / (abs(face[used, None] - face[used]).max() or 1)
    return {point: [face[point].real, face[point].imag, depth[point]] for point in used}


def _roles(layout: Layout) -> dict[str, list[int]]:
    """Corners are a part's outermost points; lids and lips lie above and below its middle."""
    roles: dict[str, list[int]] = {}
    for part, (left, right, upper, lower) in {
        "mouth": ("left_corner", "right_corner", "upper_lip", "lower_lip"),
        "nose": ("left_wing", "right_wing", "", ""),
        "left_eye": ("", "", "upper_lid", "lower_lid"),
        "right_eye": ("", "", "upper_lid", "lower_lid"),
    }.items():
        if len(points := np.array(layout.parts.get(part, []))) < 2:
            continue
        x, y, _ = np.array([layout.shape[point] for point in points]).T
        found = {}
        if np.ptp(x) > np.ptp(y) / 4:
            found = {left: points[[x.argmax()]], right: points[[x.argmin()]]}
            found["corners"] = points[[x.argmin(), x.argmax()]]
        middle = abs(x - x.mean()) < np.ptp(x) / 3 if found else np.ones(len(x), bool)
        if middle.sum() > 1:
            above = y < y[middle].mean()
            found |= {upper: points[middle & above], lower: points[middle & ~above]}
        roles |= {f"{part}.{k}": own.tolist() for k, own in found.items() if k and len(own)}
    return roles
