"""Rising times from a container's timestamps, which may be missing, repeated or out of order."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_LOOKAHEAD = 4  # frames; as many as encoders commonly reorder
_RESTART = 12  # a timestamp this many frames back starts a new count


def timed(stamped: Iterable[tuple[float | None, T]], step: float) -> Iterator[tuple[float, T]]:
    """Give each frame its time. Sound timestamps are kept as they are.

    A frame without a new timestamp is placed evenly between its neighbours, or else one usual
    `step` after the last.
    """
    last = None
    for stamps, frame in _windows(_continued(stamped, step)):
        later = (
            (wait, stamp)
            for wait, stamp in enumerate(stamps)
            if stamp is not None and (last is None or stamp > last + step / 100)
        )
        wait, stamp = next(later, (0, None))
        if stamp is None:
            last = 0.0 if last is None else last + step
        elif last is None or not wait:
            last = max(0.0, stamp - wait * step)
        else:
            last += (stamp - last) / (wait + 1)
        yield last, frame


def _continued(
    stamped: Iterable[tuple[float | None, T]], step: float
) -> Iterator[tuple[float | None, T]]:
    """Where files were joined and the count starts again, carry on from the time reached."""
    offset = expected = 0.0
    for stamp, frame in stamped:
        if stamp is not None:
            if expected > 0 and stamp + offset < expected - _RESTART * step:
                offset = expected - stamp
            expected = stamp = stamp + offset
        expected += step
        yield stamp, frame


def _windows(stamped: Iterable[tuple[float | None, T]]) -> Iterator[tuple[list[float | None], T]]:
    """Each frame, with the timestamps from it on. AVI gives them in decoding order: sort them."""
    stamps: list[float | None] = []
    frames: deque[T] = deque()
    for stamp, frame in stamped:
        frames.append(frame)
        stamps.append(stamp)
        known = iter(sorted(each for each in stamps if each is not None))
        stamps = [None if each is None else next(known) for each in stamps]
        if len(frames) > _LOOKAHEAD:
            yield stamps, frames.popleft()
            stamps = stamps[1:]
    yield from ((stamps[first:], frame) for first, frame in enumerate(frames))
