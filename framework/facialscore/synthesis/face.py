"""Puts the parts of a score together as the landmarks of a moving head."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from ..analysis.template import complete, mirror
from ..analysis.vocabulary import CORNERS, WHOLE
from ..arrays import Bools, Floats
from ..errors import FacialScoreError, unknown_name
from ..model.score import Score
from ..tracking.layout import Layout
from ..tracking.track import Track
from .motion import bridged, play

SIZE, UNIT = 512, 150.0  # pixels: the picture's side, and the outer eye-corner distance


def synthesise(score: Score, fps: float, shifts: Mapping[str, float], still_head: bool) -> Track:
    layout = _layout_of(score)
    for tier in shifts:
        if tier not in (*layout.parts, "head"):
            raise unknown_name("part to shift named", tier, (*layout.parts, "head"))
    head, mirrored = score.tiers["head"], score.provenance.get("recipe", {}).get("mirrored")
    times = head.begin + np.arange(max(2, round((head.end - head.begin) * fps))) / fps
    upright = mirror(layout) if mirrored else layout
    used = sorted(layout.shape)
    points = np.tile(
        np.array([upright.shape[point] for point in used], np.float32), (len(times), 1, 1)
    )
    points -= points[0, np.searchsorted(used, layout.anchors)].mean(0)
    for part, own in upright.parts.items():
        if part in score.tiers and (neutral := score.tiers[part].neutral):
            rows, then = np.searchsorted(used, own), times - shifts.get(part, 0)
            moves = play(score, part, upright, then)
            if part == "mouth":
                _drop_jaw(points, upright, used, moves)
            points[:, rows, :2] = np.array(neutral.shape) + moves
            hidden = np.searchsorted(used, sorted(set(own) - set(layout.anchors)))
            points[np.ix_(~_known(score, part, then), hidden)] = np.nan
    then = times - shifts.get("head", 0)
    seen = points[..., :2] if still_head else _posed(points, score, then)
    pixels = np.full((len(times), layout.size, 2), np.nan, np.float32)
    pixels[:, used] = SIZE / 2 + UNIT * seen * (-1 if mirrored else 1, 1)
    return Track(
        times=times,
        valid=_known(score, "head", then),
        points=pixels,
        layout=layout,
        metadata={"synthesised_from": score.recording},
        inputs=score.inputs,
    )


def _layout_of(score: Score) -> Layout:
    """The built-in layout that the parts' neutral shapes fit, or else one made of those shapes."""
    shapes = {
        tier.name: tier.neutral.shape
        for tier in score.tiers.values()
        if tier.neutral and tier.neutral.shape and tier.name not in (*CORNERS, WHOLE)
    }
    if not shapes or "head.yaw" not in score.curves:
        raise FacialScoreError(
            f"{score.recording} has no tracked face to play. Give a score made from landmarks or "
            "video, without a prefix to its tiers."
        )
    for layout in map(Layout.for_size, (58, 68, 468)):
        if all(len(layout.parts.get(part, ())) == len(shape) for part, shape in shapes.items()):
            return layout
    places = [[*place, 0.0] for shape in shapes.values() for place in shape]
    numbers = iter(range(len(places)))
    parts = {part: [next(numbers) for _ in shape] for part, shape in shapes.items()}
    own = Layout(
        "own", len(places), parts, shape=dict(enumerate(places)), outlines=[*parts.values()]
    )
    return complete(own, np.empty(0))


def _known(score: Score, tier: str, times: Floats) -> Bools:
    intervals = score.intervals.filter(tier=tier)
    rows = intervals["begin"].to_numpy()[1:].searchsorted(times + 1e-3, "right")
    return (intervals["phase"] != "unknown").to_numpy()[rows]


def _drop_jaw(points: Floats, layout: Layout, used: list[int], moves: Floats) -> None:
    """The chin, which no tier holds, follows the lower lip."""
    taken = {*layout.anchors, *(point for part in layout.parts.values() for point in part)}
    jaw = np.searchsorted(used, sorted(set(used) - taken))
    lip = [layout.parts["mouth"].index(point) for point in layout.roles.get("mouth.lower_lip", [])]
    if len(jaw) and lip:
        share = (points[0, jaw, 1] / points[0, jaw, 1].max()).clip(0) ** 2
        points[:, jaw, 1] += 0.8 * moves[:, lip, 1].mean(1, keepdims=True).clip(0) * share


def _posed(points: Floats, score: Score, times: Floats) -> Floats:
    """The head moves as its curves say: its axes overlap too freely to be told by intervals."""

    def curve(name: str) -> Floats:
        return bridged(score.curves[f"head.{name}"], times)

    angles = np.stack([-curve("yaw"), -curve("pitch"), curve("roll")], axis=1)
    turned = points @ Rotation.from_euler("YXZ", angles, degrees=True).as_matrix().mT[..., :2]
    centre = np.stack([curve("x"), -curve("y")], axis=1)
    return turned * np.exp(curve("forward") / 100)[:, None, None] + centre[:, None]
