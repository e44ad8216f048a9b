"""The model file: a NumPy archive of plain arrays, without pickles. See docs/aam.md."""

import json
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import attrs
import numpy as np

from facialscore import FacialScoreError, Layout, check_version, writing

from ..mesh.square import Square
from .appearance import Appearance
from .model import Level, Model, Stage, Update
from .shapes import ShapeModel
from .texture import Sampler, Still

VERSION = (1, 0)
_HEADER = "facialscore_aam"
_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError)
_NONSENSE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def write_model(model: Model, path: Path, inputs: Iterable[Path] = ()) -> None:
    header = {
        "version": ".".join(map(str, VERSION)),
        "layout": attrs.asdict(model.layout),
        "examples": model.examples,
        "chance": model.chance,
        "stages": [[stage.pixels, len(stage.updates)] for stage in model.stages],
    }
    pieces = {"shape": attrs.asdict(model.shapes), "portrait": attrs.asdict(model.portrait)}
    pieces |= {f"level_{n}": attrs.asdict(level.appearance) for n, level in model.levels.items()}
    for number, stage in enumerate(model.stages):
        pieces |= {f"update_{number}_{n}": each._asdict() for n, each in enumerate(stage.updates)}
    arrays = {f"{name}.{key}": piece[key] for name, piece in pieces.items() for key in piece}
    with writing(path, inputs) as scratch, scratch.open("wb") as file:
        np.savez(file, facialscore_aam=json.dumps(header).encode(), **arrays)


def read_model(path: Path) -> Model:
    again = "Make one with `facialscore train-aam`."
    try:
        with path.open("rb") as file:
            if _HEADER.encode() not in file.read(64):
                raise FacialScoreError(f"{path} is no model for the tracker aam. {again}")
            file.seek(0)
            model = _model(np.load(file, allow_pickle=False), path)
        # Arrays that do not belong together fail here, and not in the middle of a video.
        model.fit(Still(np.zeros((8, 8, 3), np.uint8)), Square(4, 4, 8))
    except OSError as error:
        raise FacialScoreError(
            f"The model {path} cannot be read: {error.strerror}. Check the path."
        ) from error
    except _DAMAGE + _NONSENSE as error:
        raise FacialScoreError(
            f"{path} is damaged or cut short ({error}). Copy it again, or train it again."
        ) from error
    return model


def _model(arrays: Mapping[str, Any], path: Path) -> Model:
    header = json.loads(arrays[_HEADER].item())
    check_version(header["version"], VERSION, path, "model")

    def piece(kind: Any, name: str) -> Any:
        values = [arrays[f"{name}.{key}"] for key in kind.__match_args__]
        if not all(np.isfinite(each).all() for each in values):
            raise ValueError(f"{name} holds values that are no numbers")
        return kind(*values)

    layout, shapes = Layout.from_dict(header["layout"]), piece(ShapeModel, "shape")
    stages = [
        Stage(pixels, [piece(Update, f"update_{number}_{n}") for n in range(updates)])
        for number, (pixels, updates) in enumerate(header["stages"])
    ]
    sizes = {stage.pixels for stage in stages}
    if shapes.mean.shape != (layout.size,) or abs(shapes.mean).max() * max(sizes) > 512:
        raise ValueError("its mean shape does not suit its layout and levels")
    levels = {n: Level(Sampler(shapes, n), piece(Appearance, f"level_{n}")) for n in sizes}
    portrait = piece(Appearance, "portrait")
    return Model(layout, header["examples"], shapes, levels, stages, portrait, header["chance"])
