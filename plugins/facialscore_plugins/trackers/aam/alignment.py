"""Inverse compositional alignment, with appearance projected out (Matthews and Baker, 2004)."""

import cv2
import numpy as np

from facialscore import Floats

from .appearance import Appearance
from .shapes import Shape, similarities
from .texture import CHANNELS, Sampler, View

_ROUNDS = 2


class Aligner:
    """All that depends on the model alone is computed once."""

    def __init__(self, sampler: Sampler, appearance: Appearance) -> None:
        self._sampler, self._mean = sampler, appearance.mean
        warp, shapes = sampler.warp, sampler.warp.shapes
        self._basis = np.vstack([similarities(shapes.mean), shapes.modes])
        moves = sampler.pooled(warp.weights @ self._basis.T)[sampler.used].astype(np.complex64)
        whole = sampler.picture(np.ones_like(self._mean))
        inner = cv2.erode(whole[..., 0], np.ones((3, 3)))[..., None]
        down, across = (
            (slope * inner * warp.pixels / 2).reshape(-1, CHANNELS, 1)[sampler.used]
            for slope in np.gradient(sampler.picture(self._mean), axis=(0, 1))
        )
        descent = (across * moves.real[:, None] + down * moves.imag[:, None]).reshape(
            len(self._mean), -1
        )
        descent -= appearance.modes.T @ (appearance.modes @ descent)
        hessian = (descent.T @ descent).astype(float)
        stiffness = np.trace(hessian) / len(hessian) * np.eye(len(hessian))
        inverse = np.linalg.inv(hessian + stiffness + 1e-9 * np.eye(len(hessian)))
        self._solve, self._pull = inverse.astype(np.float32) @ descent.T, inverse @ stiffness
        # The warp's slope at each point, as (a, b) of a * z + b * conj(z), is linear in the shape.
        joined = np.zeros((len(shapes.mean),) * 2)
        joined[warp.triangles[:, :, None], warp.triangles[:, None]] = 1
        spokes = joined * (shapes.mean - shapes.mean[:, None])
        slopes = np.linalg.pinv(np.stack([spokes, spokes.conj()], axis=-1), 1e-6)
        slopes -= np.eye(len(joined))[:, None] * slopes.sum(2, keepdims=True)
        self._slopes = slopes.swapaxes(0, 1).copy()

    def __call__(self, view: View, shape: Shape) -> tuple[Shape, Floats]:
        """A better shape, and the last g seen. A spring holds what the picture leaves open."""
        gone = np.zeros(len(self._basis))
        for _ in range(_ROUNDS):
            texture = self._sampler(view, shape)
            step = self._solve @ (texture - self._mean) - self._pull @ gone
            gone += step
            back = -(step @ self._basis)  # the inverse warp, to first order
            a, b = self._slopes @ shape
            shape = self._sampler.warp.shapes.nearest(shape + a * back + b * back.conj())
        return shape, texture
