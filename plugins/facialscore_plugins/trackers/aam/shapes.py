"""The shape model of equation 4. A shape is a vector of complex points, x + iy."""

import cmath
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from facialscore import Floats, Ints

from ..mesh.square import Square

Shape = NDArray[np.complexfloating[Any, Any]]

_MOST_MODES = 60
_LIMIT = 4  # standard deviations
_TOGETHER = 0.5  # the share of the covariance between parts that is believed


def as_shape(points: Floats) -> Shape:
    return points[..., 0] + 1j * points[..., 1]


def as_points(shape: Shape) -> Floats:
    return np.stack([shape.real, shape.imag], axis=-1)


def extent(shape: Shape) -> float:
    return float(max(np.ptp(shape.real), np.ptp(shape.imag)))


@frozen(eq=False, slots=False)
class ShapeModel:
    """`mean` is centred, with an extent of 1. `modes` are U_s, in rows, and `spread` their SDs."""

    mean: Shape
    modes: Shape
    spread: Floats

    @staticmethod
    def learn(shapes: Shape, groups: Sequence[Ints]) -> "ShapeModel":
        """Procrustes alignment, then PCA.

        In a few examples, parts move together by chance. Weakening the covariance between `groups`
        of points lets one eye close without the other, though no example shows it.
        """
        centred = shapes - shapes.mean(1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        mean = np.linalg.svd(centred, full_matrices=False)[2][0]
        mean = mean * (centred @ mean.conj()).sum()  # turned as the examples are, on average
        mean /= extent(mean)
        moves = aligned(shapes, mean) - mean
        alone = [moves * np.isin(np.arange(len(mean)), group) for group in groups]
        rows = np.vstack([moves * _TOGETHER**0.5, np.vstack(alone) * (1 - _TOGETHER) ** 0.5])
        rigid = similarities(mean)
        rows -= (rows @ rigid.conj().T).real @ rigid
        _, sizes, modes = np.linalg.svd(rows.view(float), full_matrices=False)
        spread = sizes[:_MOST_MODES] / len(shapes) ** 0.5
        spread = spread[spread > 1e-4]
        return ShapeModel(mean, modes[: len(spread)].copy().view(complex), spread)

    @cached_property
    def _to_pose(self) -> Shape:
        return self.mean.conj() / np.vdot(self.mean, self.mean)

    def pose(self, shape: Shape) -> tuple[complex, complex]:
        """The centre, and the scale and rotation as one factor, that carry the mean to `shape`."""
        return complex(shape.sum()) / len(shape), complex(self._to_pose @ shape) or 1

    def square_of(self, shape: Shape) -> Square:
        centre, turn = self.pose(shape)
        return Square(centre.real, centre.imag, abs(turn), cmath.phase(turn))

    def mean_in(self, square: Square) -> Shape:
        return complex(square.x, square.y) + cmath.rect(square.side, square.angle) * self.mean

    def generate(self, parameters: Floats) -> Shape:
        return self.mean + (parameters @ self.modes.view(float)).view(complex)

    def parameters(self, shape: Shape) -> Floats:
        """c_s. The modes are orthogonal to the mean and to any change of pose."""
        return self.modes.view(float) @ (shape / self.pose(shape)[1]).view(float)

    def nearest(self, shape: Shape) -> Shape:
        """The most similar shape that the model allows."""
        centre, turn = self.pose(shape)
        limit = _LIMIT * self.spread
        allowed = np.minimum(np.maximum(self.parameters(shape), -limit), limit)
        return centre + turn * self.generate(allowed)


def aligned(shapes: Shape, mean: Shape) -> Shape:
    """Shapes without their pose, in the tangent space of a centred `mean`."""
    centred = shapes - shapes.mean(-1, keepdims=True)
    return centred * np.vdot(mean, mean) / (centred @ mean.conj())[..., None]


def similarities(mean: Shape) -> Shape:
    """The four orthonormal movements that shift, scale and turn a centred shape."""
    rows = np.array([np.ones_like(mean), np.full_like(mean, 1j), mean, 1j * mean])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
