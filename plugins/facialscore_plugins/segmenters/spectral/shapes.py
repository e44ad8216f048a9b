"""Distances between shapes, after the best transform of each pair (section 3.3).

A shape is a row of complex points, which have `weights`. Each function compares every row of `a`
with every row of `b` by matrix products, and returns the share of variance left unexplained.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facialscore import Floats

Shapes = NDArray[np.complexfloating[Any, Any]]

_SAMPLES = 2  # from each point to the next


def spline(points: int) -> Floats:
    """(samples, points): the weights that sample a Catmull-Rom spline through the points."""
    places = np.linspace(0, points - 1, _SAMPLES * (points - 1) + 1)
    x = abs(places[:, None] - np.arange(-1, points + 1))
    weights = np.where(x < 1, (1 - x) * (1 + x - 1.5 * x**2), (1 - x) * (2 - x).clip(0) ** 2 / 2)
    return weights @ np.pad(np.eye(points), ((1, 1), (0, 0)), "edge")


def _standard(shapes: Shapes, weights: Floats) -> Shapes:
    """Centred and of norm 1, with each point times the root of its weight."""
    centred = (shapes - (shapes @ weights / weights.sum())[:, None]) * np.sqrt(weights)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def similarity(a: Shapes, b: Shapes, weights: Floats) -> Floats:
    product = _standard(a, weights) @ _standard(b, weights).conj().T
    return 1 - product.real**2 - product.imag**2


def _mapped(a: Shapes, b: Shapes, weights: Floats, perspective: bool) -> Floats:
    """The least |a (1 + g.b) - A b - t|^2: the direct linear transform, or with g = 0 the affine.

    Projecting out A and t leaves a quadratic form in (1, g), which two eliminations minimise.
    """
    root = np.sqrt(weights)
    plane = np.stack([np.broadcast_to(root, b.shape), b.real, b.imag])
    basis = np.linalg.qr(plane.transpose(1, 2, 0))[0].transpose(2, 0, 1)
    plane /= root
    terms = range(3 if perspective else 1)
    explained = [a @ (basis * plane[i]).mT for i in terms]
    form = {
        (i, j): abs(a) ** 2 @ (plane[i] * plane[j]).T
        - (explained[i] * explained[j].conj()).real.sum(0)
        for i in terms
        for j in terms[i:]
    }
    for last in terms[:0:-1]:
        form = {
            (i, j): value - form[i, last] * form[j, last] / form[last, last].clip(1e-12)
            for (i, j), value in form.items()
            if j < last
        }
    return form[0, 0]


def _both_ways(a: Shapes, b: Shapes, weights: Floats, perspective: bool) -> Floats:
    a, b = _standard(a, weights), _standard(b, weights)
    return (_mapped(a, b, weights, perspective) + _mapped(b, a, weights, perspective).T) / 2


RESIDUALS: dict[str, Callable[[Shapes, Shapes, Floats], Floats]] = {
    "similarity": similarity,
    "affine": partial(_both_ways, perspective=False),
    "homography": partial(_both_ways, perspective=True),
}
