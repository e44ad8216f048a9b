"""The samples around each stroke, scaled for fitting."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from ..arrays import Bools, Floats, Ints
from .channel import Channel
from .sigmoid import FAMILIES, Windows
from .timeline import Timeline

_SAMPLES = 36  # in a window; more frames than this are averaged in groups
_LEVEL_ERROR = 0.012  # of a stroke's travel: margins are long enough to find its levels this well,
_MARGIN = 0.5  # up to this many seconds
_TAIL = 0.7  # of its length: the least margin, for what is left of a slow start or finish


@frozen(eq=False)
class Pool:
    """The strokes of all channels in one list, with a first guess at each."""

    timeline: Timeline
    values: Floats  # (channels, frames)
    known: Bools
    owner: Ints  # the channel
    first: Ints  # frames of the stroke
    last: Ints
    low: Ints  # frames of its window
    high: Ints
    start: Floats
    travel: Floats
    middle: Floats
    half: Floats
    noise: Floats
    wander: Floats
    family: Ints  # 0 if the curve has no usual side, 1 towards it, 2 back from it

    @classmethod
    def of(cls, channels: Sequence[Channel]) -> "Pool":
        strokes = [channel.strokes for channel in channels]
        timeline, pairs = channels[0].timeline, list(zip(channels, strokes, strict=True))
        owner = np.arange(len(channels)).repeat([len(first) for first, _ in strokes])
        first, last = np.concatenate(strokes, axis=1)
        low, high = np.hstack([_extent(channel, *own) for channel, own in pairs])
        start, stop = np.hstack([channel.smooth[np.array(own)] for channel, own in pairs])
        noise, width, usual = np.array([(c.noise, c.width, c.action.usual) for c in channels]).T
        begin, end = timeline.times[first], timeline.times[last]
        unblurred = (end - begin) ** 2 - (3.5 * width[owner] * timeline.step) ** 2
        return cls(
            timeline,
            np.stack([channel.values for channel in channels]),
            np.stack([channel.timeline.known for channel in channels]),
            *(owner, first, last, low, high),
            start=start,
            travel=stop - start,
            middle=(begin + end) / 2,
            half=np.maximum(0.4 * np.sqrt(unblurred.clip(0)), timeline.step),
            noise=noise[owner],
            wander=np.array([c.wander for c in channels])[owner],
            family=(usual[owner] * np.sign(stop - start)).astype(int) % FAMILIES,
        )

    def windows(self, rows: Ints) -> Windows:
        owner, low, high = self.owner[rows, None], self.low[rows, None], self.high[rows, None]
        half, travel = self.half[rows], self.travel[rows]
        group = (high - low) // _SAMPLES + 1
        frames = low + group * np.arange(((high - low) // group).max() + 1)
        x, y, weight = np.zeros((3, *frames.shape))
        for offset in range(group.max()):
            frame = np.minimum(frames + offset, high)
            place = owner * self.known.shape[1] + frame
            seen = (frames + offset == frame) & (offset < group) & self.known.take(place)
            x += seen * self.timeline.times.take(frame)
            y += seen * (self.values.take(place) - self.start[rows, None])
            weight += seen
        some = np.maximum(weight, 1)
        x = np.where(weight > 0, x / some, self.timeline.times[np.minimum(frames, high)])
        scaled = [(x - self.middle[rows, None]) / half[:, None], y / some / travel[:, None], weight]
        x, y, weight = np.array(scaled, np.float32)
        noise, wander = ((each[rows] / travel) ** 2 for each in (self.noise, self.wander))
        shortest = 0.4 * self.timeline.step / half
        return Windows(x, y, weight, noise, wander, shortest, self.family[rows])


def _extent(channel: Channel, first: Ints, last: Ints) -> Ints:
    """Each stroke's window: its margins stop short of its neighbours, and of long gaps."""
    begins, stops = channel.timeline.stretches
    stretch = np.searchsorted(begins, first, "right") - 1
    travel = channel.smooth[last] - channel.smooth[first]
    needed = np.maximum((channel.noise / (_LEVEL_ERROR * travel)) ** 2, 1 + _TAIL * (last - first))
    margin = np.minimum(needed, channel.timeline.frames(_MARGIN)).round().astype(int)
    low = np.maximum(first - margin, begins[stretch])
    high = np.minimum(last + margin, stops[stretch] - 1)
    low[1:] = np.maximum(low[1:], np.minimum(last[:-1], first[1:]))
    high[:-1] = np.minimum(high[:-1], np.maximum(first[1:], last[:-1]))
    return np.stack([low, high])
