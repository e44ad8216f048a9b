"""One curve under analysis: its noise, and its strokes between zero crossings of the velocity."""

from functools import cached_property

import numpy as np
from attrs import frozen

from ..arrays import Bools, Floats, Ints
from .jitter import jitter
from .timeline import Timeline, runs
from .vocabulary import Action

_SLOWEST = 0.5  # smallest excursions a second: anything slower is drift
_STILL = 0.12  # of a stroke's top speed: slower than this is not part of it
_SHOULDER = 0.15  # of a whole run: a slow part that goes this far is a stroke of its own
_SMOOTHING = (0.015, 0.12)  # seconds: the least and the most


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
        """Smoothed where it is slow, but never far from the data, so that a blink stays sharp."""
        fine = min(self.width, _SMOOTHING[0] / self.timeline.step)
        sharp, slack = _blur(self.values, fine), 2 * self.noise / np.sqrt(max(1, 3.5 * fine))
        return _blur(self.values, self.width).clip(sharp - slack, sharp + slack)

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
        """A run of rising frames gives its fast core, and any slow shoulder that goes far."""
        moving = velocity > band
        core = _fast(velocity, moving)
        first, last = runs(_fast(velocity, moving & ~core))
        whole, ends = runs(moving)
        run = whole.searchsorted(first, "right") - 1
        travel = abs(self.smooth[ends] - self.smooth[whole])[run]
        far = abs(self.smooth[last] - self.smooth[first]) > _SHOULDER * travel
        return np.hstack([self._joined(*runs(core)), [first[far], last[far]]])

    def _joined(self, first: Ints, last: Ints) -> Ints:
        """A stroke that only hesitates, within the noise, goes on."""
        hesitates = first[1:] - last[:-1] <= 2 * self.width - 1
        hesitates &= abs(self.smooth[first[1:]] - self.smooth[last[:-1]]) < 0.3 * self.threshold
        joined = np.flatnonzero(hesitates)
        return np.stack([np.delete(first, joined + 1), np.delete(last, joined)])


def _blur(values: Floats, width: float) -> Floats:
    reach = int(3 * width) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return np.convolve(np.pad(values.astype(float), reach, "edge"), kernel / kernel.sum(), "valid")


def _fast(velocity: Floats, moving: Bools) -> Bools:
    """The frames of each run that are not nearly still beside its fastest."""
    first, _ = runs(moving)
    first = np.append(0, first)
    top = np.maximum.reduceat(velocity * moving, first)
    return moving & (velocity > _STILL * top.repeat(np.diff(first, append=len(velocity))))
