"""Finds bouts: blinks, nods, shakes and speech, which are quick strokes back and forth."""

from itertools import pairwise

from .channel import Channel
from .events import Event
from .movements import Movement
from .vocabulary import Bout

_ALIKE = 4.0  # neighbouring strokes of a short bout differ in size by less than this factor
_LONGEST_HIDDEN = 1.5  # seconds
_TAIL_PAUSE, _LONGEST_TAIL = 0.25, 0.8  # seconds


def find_bouts(
    movements: list[Movement], channel: Channel, bout: Bout, least: float
) -> tuple[list[Event], list[Movement]]:
    """The bouts whose larger strokes reach `least`, and the movements left over.

    A bout that leaves the curve elsewhere hides a movement, which is among those: a blink that
    reopens into a squint, say.
    """

    def quick(movement: Movement) -> bool:
        return movement.end - movement.begin <= bout.longest_stroke

    linked = [
        other.begin - one.end <= bout.longest_pause
        and quick(one)
        and quick(other)
        # A long bout goes on past a small stroke that was missed.
        and (bout.fewest > 3 or _undoes(one, other))
        for one, other in pairwise(movements)
    ] + [False]
    bouts, others, first = [], [], 0
    while first < len(movements):
        last = first
        while linked[last] and last - first + 1 < bout.most:
            last += 1
        strokes = movements[first : last + 1]
        sizes = sorted(abs(stroke.travel) for stroke in strokes)
        ways = 1 + sum(one.travel * other.travel < 0 for one, other in pairwise(strokes))
        if (
            ways >= bout.fewest
            and (len(strokes) > 2 or strokes[0].travel * bout.first >= 0)
            and strokes[0].end - strokes[0].begin <= bout.longest_first
            and (size := sizes[len(sizes) * 2 // 3]) >= least
        ):
            event = Event.opened_by(strokes[0], channel, strokes[0].start)
            event.label, event.cycles = bout.label, ways / 2
            while (last := last + 1) < len(movements) and _is_tail(movements[last], strokes, event):
                strokes.append(movements[last])
            for stroke in strokes:
                event.add(stroke)
            event.amplitude = size
            bouts.append(event)
            whole = "cut" not in (event.begin_status, event.end_status)
            if whole and abs(strokes[-1].stop - event.base) >= channel.threshold:
                others.append(_hidden(strokes))
            first += len(strokes)
        else:
            others.append(movements[first])
            first += 1
    return bouts, others


def _undoes(one: Movement, other: Movement) -> bool:
    """Whether the second goes back, and about as far."""
    return one.travel * other.travel < 0 and 1 / _ALIKE < -one.travel / other.travel < _ALIKE


def _hidden(strokes: list[Movement]) -> Movement:
    first, last = strokes[0], strokes[-1]
    begin = max(first.begin, last.end - _LONGEST_HIDDEN)
    length = last.end - begin
    travel, doubt = last.stop - first.start, length / 3
    way = first.start, last.stop, travel, abs(travel) / length
    return Movement(begin, last.end, *way, doubt, doubt, "interpolated", "interpolated")


def _is_tail(movement: Movement, strokes: list[Movement], bout: Event) -> bool:
    """Whether a movement only finishes the bout's return, as lids do after a blink."""
    return (
        movement.begin - strokes[-1].end < _TAIL_PAUSE
        and movement.end - strokes[-1].end < _LONGEST_TAIL
        and movement.travel * strokes[-1].travel > 0
        and abs(movement.stop - bout.base) < abs(strokes[-1].stop - bout.base) + _slack(bout)
        and bout.channel.threshold < abs(movement.travel) < max(abs(s.travel) for s in strokes)
    )


def _slack(bout: Event) -> float:
    """It may have begun short of rest, as the second of two blinks does."""
    return 1.5 * bout.channel.threshold
