"""Divides a track into its parts."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from ..arrays import Bools, Floats, Ints
from ..errors import FacialScoreError, unknown_name
from ..threads import side_by_side
from ..tracking.track import Frames, Track
from .blink_drag import possible_drag, without_drag
from .channel import Channel
from .jitter import steadiest, unsteady, whipping
from .measures import measures_of, points_of, typical, weights
from .part import Part
from .pose import Face, remove_pose
from .pose_effects import remove_pose_effect
from .timeline import Timeline, restore_missing
from .vocabulary import ACTIONS, CORNERS, OTHER_PART, WHOLE, kind_of, signal_action

# Degrees of head turn beyond which a tracker only guesses at a part.
_FAR_SIDE_YAW, _YAW, _PITCH = 45, 60, 50


@frozen
class _Spaced:
    """A track's features, with a row for each of its missing frames too."""

    features: Frames
    rows: Ints

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.rows), *self.features.shape[1:])

    def __getitem__(self, frames: slice, /) -> Floats:
        rows = self.rows[frames]
        return self.features[rows[0] : rows[-1] + 1][rows - rows[0]]


def divide(track: Track, names: Sequence[str], mirrored: bool) -> tuple[list[Part], Floats | None]:
    """The layout's parts, the head, any further parts named, and the signals.

    Also returns the head's rotation, (3, frames) in degrees, where there are landmarks.
    """
    step = 1 / track.fps
    times, places = restore_missing(track.times, step)
    parts, rotation = [], None
    if track.points is not None and track.layout is not None:
        face = remove_pose(track, places, len(times), mirrored)
        rows = np.searchsorted(places, np.arange(len(times)), "right") - 1
        features: dict[str, Frames] = {k: _Spaced(f, rows) for k, f in track.features.items()}
        head = _head(face, Timeline(times, face.found, step))
        rotation = np.stack([channel.smooth for channel in head.channels[:3]])
        drag, whipped = possible_drag(face, head.timeline), whipping(rotation, head.timeline)
        extra = [name for name in (*CORNERS, WHOLE) if points_of(name, face.layout)]
        offered = dict.fromkeys([*face.layout.parts, *extra])
        for name in names:
            if name not in (*offered, "head"):
                raise unknown_name("part", name, (*offered, "head"))

        def part(name: str) -> Part:
            timeline = Timeline(times, _measurable(name, face, rotation), step)
            return evolve(_steady_part(name, face, timeline, drag, whipped), features=features)

        wanted = [name for name in offered if name in face.layout.parts or name in names]
        parts = [*side_by_side(part, wanted, len(times)), head]
    elif names:
        raise FacialScoreError("--parts needs landmarks, and this input has only signals.")
    for name, samples in track.signals.items():
        values = np.full(len(times), np.nan)
        values[places] = np.where(track.valid, samples, np.nan)
        parts.append(_signal(name, values, Timeline(times, np.isfinite(values), step)))
    if len({part.name for part in parts}) < len(parts):
        raise FacialScoreError("A signal or a part has the name of another tier. Rename it.")
    return parts, rotation


def _measurable(name: str, face: Face, rotation: Floats) -> Bools:
    yaw, pitch, _ = rotation
    away = {"left": yaw, "right": -yaw}.get(name.partition("_")[0], 0 * yaw)
    facing = (away < _FAR_SIDE_YAW) & (abs(yaw) < _YAW) & (abs(pitch) < _PITCH)
    seen = [np.isfinite(face.points[0, face.rows[point]]) for point in _involved(name, face)]
    return face.found & facing & np.all(seen, axis=0)


def _involved(name: str, face: Face) -> list[int]:
    """The part's own points, then those that its curves are measured from."""
    measures = measures_of(name, face.layout).values()
    measured = [point for measure in measures for _, point in measure]
    return list(dict.fromkeys([*points_of(name, face.layout), *measured]))


def _steady_part(name: str, face: Face, timeline: Timeline, drag: Floats, whipped: Bools) -> Part:
    """The part, unknown wherever its tracking is unsteady."""
    part = _face_part(name, face, timeline, drag)
    if timeline.known.any():
        slipping = whipped & (kind_of(name) in ("mouth", "corner"))  # the lips are lost first
        guessed = unsteady(part.vectors.T, part.components[1], slipping, timeline) & timeline.known
        if guessed.any():
            steady = Timeline(timeline.times, timeline.known & ~guessed, timeline.step)
            return _face_part(name, face, steady, drag)
    return part


def _face_part(name: str, face: Face, timeline: Timeline, drag: Floats) -> Part:
    layout, involved = face.layout, _involved(name, face)
    points = remove_pose_effect(
        timeline.fill(face.of(involved)), timeline.fill(face.view), timeline
    )
    flat, measures = points.reshape(-1, len(timeline.times)), measures_of(name, layout)
    curves = {}
    if measures:
        plain = np.array([weights(measure, involved) for measure in measures.values()])
        steady = steadiest(plain, flat, timeline)
        shift = (plain - steady) @ flat[:, :: len(timeline.times) // 2000 + 1].mean(1)
        curves = dict(zip(measures, steady @ flat + shift[:, None], strict=True))
    if kind_of(name) in ("brow", "nose"):
        curves = {key: without_drag(curve, drag, timeline) for key, curve in curves.items()}
    channels = [
        Channel(action, curves[action.curve], timeline, typical(measures[action.curve], layout))
        for action in ACTIONS.get(kind_of(name), ())
        if action.curve in curves
    ]
    shapes = np.ascontiguousarray(points[:, : len(set(points_of(name, layout)))]).T
    anchors = np.array([layout.shape[point][:2] for point in layout.anchors])
    anchors -= anchors.mean(0)
    part = Part(name, timeline, channels, curves, shapes, anchors)
    if not channels:
        moved = part.signal[:, 0] / np.sqrt(shapes.shape[1]) if timeline.known.any() else flat[0]
        curves[OTHER_PART.curve] = moved
        channels.append(Channel(OTHER_PART, moved, timeline))
    return part


def _head(face: Face, timeline: Timeline) -> Part:
    curves = {name: timeline.fill(curve) for name, curve in face.head.items()}
    channels = [Channel(action, curves[action.curve], timeline) for action in ACTIONS["head"]]
    return Part("head", timeline, channels, curves)


def _signal(name: str, values: Floats, timeline: Timeline) -> Part:
    values = timeline.fill(values)
    seen = values[timeline.known] if timeline.known.any() else values
    action = signal_action(name, *np.percentile(seen, [0.1, 50, 99.9]).tolist())
    return Part(name, timeline, [Channel(action, values, timeline)], {"": values})
