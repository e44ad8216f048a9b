"""How alike two poses of a part are: the shape affinity times the appearance affinity.

A pose is a row: the part's displacement from neutral, then its histogram's, if there is video.
"""

from functools import cached_property

import numpy as np
from attrs import frozen

from facialscore import Floats

from .shapes import RESIDUALS, Shapes, spline

_FIRMNESS = 3  # the anchors weigh about this many times as much as the part


def squared_distances(a: Floats, b: Floats) -> Floats:
    return np.square(a).sum(-1)[..., None] + np.square(b).sum(-1)[..., None, :] - 2 * a @ b.mT


@frozen(eq=False)
class Affinity:
    """`neutral` is a row like those of `Part.vectors`. Without `anchors`, distance is Euclidean."""

    neutral: Floats
    anchors: Floats
    sigmas: Floats  # of shape, and of appearance
    transform: str

    def exponents(self, a: Floats, b: Floats) -> Floats:
        """(a, b): minus the logarithm of the affinity."""
        size, widths = len(self.neutral), 2 * self.sigmas**2
        total = self.shape_distances(a[:, :size], b[:, :size]) / widths[0]
        if min(a.shape[1], b.shape[1]) > size:
            total += squared_distances(a[:, size:], b[:, size:]) / widths[1]
        return total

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
        return self._variance * RESIDUALS[self.transform](self._shapes(a), self._shapes(b))

    @cached_property
    def _spline(self) -> Floats:
        return spline(len(self.neutral) // 2)

    @cached_property
    def _variance(self) -> float:
        shape = self._shapes(np.zeros((1, len(self.neutral))))
        return float(shape.var() * shape.size / len(self._spline))

    def _shapes(self, displacements: Floats) -> Shapes:
        """The outline with the anchors, without which a brow's raise would be a mere shift."""
        x, y = np.split(displacements + self.neutral, 2, axis=1)
        copies = -(-_FIRMNESS * len(self._spline) // len(self.anchors))
        anchors = np.tile(self.anchors @ [1, 1j], (len(x), copies))
        return np.hstack([x @ self._spline.T + 1j * (y @ self._spline.T), anchors])
