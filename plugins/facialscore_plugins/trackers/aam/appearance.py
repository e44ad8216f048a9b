"""The grey-level model of equation 4, and the combined model of equations 5 and 6."""

import numpy as np
from attrs import frozen

from facialscore import Floats

from .texture import CHANNELS

_GREY_MODES = 30
_SEARCH_MODES = 4


@frozen(eq=False)
class Appearance:
    """`mean` is g-bar, `modes` U_g and `combined` V, both in rows. W_s is `weight` times identity.

    `spread` holds the standard deviations of the appearance parameters d.
    """

    mean: Floats
    modes: Floats
    weight: Floats
    combined: Floats
    spread: Floats

    @staticmethod
    def learn(shape_parameters: Floats, textures: Floats) -> "Appearance":
        """From each example's c_s and g. W_s gives shape and grey levels the same variance."""
        mean = textures.mean(0)
        modes, _ = _principal(textures - mean, _GREY_MODES)
        grey = (textures - mean) @ modes.T
        weight = np.array(np.linalg.norm(grey) / (np.linalg.norm(shape_parameters) + 1e-6))
        both = np.hstack([weight * shape_parameters, grey])
        return Appearance(mean, modes, weight, *_principal(both, both.shape[1]))

    def generate(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Equation 6: c_s and g from the first entries of d."""
        both = parameters @ self.combined[: len(parameters)]
        shape, grey = np.split(both, [len(both) - len(self.modes)])
        return shape / self.weight, self.mean + grey.astype(np.float32) @ self.modes

    def likeness(self, texture: Floats) -> float:
        """How well g correlates with the nearest face that the model knows."""
        known = self.mean + (self.modes @ (texture - self.mean)) @ self.modes
        channels = (each.reshape(-1, CHANNELS).T.copy() for each in (texture, known))
        one, other = (each - each.mean(1, keepdims=True) for each in channels)
        return float(np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))

    def residual(self, shape_parameters: Floats, texture: Floats) -> Floats:
        """What is left of g by the face that the model synthesises for it.

        Only the main modes take part: all would leave nothing of a training image, and so teach
        the search nothing of new faces.
        """
        both = np.concatenate([self.weight * shape_parameters, self.modes @ (texture - self.mean)])
        return texture - self.generate(self.combined[:_SEARCH_MODES] @ both)[1]


def _principal(rows: Floats, most: int) -> tuple[Floats, Floats]:
    """The main directions of centred rows, and the standard deviation along each."""
    variances, mixes = np.linalg.eigh((rows @ rows.T).astype(float))
    kept = np.flatnonzero(variances > 1e-5 * variances[-1] + 1e-6)[::-1][:most]
    sizes = variances[kept] ** 0.5
    return (mixes[:, kept] / sizes).T.astype(rows.dtype) @ rows, sizes / len(rows) ** 0.5
