"""Groups one curve's movements into events: bouts, and excursions from neutral."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np
from attrs import define, field

from ..arrays import Floats
from .channel import Channel
from .movements import Movement
from .vocabulary import Bout

_RETURNED = 0.3  # an excursion is over when no more than this share of it is left
_STEP_PAUSE = 1.0  # seconds: a movement that goes on after a shorter pause is the same onset
_DIP = 0.25  # seconds: an excursion that comes back sooner than this never ended
_ALIKE = 4.0  # the strokes of a bout differ in size by less than this factor


@define(eq=False)
class Event:
    """`sign` is the way it leaves the level `base`. `steps` are its movements, with their phases."""

    channel: Channel
    sign: int
    base: float
    begin: float
    begin_status: str
    end: float = 0.0
    end_status: str = "cut"
    steps: list[tuple[Movement, str]] = field(factory=list)
    amplitude: float = 0.0
    label: str | None = None
    cycles: float | None = None  # None unless it is a bout
    side: str | None = None

    def depth(self, level: float) -> float:
        return self.sign * (level - self.base)

    def phase_of(self, movement: Movement) -> str:
        return "onset" if self.sign * movement.travel > 0 else "offset"

    def add(self, movement: Movement, phase: str | None = None) -> None:
        self.steps.append((movement, phase or self.phase_of(movement)))
        self.amplitude = max(self.amplitude, self.depth(movement.start), self.depth(movement.stop))
        self.end, self.end_status = movement.end, "cut" if movement.end_cut else "measured"

    @property
    def frames(self) -> slice:
        """From the frame at or before its begin to the one at or after its end."""
        first, last = self.channel.timeline.times.searchsorted((self.begin + 1e-7, self.end))
        return slice(max(first - 1, 0), last + 1)

    @property
    def onset(self) -> Movement | None:
        """The last movement of the onset, which may rise in steps."""
        rising = self._same_way(self.steps, self.sign)
        return rising[-1] if rising and rising[0].begin <= self.begin else None

    @property
    def offset(self) -> Movement | None:
        """The first movement of the offset."""
        way = self.steps[-1][0].travel if self.cycles else -self.sign
        falling = self._same_way(self.steps[::-1], way)
        return falling[-1] if falling and falling[0].end >= self.end else None

    @staticmethod
    def _same_way(steps: list[tuple[Movement, str]], way: float) -> list[Movement]:
        same: list[Movement] = []
        for movement, _ in steps:
            if movement.travel * way <= 0 or (same and _pause(same[-1], movement) > _STEP_PAUSE):
                break
            same.append(movement)
        return same


def _pause(one: Movement, other: Movement) -> float:
    return max(other.begin - one.end, one.begin - other.end)


def _opened_by(movement: Movement, channel: Channel, base: float) -> Event:
    status = "cut" if movement.begin_cut else "measured"
    return Event(channel, 1 if movement.travel > 0 else -1, base, movement.begin, status)


def find_bouts(
    movements: list[Movement], channel: Channel, bout: Bout, least: float
) -> tuple[list[Event], list[Movement]]:
    """The bouts whose larger strokes reach `least`, and the movements left over."""

    def quick(movement: Movement) -> bool:
        return movement.end - movement.begin <= bout.longest_stroke

    linked = [
        one.travel * other.travel < 0
        and other.begin - one.end <= bout.longest_pause
        and quick(one)
        and quick(other)
        and (bout.fewest > 3 or 1 / _ALIKE < -one.travel / other.travel < _ALIKE)
        for one, other in pairwise(movements)
    ] + [False]
    bouts, others, first = [], [], 0
    while first < len(movements):
        last = first
        while linked[last] and last - first + 1 < bout.most:
            last += 1
        strokes = movements[first : last + 1]
        sizes = sorted(abs(stroke.travel) for stroke in strokes)
        if (
            len(strokes) >= bout.fewest
            and (len(strokes) > 2 or strokes[0].travel * bout.first >= 0)
            and strokes[0].end - strokes[0].begin <= bout.longest_first
            and (size := sizes[len(sizes) * 2 // 3]) >= least
        ):
            event = _opened_by(strokes[0], channel, strokes[0].start)
            event.label, event.cycles = bout.label, len(strokes) / 2
            if _is_tail(movements[last + 1 : last + 2], strokes[-1], event):
                strokes.append(movements[last + 1])
            for stroke in strokes:
                event.add(stroke)
            event.amplitude = size
            bouts.append(event)
            first += len(strokes)
        else:
            others.append(movements[first])
            first += 1
    return bouts, others


def _is_tail(following: list[Movement], last: Movement, bout: Event) -> bool:
    """Whether the next movement only finishes the bout's return, as lids do after a blink."""
    return any(
        tail.begin - last.end < _DIP
        and 0 < tail.travel / last.travel < 1
        and abs(tail.stop - bout.base) < abs(last.stop - bout.base)
        for tail in following
    )


def find_excursions(movements: list[Movement], channel: Channel, neutral: Floats) -> list[Event]:
    """Events that leave neutral and come back, in each stretch between long gaps."""
    timeline, begins = channel.timeline, [movement.begin for movement in movements]
    frames = np.searchsorted(timeline.times, begins).clip(0, len(neutral) - 1)
    paired = list(zip(movements, neutral[frames].tolist(), strict=True))
    events = []
    for first, stop in zip(*timeline.stretches, strict=True):
        begin, end = timeline.edges[[first, stop]].tolist()
        walk = _Walk(channel, neutral, begin, end)
        events += walk.through(paired[bisect_left(begins, begin) : bisect_left(begins, end)])
    for event in events:
        event.label = channel.action.rise if event.sign > 0 else channel.action.fall
    return events


@define
class _Walk:
    """Follows a curve through one stretch, knowing at each movement whether it is in an event."""

    channel: Channel
    neutral: Floats
    begin: float
    end: float
    events: list[Event] = field(factory=list)
    current: Event | None = None

    def through(self, movements: list[tuple[Movement, float]]) -> list[Event]:
        following = [movement for movement, _ in movements[1:]]
        for (movement, neutral), after in zip(movements, [*following, None], strict=False):
            self._end_by_drift(movement.begin)
            self._end_by_outdoing(movement)
            event = self.current = self.current or self._open(movement, neutral)
            small = abs(movement.travel) < max(self.channel.threshold, 0.2 * event.amplitude)
            if self._ends(event, movement, neutral, after):
                self._close(event, movement, neutral)
            elif not (small and event.steps):
                event.add(movement)
        self._end_by_drift(self.end)
        if not movements:
            self._held_throughout()
        if self.current:
            self.current.end, self.current.end_status = self.end, "cut"
            self.events.append(self.current)
        return self.events

    def _frames(self, begin: float, end: float) -> slice:
        return slice(*self.channel.timeline.times.searchsorted((begin, end)))

    def _open(self, movement: Movement, neutral: float) -> Event:
        """A movement from rest starts an event, unless it shows that one was under way."""
        before, after = movement.start - neutral, movement.stop - neutral
        outward = abs(after) > abs(before)
        unseen = movement.begin_cut and before * after > 0
        if outward and (abs(before) < 2 * self.channel.threshold or self.events or unseen):
            passing = before * after < 0 and not self._was_held(movement)
            base = neutral if unseen or passing else movement.start
            return _opened_by(movement, self.channel, base)
        sign, since = 1 if before > 0 else -1, self.events[-1].end if self.events else self.begin
        event = Event(self.channel, sign, neutral, since, "interpolated" if self.events else "cut")
        frames = self._frames(since, movement.begin)
        at_rest = np.flatnonzero(sign * (self.channel.smooth[frames] - neutral) < 0.2 * abs(before))
        if len(at_rest):
            event.begin = float(self.channel.timeline.times[frames][at_rest[-1]])
            event.begin_status = "interpolated"
        event.amplitude = abs(before)
        return event

    def _was_held(self, movement: Movement) -> bool:
        before = self.channel.smooth[self._frames(movement.begin - _DIP, movement.begin)]
        return len(before) > 0 and abs(before - movement.start).max() < self.channel.threshold

    def _ends(self, event: Event, move: Movement, neutral: float, after: Movement | None) -> bool:
        if event.sign * move.travel > 0:
            return False
        left = min(event.depth(move.stop), event.sign * (move.stop - neutral))
        if left > max(_RETURNED * event.amplitude, 0.5 * self.channel.threshold):
            return False
        if after is None or left < 0.1 * event.amplitude:
            return True
        if event.sign * after.travel < 0:  # the offset may fall in steps
            return after.begin - move.end > _STEP_PAUSE or abs(after.travel) > 2 * left
        return after.begin - move.end > _DIP

    def _close(self, event: Event, movement: Movement, neutral: float) -> None:
        beyond = -max(event.depth(movement.stop), event.sign * (movement.stop - neutral))
        shifts = beyond > max(self.channel.threshold, 0.5 * event.amplitude)
        event.add(movement, "shift" if shifts else "offset")
        self.events.append(event)
        self.current = _opened_by(movement, self.channel, neutral) if shifts else None
        if self.current:
            self.current.add(movement, "shift")

    def _end_by_outdoing(self, movement: Movement) -> None:
        """A late, larger movement is an event of its own: a smile, say, after a slight stretch."""
        event = self.current
        if (
            event
            and movement.begin - event.end > _STEP_PAUSE
            and event.sign * movement.travel > max(event.amplitude, self.channel.threshold)
        ):
            event.end, event.end_status = movement.begin, "interpolated"
            self.events.append(event)
            self.current = _opened_by(movement, self.channel, movement.start)

    def _end_by_drift(self, until: float) -> None:
        """End the current event if the curve has crept back to rest by then."""
        if not (event := self.current) or until - event.end < _DIP:
            return
        frames = self._frames(event.end, until)
        smooth = self.channel.smooth[frames]
        if not len(smooth):
            return
        rest = event.sign * np.maximum(event.sign * self.neutral[frames], event.sign * event.base)
        back = event.sign * (smooth - rest) < _RETURNED * event.amplitude
        if back[-1] and back[-self.channel.timeline.frames(_DIP) :].all():
            since = len(back) - back[::-1].argmin() if not back.all() else 0
            event.end = float(self.channel.timeline.times[frames][since])
            event.end_status = "interpolated"
            self.events.append(event)
            self.current = None

    def _held_throughout(self) -> None:
        frames = self._frames(self.begin, self.end)
        away = self.channel.smooth[frames] - self.neutral[frames]
        if abs(away).min() > 2 * self.channel.threshold:
            sign, base = 1 if away[0] > 0 else -1, float(self.neutral[frames][0])
            size = float(np.median(abs(away)))
            self.current = Event(self.channel, sign, base, self.begin, "cut", amplitude=size)
