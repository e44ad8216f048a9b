"""The curves of each part: signed distances between its landmarks."""

import numpy as np

from ..arrays import Floats
from ..tracking.layout import Layout
from .vocabulary import WHOLE, kind_of

# A measure is a weighted sum of coordinates: {(axis, point): weight}.
Measure = dict[tuple[int, int], float]

_RIGHT, _UP = (1.0, 0.0), (0.0, -1.0)


def measures_of(part: str, layout: Layout) -> dict[str, Measure]:
    """Those of a part's measures for which the layout has the points."""
    side = part.partition("_")[0]
    outward = -1.0 if side == "right" else 1.0

    def role(*names: str) -> list[int]:
        groups = [layout.roles.get(name, []) for name in names]
        return [point for group in groups for point in group] if all(groups) else []

    corners = role("mouth.left_corner", "mouth.right_corner")
    eyes = role("left_eye.corners", "right_eye.corners") or layout.anchors
    eye = role(f"{side}_eye.corners") or layout.anchors
    own = sorted(points_of(part, layout), key=lambda point: outward * layout.shape[point][0])
    inner, outer = own[: len(own) // 2], own[(len(own) + 1) // 2 :]
    spans = {
        "mouth": {
            "width": (role("mouth.left_corner"), role("mouth.right_corner"), _RIGHT),
            "opening": (role("mouth.upper_lip"), role("mouth.lower_lip"), _UP),
            "lift": (corners, role("mouth.upper_lip", "mouth.lower_lip"), _UP),
            "height": (own, eyes, _UP),
        },
        "corner": {"reach": (own, eyes, (0.8 * outward, -0.6))},
        "nose": {
            "width": (role("nose.left_wing"), role("nose.right_wing"), _RIGHT),
            "height": (role("nose.left_wing", "nose.right_wing"), eyes, _UP),
        },
        "eye": {"aperture": (role(f"{part}.upper_lid"), role(f"{part}.lower_lid"), _UP)},
        "brow": {
            "height": (own, eye, _UP),
            "slant": (inner, outer, _UP),
            "spread": (inner, eye, (outward, 0.0)),
        },
    }.get(kind_of(part), {})
    return {name: _span(*span) for name, span in spans.items() if span[0] and span[1]}


def points_of(part: str, layout: Layout) -> list[int]:
    if part == WHOLE and part not in layout.parts:
        return list(dict.fromkeys(point for own in layout.parts.values() for point in own))
    return layout.parts.get(part) or layout.roles.get(f"mouth.{part}", [])


def _span(to: list[int], origin: list[int], direction: tuple[float, float]) -> Measure:
    """From the centre of one group of points to the centre of another, along a direction."""
    measure: Measure = {}
    for group, sign in ((to, 1), (origin, -1)):
        for point in group:
            for axis in (0, 1):
                weight = sign * direction[axis] / len(group)
                measure[axis, point] = measure.get((axis, point), 0) + weight
    return measure


def weights(measure: Measure, points: list[int]) -> Floats:
    """The measure as a row, for coordinates ordered as all x, then all y."""
    row = [measure.get((axis, point), 0) for axis in (0, 1) for point in points]
    return np.array(row, np.float32)


def typical(measure: Measure, layout: Layout) -> float:
    return sum(weight * layout.shape[point][axis] for (axis, point), weight in measure.items())


def excursion(corner: Floats, neutral: Floats, outward: int) -> Floats:
    """A corner's distance from its neutral place: positive outward and up. (2, frames) in."""
    x, y = corner - neutral[:, None]
    return np.copysign(np.hypot(x, y), outward * x - y)
