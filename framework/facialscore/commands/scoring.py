"""`facialscore.score`: videos, tables and arrays become scores."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..analysis.neutral import Reference
from ..errors import FacialScoreError
from ..files import SCORE_SUFFIX, StrPath, files_below, recording_name
from ..model.score import Score
from ..model.study import Study
from ..terminal import progress
from ..tracking.storage import is_track_file
from .reading import choose_reader
from .recipe import Recipe, score_one
from .tracking import is_video


def score(
    source: Any,
    output: StrPath | None = None,
    *,
    tracker: str = "mesh",
    segmenter: str = "lds",
    reader: str | None = None,
    options: Mapping[str, object] | None = None,
    fps: float | None = None,
    face: int | None = None,
    layout: StrPath | None = None,
    parts: str | Iterable[str] | None = None,
    signals: str | Iterable[str] | None = None,
    neutral: Reference | StrPath = None,
    mirrored: bool = False,
    smallest: Mapping[str, object] | None = None,
) -> Score | Study:
    """Score a video, a table of landmarks or signals, a track, an array or a data frame.

    A folder or a list of paths gives a Study, and `output` is then a folder. `options` are those
    of the plugins, by name. `neutral` is a span of seconds, or another recording's score.
    """
    recipe = Recipe(
        tracker=tracker,
        segmenter=segmenter,
        reader=reader,
        options=options or {},
        fps=fps,
        face=face,
        layout=layout,
        parts=parts,
        signals=signals,
        neutral=neutral,
        mirrored=mirrored,
        smallest=smallest,
    )
    recipe.check()
    is_path = isinstance(source, str | os.PathLike)
    if isinstance(source, list | tuple) or (is_path and Path(source).is_dir()):
        return _score_many([source] if is_path else source, output, recipe)
    target = None if output is None else Path(output)
    if target and is_path and target.is_dir():
        target /= recording_name(Path(source)) + SCORE_SUFFIX
    return score_one(source, None, recipe, target)


def _score_many(sources: Iterable[StrPath], output: StrPath | None, recipe: Recipe) -> Study:
    inputs: dict[str, Path] = {}
    for source in map(Path, sources):
        folder = source if source.is_dir() else None
        for path in files_below(source) if folder else [source]:
            if (
                not folder
                or is_video(path)
                or is_track_file(path)
                or choose_reader(recipe.job(path))
            ):
                name = recording_name(path, folder)
                if inputs.setdefault(name, path) != path:
                    raise FacialScoreError(f"{inputs[name]} and {path} have one name.")
    scores = []
    with progress("Scoring", len(inputs)) as advance:
        for name, path in inputs.items():
            target = None if output is None else Path(output, name + SCORE_SUFFIX)
            scores.append(score_one(path, name, recipe, target))
            advance(1)
    return Study(scores)
