"""Decides which of a part's candidate events are real, and what each is called."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ..arrays import Floats
from .bouts import find_bouts
from .channel import Channel
from .events import Event
from .excursions import find_excursions
from .movements import Movement
from .part import Part
from .pose_effects import leak_rate
from .vocabulary import kind_of

_BLINK_DEPTH = 0.18  # of the eye's neutral aperture
_CLOSED = 0.6
_SMILE_LIFT = 0.2  # of the widening: corners that rise less than this only stretch
_LEAST_LIFT = 0.018  # face units
_BRIEFEST_SMILE = 0.2  # seconds near its height
_SYLLABLE = 0.6  # seconds: shorter shapes of the mouth during speech are the speech
_TOGETHER = 0.15  # seconds: onsets this near are one movement
_LASTING = 1.0  # seconds
_ONE_SIDED = 0.5


class _Spans:
    """Events in order of time, for asking which of them touch a span."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = sorted(events, key=lambda event: event.begin)
        self.begins = [event.begin for event in self.events]
        self.reach = list(accumulate((event.end for event in self.events), max))

    def touching(self, begin: float, end: float) -> list[Event]:
        near = self.events[bisect_left(self.reach, begin) : bisect_right(self.begins, end)]
        return [event for event in near if event.end >= begin]


def find_events(
    part: Part,
    movements: Sequence[list[Movement]],
    neutrals: Sequence[Floats],
    rotation: Floats | None,
) -> list[Event]:
    """The part's events, in order, from the movements and neutral of each of its channels."""
    kind = kind_of(part.name) if part.shapes is not None else ""
    events: list[Event] = []
    for axis, (channel, moves, neutral) in enumerate(
        zip(part.channels, movements, neutrals, strict=True)
    ):
        bouts: list[Event] = []
        if bout := channel.action.bout:
            depth = _BLINK_DEPTH * float(np.median(neutral)) if kind == "eye" else 0
            bouts, moves = find_bouts(moves, channel, bout, max(channel.threshold, depth))
        found = bouts + find_excursions(moves, channel, neutral)
        turning = rotation
        if part.name == "head" and rotation is not None:
            turning = rotation[np.arange(3) != axis]
        events += _real(found, channel, turning)
    for event in events if kind else ():
        _refine(event, part, kind)
    if len(part.channels) > 1:
        others = _Spans(events)
        events = [e for e in events if e.label and not _belongs_to_another(e, others)]
    events = sorted((event for event in events if event.label), key=lambda e: (e.begin, -e.end))
    _settle_shifts(events)
    return events


def _settle_shifts(events: list[Event]) -> None:
    """A movement shifts between two poses only if both of them turned out to be events."""
    shifts = Counter(move for event in events for move, phase in event.steps if phase == "shift")
    for event in events if shifts else ():
        for number, (move, phase) in enumerate(event.steps):
            if phase == "shift" and shifts[move] == 1:
                event.steps[number] = move, event.phase_of(move)


def _real(events: list[Event], channel: Channel, rotation: Floats | None) -> list[Event]:
    """Those that are larger than noise and than what the head's turning could have caused."""
    action, timeline = channel.action, channel.timeline
    least = np.full(len(events), channel.threshold)
    if events and rotation is not None and action.head_leak:
        rate = min(action.head_leak, 2 * leak_rate(channel.smooth, rotation, timeline))
        turn = _head_turn(events, rotation, timeline.times)
        least = np.hypot(least, rate * turn)
    return [
        event
        for event, smallest in zip(events, least.tolist(), strict=True)
        if event.amplitude >= smallest
        and (event.end - event.begin >= action.briefest or event.end_status == "cut")
    ]


def _head_turn(events: list[Event], rotation: Floats, times: Floats) -> Floats:
    """How far the head turns as each event sets in; for a long one, only as far as it stays so."""
    begin, end = np.array([(event.begin, event.end) for event in events]).T
    risen = [e.end if e.cycles or not (onset := e.onset) else onset.end for e in events]

    def poses(first: Floats, last: Floats) -> Floats:
        frames = times[:-1].searchsorted(np.linspace(first, last, 9, axis=1))  # quicker in order
        return rotation.take(frames.T, axis=1)

    early = poses(begin - _TOGETHER, np.add(risen, _TOGETHER))
    turn = np.linalg.norm(np.ptp(early, axis=1), axis=0)
    stays = np.median(np.linalg.norm(poses(begin, end) - early[:, :1], axis=0), axis=0)
    lasting = (end - begin > _LASTING) & [not event.cycles for event in events]
    turn = np.where(lasting, np.minimum(turn, stays), turn)
    for number, event in enumerate(events):
        if _is_rhythm(event):  # the head may be on its way elsewhere as it nods or shakes
            ends = times[:-1].searchsorted([(move.begin, move.end) for move, _ in event.steps])
            turn[number] = np.median(np.linalg.norm(np.diff(rotation[:, ends]), axis=0))
    return turn


def _is_rhythm(event: Event) -> bool:
    return event.label in ("nod", "shake") and len(event.steps) > 2


def _refine(event: Event, part: Part, kind: str) -> None:
    if kind in ("eye", "brow", "corner"):
        event.side = part.name.partition("_")[0]
    if kind == "eye" and event.label == "narrow" and event.amplitude > _CLOSED * event.base:
        event.label = "close"
    if kind != "mouth" or event.channel.action.curve == "opening":
        return
    frames = event.frames
    depth = event.sign * (event.channel.smooth[frames] - event.base)
    shallowest, deepest = depth.argmin(), depth.max()
    if depth[shallowest] > 0.5 * deepest:  # it was never seen near rest
        return
    high = np.flatnonzero(depth >= 0.7 * deepest)

    def gain(curve: str) -> float:
        """The curve's change from the event's shallowest frame to its deepest ones."""
        values = part.curves[curve][frames]
        return float(values[high].sum() / len(high) - values[shallowest])

    if "left_excursion" in part.curves:
        left, right = abs(gain("left_excursion")), abs(gain("right_excursion"))
        one_sided = min(left, right) < _ONE_SIDED * max(left, right)
        event.side = "both" if not one_sided else "left" if left > right else "right"
    if event.label == "smile":
        brief = len(high) < part.timeline.frames(_BRIEFEST_SMILE) and event.end_status != "cut"
        least = max(_SMILE_LIFT * gain("width"), _LEAST_LIFT * (1 if event.side == "both" else 0.5))
        if brief or ("lift" in part.curves and gain("lift") < least):
            event.label = "stretch"


def _belongs_to_another(event: Event, others: _Spans) -> bool:
    """Whether it is only a side of another event, as the lips part in a smile."""
    length = event.end - event.begin
    for other in others.touching(event.begin, event.end):
        if other.channel is event.channel or not other.label:
            continue
        if min(event.end, other.end) - max(event.begin, other.begin) < 0.6 * length:
            continue
        if other.label == "speech":
            if length < _SYLLABLE:
                return True
        elif _is_rhythm(event) and not (
            _is_rhythm(other) and other.amplitude > 2 * event.amplitude
        ):
            continue
        elif _strength(event) < _strength(other) and _move_together(event, other):
            return True
    return False


def _strength(event: Event) -> float:
    """A smile accounts for the lips that part with it, unless they part far more than it widens."""
    weight = {"smile": 3, "speech": 10, "nod": 2, "shake": 2}.get(event.label or "", 1)
    return weight * event.amplitude / event.channel.action.smallest


def _move_together(event: Event, other: Event) -> bool:
    """Whether the event sets in while the other is moving, or both were already under way."""
    if not event.steps or event.begin_status != "measured":
        return event.begin <= other.begin + _TOGETHER or not other.steps
    first = event.steps[0][0]
    return any(
        first.begin < move.end + _TOGETHER and move.begin < first.end + _TOGETHER
        for move, _ in other.steps
    )
