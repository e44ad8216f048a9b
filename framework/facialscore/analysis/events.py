"""An event while it is being put together from movements."""

from bisect import bisect_left, bisect_right

from attrs import define, field

from .channel import Channel
from .movements import Movement

STEP_PAUSE = 1.0  # seconds: a movement that goes on after a shorter pause is the same onset


@define(eq=False)
class Event:
    """`sign` is the way it leaves the level `base`. `steps` are its movements and phases."""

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

    @classmethod
    def opened_by(cls, movement: Movement, channel: Channel, base: float) -> "Event":
        sign = 1 if movement.travel > 0 else -1
        return cls(channel, sign, base, movement.begin, movement.begin_status)

    def depth(self, level: float) -> float:
        return self.sign * (level - self.base)

    def phase_of(self, movement: Movement) -> str:
        return "onset" if self.sign * movement.travel > 0 else "offset"

    def add(self, movement: Movement, phase: str | None = None) -> None:
        self.steps.append((movement, phase or self.phase_of(movement)))
        self.amplitude = max(self.amplitude, self.depth(movement.start), self.depth(movement.stop))
        self.end, self.end_status = movement.end, movement.end_status

    @property
    def frames(self) -> slice:
        """From the frame at or before its begin to the one at or after its end."""
        seconds = self.channel.timeline.seconds
        first = max(bisect_right(seconds, self.begin) - 1, 0)
        return slice(first, bisect_left(seconds, self.end) + 1)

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
            if movement.travel * way <= 0 or (same and _pause(same[-1], movement) > STEP_PAUSE):
                break
            same.append(movement)
        return same


def _pause(one: Movement, other: Movement) -> float:
    return max(other.begin - one.end, one.begin - other.end)
