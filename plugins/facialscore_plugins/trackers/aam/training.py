"""Learns a model from examples: its statistics, then its updates by displacing it on purpose."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from scipy.linalg import solve
from scipy.spatial import QhullError

from facialscore import FacialScoreError, Floats, Ints, Layout, progress

from ..mesh.square import Picture, Square
from .appearance import Appearance
from .finding import scan
from .model import Level, Model, Stage, Update
from .shapes import Shape, ShapeModel, aligned, extent
from .texture import Sampler, Still, View

FEWEST, MOST = 5, 2000  # examples
# Pixels across the face, and whether each part moves by its own surroundings alone.
STAGES = ((32, False), (32, False), (56, False), (56, True), (96, True))
_TRIALS = 1500
_SHIFT, _TURN = 0.06, 0.1  # SDs of a start: in extents of the face; in radians and log scale
_SHAKE = 0.65  # how much of the disturbance before a stage is left at the next
_RIDGE = 0.004  # of the residuals' sum of squares
_DECOYS = 8
_UNLIKE = 0.7  # the cosine to the mean shape: a turned face has 0.95, one in mirrored order 0.3


class Example(NamedTuple):
    """A face, and its points in the view's pixels."""

    name: str
    view: View
    shape: Shape

    @staticmethod
    def of(name: str, picture: Picture, shape: Shape) -> "Example":
        view = View(picture, Square(shape.real.mean(), shape.imag.mean(), extent(shape)))
        return Example(name, view, view.inward(shape))


def groups_of(layout: Layout) -> list[Ints]:
    """Each point once: by part, and then those of no part."""
    owners = np.full(layout.size, len(layout.parts))
    for number, points in enumerate(layout.parts.values()):
        owners[points] = number
    return [np.flatnonzero(owners == owner) for owner in np.unique(owners)]


def learn(examples: Sequence[Example], layout: Layout) -> Model:
    if len(examples) < FEWEST:
        raise FacialScoreError(
            f"A model needs at least {FEWEST} examples, not {len(examples)}. "
            "Give 20 or more that show the poses and movements to follow."
        )
    truth = np.array([each.shape for each in examples])
    shapes = ShapeModel.learn(truth, groups_of(layout))
    _check_shapes(examples, shapes)
    parameters = np.array([shapes.parameters(shape) for shape in truth])
    levels = {}
    for pixels in sorted({pixels for pixels, _ in STAGES}):
        try:
            sampler = Sampler(shapes, pixels)
        except (QhullError, IndexError):
            raise FacialScoreError(
                "The points enclose no area. Give at least three that are not in a line."
            ) from None
        textures = np.array([sampler(view, shape) for _, view, shape in examples])
        levels[pixels] = Level(sampler, Appearance.learn(parameters, textures))
    grey = np.array([sampler.plain(view, shape).ravel() for _, view, shape in examples])
    grey = (grey - grey.mean(1, keepdims=True)) / (grey.std(1, keepdims=True) + 1e-3)
    stages = _learn_stages(examples, shapes, levels, groups_of(layout))
    model = Model(layout, len(examples), shapes, levels, stages, Appearance.learn(parameters, grey))
    return evolve(model, chance=_chance(model, examples))


def _chance(model: Model, examples: Sequence[Example]) -> float:
    """A richer model is more like anything. Searching its examples upside down shows how much."""
    reached = []
    for number in range(_DECOYS):
        grey = examples[number * len(examples) // _DECOYS].view.grey
        picture = Still(np.dstack([np.rot90(grey, 2)] * 3))
        for place in scan(model, picture, len(grey) / 5):
            for _ in range(3):
                shape, likeness = model.fit(picture, place)
                place = model.shapes.square_of(shape)
            reached.append(likeness)
    return min(float(np.median(reached)), 0.9)


def _check_shapes(examples: Sequence[Example], shapes: ShapeModel) -> None:
    for name, _, shape in examples:
        if np.linalg.norm(shapes.mean) < _UNLIKE * np.linalg.norm(aligned(shape, shapes.mean)):
            raise FacialScoreError(
                f"The points of {name} form another shape than the rest. "
                "Check their order, and that left and right are not swapped."
            )


def _learn_stages(
    examples: Sequence[Example], shapes: ShapeModel, levels: dict[int, Level], groups: list[Ints]
) -> list[Stage]:
    """Each stage learns to undo what the stages before it leave, and a new disturbance."""
    rng = np.random.default_rng(0)
    trials = [examples[number % len(examples)] for number in range(max(_TRIALS, len(examples)))]
    truth = np.array([each.shape for each in trials])
    centre, turn = np.array([shapes.pose(shape) for shape in truth]).T[..., None]

    def noise() -> Any:
        return rng.normal(size=(len(trials), 2)).view(complex)

    others = rng.uniform(size=turn.shape) * (
        rng.permutation(aligned(truth, shapes.mean)) - shapes.mean
    )
    current = centre + turn * (_SHIFT * noise() + np.exp(_TURN * noise()) * (shapes.mean + others))
    stages = []
    with progress("Training the model", len(STAGES)) as advance:
        for number, (pixels, by_part) in enumerate(STAGES):
            if number:
                bend = (
                    rng.normal(0, shapes.spread, (len(trials), len(shapes.spread))) @ shapes.modes
                )
                slip = (_SHIFT * noise() + _TURN * noise() * shapes.mean) / 2
                current += turn * _SHAKE**number * (bend + slip)
            level = levels[pixels]
            residuals = np.array([*map(level.residual, (each.view for each in trials), current)])
            moves = (truth - current) / [[shapes.pose(shape)[1]] for shape in current]
            areas: list[tuple[Ints, Ints]]
            areas = [(np.arange(len(shapes.mean)), np.arange(residuals.shape[1]))]
            if by_part:
                areas = [(points, level.sampler.near(shapes.mean[points])) for points in groups]
            stage = Stage(pixels, [_regress(residuals, moves, *area) for area in areas])
            current = np.array(
                [stage.apply(shapes, *each) for each in zip(current, residuals, strict=True)]
            )
            stages.append(stage)
            advance(1)
    return stages


def _regress(residuals: Floats, moves: Shape, points: Ints, entries: Ints) -> Update:
    """Ridge regression, solved on whichever side is smaller."""
    x, y = residuals.take(entries, 1), moves.take(points, 1).astype(np.complex64).view(np.float32)
    centre, bias = x.mean(0), y.mean(0)
    x, y = x - centre, y - bias
    wide = x.shape[1] > len(x)
    gram = x @ x.T if wide else x.T @ x
    gram[np.diag_indices_from(gram)] += _RIDGE * np.trace(gram) + 1e-3
    solved = solve(gram, y if wide else x.T @ y, assume_a="pos", check_finite=False)
    matrix = np.ascontiguousarray((x.T @ solved if wide else solved).T)
    return Update(points, entries, matrix, bias - matrix @ centre)
