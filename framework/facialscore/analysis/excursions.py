"""Finds excursions: events that leave neutral, may hold, and come back."""

from bisect import bisect_left
from typing import Any

import numpy as np
from attrs import define, field

from ..arrays import Floats
from .channel import Channel
from .events import STEP_PAUSE, Event
from .movements import Movement
from .timeline import runs

_RETURNED = 0.3  # an excursion is over when no more than this share of it is left
_DIP = 0.25  # seconds: an excursion that comes back sooner than this never ended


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


def _is_back(event: Event, level: Any, neutral: Any) -> Any:
    """Whether a level, or each of many, is near the event's start or near neutral."""
    near = _RETURNED * event.amplitude
    return (event.depth(level) < near) | (event.sign * (level - neutral) < near)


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
            if self._ends(event, movement, neutral, after):
                self._close(event, movement, neutral)
            elif self._matters(event, movement):
                event.add(movement)
        self._end_by_drift(self.end)
        if not movements:
            self._held_throughout()
        if self.current:
            self.current.end, self.current.end_status = self.end, "cut"
            self.events.append(self.current)
        return self.events

    def _frames(self, begin: float, end: float) -> slice:
        seconds = self.channel.timeline.seconds
        return slice(bisect_left(seconds, begin), bisect_left(seconds, end))

    def _open(self, movement: Movement, neutral: float) -> Event:
        """A movement from rest starts an event, unless it shows that one was under way."""
        before, after = movement.start - neutral, movement.stop - neutral
        outward = abs(after) > abs(before)
        unseen = movement.begin_status == "cut" and before * after > 0
        if outward and (abs(before) < 2 * self.channel.threshold or self.events or unseen):
            passing = before * after < 0 and not self._was_held(movement)
            base = neutral if unseen or passing else movement.start
            return Event.opened_by(movement, self.channel, base)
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
        before = self.channel.smooth[self._frames(movement.begin - _DIP, movement.begin)].tolist()
        level, near = movement.start, self.channel.threshold
        return bool(before) and level - near < min(before) and max(before) < level + near

    def _matters(self, event: Event, movement: Movement) -> bool:
        """Wobbles within an event are left out, but not a small step that completes its onset."""
        if not event.steps:
            return True
        last = event.steps[-1][0]
        goes_on = movement.travel * last.travel > 0 and movement.begin - last.end < _DIP
        least = 0.1 * event.amplitude if goes_on else 0.2 * event.amplitude
        return abs(movement.travel) >= max(least, 0 if goes_on else self.channel.threshold)

    def _ends(self, event: Event, move: Movement, neutral: float, after: Movement | None) -> bool:
        if event.sign * move.travel > 0:
            return False
        left = min(event.depth(move.stop), event.sign * (move.stop - neutral))
        if left > max(_RETURNED * event.amplitude, 0.5 * self.channel.threshold):
            return False
        if after is None or left < 0.1 * event.amplitude:
            return True
        if event.sign * after.travel < 0:  # the offset may fall in steps
            return after.begin - move.end > STEP_PAUSE or abs(after.travel) > 2 * left
        return after.begin - move.end > _DIP

    def _close(self, event: Event, movement: Movement, neutral: float) -> None:
        beyond = -max(event.depth(movement.stop), event.sign * (movement.stop - neutral))
        shifts = beyond > max(self.channel.threshold, 0.5 * event.amplitude)
        event.add(movement, "shift" if shifts else "offset")
        self.events.append(event)
        self.current = Event.opened_by(movement, self.channel, neutral) if shifts else None
        if self.current:
            self.current.add(movement, "shift")

    def _end_by_outdoing(self, movement: Movement) -> None:
        """A late, larger movement is an event of its own: a smile, say, after a slight stretch."""
        event = self.current
        if (
            event
            and movement.begin - event.end > STEP_PAUSE
            and event.sign * movement.travel > max(event.amplitude, self.channel.threshold)
        ):
            event.end, event.end_status = movement.begin, "interpolated"
            self.events.append(event)
            self.current = Event.opened_by(movement, self.channel, movement.start)

    def _end_by_drift(self, until: float) -> None:
        """End the current event if the curve has crept back to rest by then."""
        if not (event := self.current) or until - event.end < _DIP:
            return
        smooth, timeline = self.channel.smooth, self.channel.timeline
        last = bisect_left(timeline.seconds, until) - 1
        if not _is_back(event, smooth.item(last), self.neutral.item(last)):
            return
        frames = self._frames(event.end, until)
        first, stop = runs(_is_back(event, smooth[frames], self.neutral[frames]))
        if len(back := first[stop - first >= timeline.frames(_DIP)]):
            event.end, event.end_status = timeline.seconds[frames.start + back[0]], "interpolated"
            self.events.append(event)
            self.current = None

    def _held_throughout(self) -> None:
        frames = self._frames(self.begin, self.end)
        away = self.channel.smooth[frames] - self.neutral[frames]
        if abs(away).min() > 2 * self.channel.threshold:
            sign, base = 1 if away[0] > 0 else -1, float(self.neutral[frames][0])
            size = float(np.median(abs(away)))
            self.current = Event(self.channel, sign, base, self.begin, "cut", amplitude=size)
