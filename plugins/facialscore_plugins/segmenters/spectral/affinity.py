"""How alike two poses of a part are: the shape affinity times the appearance affinity.

A pose is a row: the part's displacement from neutral, then its histogram's, if there is video.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import frozen

from facialscore import Floats

from .shapes import RESIDUALS, Shapes, spline

_FIRMNESS = 3  # the anchors weigh this many times as much as the part
_PAIRS = 50_000  # compared at a time


def squared_distances(a: Floats, b: Floats) -> Floats:
    return np.square(a).sum(-1)[..., None] + np.square(b).sum(-1)[..., None, :] - 2 * a @ b.mT


@frozen(eq=False)
class Affinity:
    """`neutral` is a row like those of `Part.vectors`. Without `anchors`, distance is Euclidean."""

    neutral: Floats
    anchors: Floats
    sigmas: Floats  # of shape, and of appearance
    transform: str = "similarity"

    def between(self, a: Floats, b: Floats) -> Floats:
        return np.vstack([*self.blocks(a, b)])

    def blocks(self, a: Floats, b: Floats) -> Iterator[Floats]:
        """Rows of the (a, b) matrix. Each is divided by its largest entry, which is 1 already for
        a pose among `b`, so that a pose far from all of them still has a nearest."""
        size, widths, step = len(self.neutral), 2 * self.sigmas**2, max(_PAIRS // len(b), 200)
        for first in range(0, len(a), step):
            rows = a[first : first + step].astype(float)
            exponents = self.shape_distances(rows[:, :size], b[:, :size]) / widths[0]
            if b.shape[1] > size:
                exponents += squared_distances(rows[:, size:], b[:, size:]) / widths[1]
            yield np.exp((exponents.min(1, keepdims=True) - exponents).clip(-200))

    def scaled(self, poses: Floats) -> Floats:
        """Poses in sigmas: Euclidean distance between them is a quick guide to their affinity."""
        size = len(self.neutral)
        points = size // 2 if len(self.anchors) else 1
        widths = self.sigmas * [np.sqrt(points), 1]
        return poses / widths.repeat([size, poses.shape[1] - size])

    def shape_distances(self, a: Floats, b: Floats) -> Floats:
        """Squared, and for landmarks per point of the outline."""
        if not len(self.anchors):
            return squared_distances(a, b)
        residuals = RESIDUALS[self.transform](self._shapes(a), self._shapes(b), self._weights)
        return self._variance * residuals

    @cached_property
    def _spline(self) -> Floats:
        return spline(len(self.neutral) // 2)

    @cached_property
    def _weights(self) -> Floats:
        counts = [len(self._spline), len(self.anchors)]
        return np.divide([1, _FIRMNESS], counts).repeat(counts)

    @cached_property
    def _variance(self) -> float:
        shape = self._shapes(np.zeros((1, len(self.neutral))))[0]
        return float(abs(shape - np.average(shape, weights=self._weights)) ** 2 @ self._weights)

    def _shapes(self, displacements: Floats) -> Shapes:
        """The outline with the anchors, without which a brow's raise would be a mere shift."""
        x, y = np.split(displacements + self.neutral, 2, axis=1)
        anchors = np.tile(self.anchors @ [1, 1j], (len(x), 1))
        return np.hstack([x @ self._spline.T + 1j * (y @ self._spline.T), anchors])
