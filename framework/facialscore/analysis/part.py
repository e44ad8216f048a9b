"""One part of the face, or one plain signal, as a segmenter receives it."""

from functools import cached_property

import numpy as np
from attrs import field, frozen

from ..arrays import Bools, Floats, Ints
from ..tracking.track import Frames
from .channel import Channel
from .jitter import jitter
from .timeline import Timeline

_COMPONENTS = 3
_TOGETHER = 0.15  # seconds
_NEXT_TO = 0.05  # seconds
_SAMPLE = 4000  # frames that decide the components


def cut_at(cuts: Ints, first: Ints, last: Ints, timeline: Timeline) -> Bools:
    """Whether one of the sorted cuts lies in, or next to, each stroke."""
    near = timeline.frames(_NEXT_TO)
    return cuts.searchsorted(first - near) < cuts.searchsorted(last + near, "right")


@frozen(eq=False, repr=False)
class Part:
    """Every array has a row per frame, and is filled in where the part is not `known`.

    `shapes` are the part's points with the head's pose removed, (frames, points, 2), and `anchors`
    the face's rigid points, (points, 2), both in outer eye-corner distances. The head and plain
    signals have neither. `features` are what the segmenter asked of the video.
    """

    name: str
    timeline: Timeline
    channels: list[Channel]
    curves: dict[str, Floats]
    shapes: Floats | None = None
    anchors: Floats | None = None
    features: dict[str, Frames] = field(factory=dict)
    neutral: Floats = field(factory=lambda: np.empty(0))  # a row like those of `vectors`

    @property
    def times(self) -> Floats:
        return self.timeline.times

    @property
    def known(self) -> Bools:
        return self.timeline.known

    @property
    def fps(self) -> float:
        return 1 / self.timeline.step

    @property
    def smallest(self) -> float:
        """The least excursion that counts as a movement."""
        return self.channels[0].action.smallest

    @cached_property
    def vectors(self) -> Floats:
        """(frames, dimensions): all x, then all y; without landmarks, the curves that move."""
        if self.shapes is None:
            return np.stack([channel.values for channel in self.channels]).T
        return self.shapes.T.reshape(-1, len(self.times)).T

    @cached_property
    def components(self) -> tuple[Floats, Floats]:
        """The mean of `vectors`, and their main directions as columns."""
        sample = self.vectors[np.flatnonzero(self.known)[:: self.known.sum() // _SAMPLE + 1]]
        mean = sample.mean(0)
        centred = sample - mean
        directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :_COMPONENTS]
        largest = directions[abs(directions).argmax(0), range(directions.shape[1])]
        return mean, directions * np.sign(largest)

    @cached_property
    def signal(self) -> Floats:
        """(frames, up to 3): the part's motion along its main directions, in its own unit."""
        mean, directions = self.components
        return (directions.T @ self.vectors.T - (mean @ directions)[:, None]).T.astype(float)

    @cached_property
    def noise(self) -> float:
        """The standard deviation of the jitter in a column of `signal`."""
        typical = np.sqrt(np.mean([jitter(each, self.timeline) ** 2 for each in self.signal.T]))
        return max(float(typical), self.smallest / 200)

    @cached_property
    def velocity_crossings(self) -> Ints:
        """The frames at which a curve's velocity leaves zero or returns to it, noise aside.

        Where several curves move together, the first of them speaks for the rest.
        """
        crossings = np.zeros(1, int)
        for channel in self.channels:
            ends = np.array(channel.strokes)
            following = crossings.searchsorted(ends)
            apart = abs(crossings.take([following - 1, following], mode="clip") - ends).min(0)
            noticed = cut_at(crossings[1:], ends[0], ends[1], self.timeline)
            new = (apart > self.timeline.frames(_TOGETHER)) | ~noticed
            crossings = np.union1d(crossings, ends[new])
        return crossings[1:]
