"""One curve under analysis: its noise, and the strokes in which it moves."""

from functools import cached_property

import numpy as np
from attrs import frozen

from ..arrays import Bools, Floats, Ints
from .jitter import jitter, wander
from .strokes import blur, find_strokes, left_of_noise
from .timeline import Timeline, covered
from .vocabulary import Action

_SLOWEST = 0.5  # smallest excursions a second: anything slower is drift
_FINE, _WIDEST = 0.015, 0.12  # seconds of smoothing
_SLACK = 3.0  # deviations of the noise: smoothing moves a frame no further
_SURE = 8.0  # deviations of the noise that no jitter reaches
_PARTIAL = 0.6  # of the threshold: an excursion may be made of strokes this small


@frozen(eq=False)
class Channel:
    """`values` has its gaps filled. `typical` is the curve's level on a typical face at rest."""

    action: Action
    values: Floats
    timeline: Timeline
    typical: float = 0.0

    @cached_property
    def noise(self) -> float:
        return max(jitter(self.values, self.timeline), self.action.smallest / 200)

    @cached_property
    def width(self) -> float:
        """The smoothing, in frames, that lifts the slowest small movement out of the noise."""
        step = self.timeline.step
        wanted = (self.noise / (1.5 * self.action.smallest * step)) ** (2 / 3)
        return float(np.clip(wanted, _FINE / step, max(_WIDEST / step, 0.5)))

    @cached_property
    def threshold(self) -> float:
        """The least excursion that is both large enough to count and surely not jitter."""
        return max(self.action.smallest, _SURE * self.noise * left_of_noise(self.width))

    @cached_property
    def smooth(self) -> Floats:
        """Smoothed where it is slow, but never far from the data, so that a blink stays sharp."""
        fine = _FINE / self.timeline.step
        sharp, slack = blur(self.values, fine), _SLACK * self.noise * left_of_noise(fine)
        return blur(self.values, self.width).clip(sharp - slack, sharp + slack)

    @cached_property
    def strokes(self) -> tuple[Ints, Ints]:
        """The first and last frames of each stretch in which the curve moves one way."""
        bridged, step = self.timeline.bridged, self.timeline.step
        of_velocity = self.noise * min(1.4, 0.376 * self.width**-1.5)
        band = max(of_velocity, _SLOWEST * self.action.smallest * step)
        free, least = bridged[1:] & bridged[:-1], _PARTIAL * self.threshold
        first, last = find_strokes(self.smooth, free, band, self.width, least)
        return np.sort(first), last[first.argsort()]

    @cached_property
    def held(self) -> Bools:
        """The known frames outside the strokes; a turning point counts."""
        first, last = self.strokes
        return self.timeline.known & ~covered(first + 1, last, len(self.values))

    @cached_property
    def wander(self) -> float:
        return wander(self.values, self.held, self.timeline)
