"""One curve under analysis: its noise, and its strokes between zero crossings of the velocity."""

from functools import cached_property

import numpy as np
from attrs import frozen

from ..arrays import Floats, Ints
from .timeline import Timeline, runs
from .vocabulary import Action

_SLOWEST = 0.5  # smallest excursions a second: anything slower is drift
_STILL = 0.12  # of a stroke's top speed: slower than this is not part of it
_SMOOTHING = (0.015, 0.12)  # seconds: the least and the most


def jitter(values: Floats, timeline: Timeline) -> float:
    """The noise's standard deviation, from third differences, in which movement vanishes."""
    lag = timeline.frames(0.025)
    first, _ = timeline.pairs(3 * lag * timeline.step, 6000)
    frames = first + lag * np.arange(4)[:, None]
    rough = np.array([1, -3, 3, -1]) @ values[frames[:, timeline.known[frames].all(0)]]
    return float(np.median(abs(rough)) / 0.6745 / np.sqrt(20)) if len(rough) else 0.0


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
        return float(np.clip(wanted, _SMOOTHING[0] / step, max(_SMOOTHING[1] / step, 0.5)))

    @cached_property
    def smooth(self) -> Floats:
        reach = int(3 * self.width) + 1
        kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / self.width) ** 2)
        padded = np.pad(self.values.astype(float), reach, "edge")
        return np.convolve(padded, kernel / kernel.sum(), "valid")

    @cached_property
    def threshold(self) -> float:
        """The least excursion that is both large enough to count and surely not jitter."""
        left = self.noise / np.sqrt(max(1, 3.5 * self.width))
        return max(self.action.smallest, 8 * left)

    @cached_property
    def strokes(self) -> tuple[Ints, Ints]:
        """The first and last frames of each stretch in which the curve moves one way."""
        bridged = self.timeline.bridged
        velocity = np.diff(self.smooth) * (bridged[1:] & bridged[:-1])
        jitter = self.noise * min(1.4, 0.376 * self.width**-1.5)
        band = max(jitter, _SLOWEST * self.action.smallest * self.timeline.step)
        rises, falls = self._rises(velocity, band), self._rises(-velocity, band)
        first, last = np.concatenate([rises, falls], axis=1)
        far = abs(self.smooth[last] - self.smooth[first]) > 0.6 * self.threshold
        order = first[far].argsort()
        return first[far][order], last[far][order]

    def _rises(self, velocity: Floats, band: float) -> Ints:
        moving = velocity > band
        first, _ = runs(moving)
        if len(first):
            top = np.maximum.reduceat(velocity, first)
            moving[first[0] :] &= velocity[first[0] :] > _STILL * top.repeat(
                np.diff(first, append=len(velocity))
            )
        first, last = runs(moving)
        # A stroke that only hesitates, within the noise, goes on.
        hesitates = first[1:] - last[:-1] <= 2 * self.width - 1
        hesitates &= abs(self.smooth[first[1:]] - self.smooth[last[:-1]]) < 0.3 * self.threshold
        joined = np.flatnonzero(hesitates)
        return np.stack([np.delete(first, joined + 1), np.delete(last, joined)])
