"""A trained model, and how it is fitted to one picture."""

from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from facialscore import FacialScoreError, Floats, Ints, Layout

from ..mesh.square import Picture, Square
from .alignment import Aligner
from .appearance import Appearance
from .shapes import Shape, ShapeModel, as_points
from .texture import Sampler, View


class Level(NamedTuple):
    """The model at one resolution."""

    sampler: Sampler
    appearance: Appearance

    def residual(self, view: View, shape: Shape) -> Floats:
        parameters = self.sampler.warp.shapes.parameters(shape)
        return self.appearance.residual(parameters, self.sampler(view, shape))


class Update(NamedTuple):
    """The learned move of `points`: `matrix` times some `entries` of the residual, plus `bias`.

    Moves are pairs of x and y, in the mean shape's frame.
    """

    points: Ints
    entries: Ints
    matrix: Floats
    bias: Floats


class Stage(NamedTuple):
    pixels: int
    updates: list[Update]

    def apply(self, shapes: ShapeModel, shape: Shape, residual: Floats) -> Shape:
        move = np.zeros_like(shape)
        for points, entries, matrix, bias in self.updates:
            move[points] = (matrix @ residual[entries] + bias).view(np.complex64)
        return shapes.nearest(shape + shapes.pose(shape)[1] * move)


@frozen(eq=False, slots=False, repr=False)
class Model:
    """`levels` go by their pixels across the face. `portrait` models the plain grey levels.

    `chance` is the likeness that a fit reaches on what is no face.
    """

    layout: Layout
    examples: int
    shapes: ShapeModel
    levels: dict[int, Level]
    stages: list[Stage]
    portrait: Appearance
    chance: float = 0.0

    @cached_property
    def _finest(self) -> Level:
        return self.levels[max(self.levels)]

    @cached_property
    def _aligner(self) -> Aligner:
        return Aligner(*self._finest)

    def fit(self, picture: Picture, start: Square) -> tuple[Shape, float]:
        """The shape reached from the mean in `start`, and how sure it is: 0 by chance, up to 1."""
        view = View(picture, start)
        shape = view.inward(self.shapes.mean_in(start))
        for stage in self.stages:
            shape = stage.apply(self.shapes, shape, self.levels[stage.pixels].residual(view, shape))
        shape, texture = self._aligner(view, shape)
        likeness = self._finest.appearance.likeness(texture)
        return view.outward(shape), (likeness - self.chance) / (1 - self.chance)

    def synthesize(self, parameters: ArrayLike = (), size: int = 256) -> tuple[Any, Floats]:
        """A grey image and its (points, 2), from the first entries of d in standard deviations."""
        given, spread = np.atleast_1d(np.asarray(parameters, float)), self.portrait.spread
        if len(given) > len(spread):
            raise FacialScoreError(f"The model has {len(spread)} parameters. Give no more.")
        shape_parameters, grey = self.portrait.generate(given * spread[: len(given)])
        shape = size * (0.5 + 0.45j + 0.7 * self.shapes.generate(shape_parameters))
        warp = self._finest.sampler.warp
        picture = cv2.convertScaleAbs((128 + 45 * grey).clip(0).reshape(warp.grid.shape))
        return warp.paint(picture, shape, size), as_points(shape)

    def __repr__(self) -> str:
        return f"<AAM of {self.layout.size} points, from {self.examples} examples>"
