"""What a worker does with a task."""

from typing import Any

import numpy as np

from ..files import SCORE_SUFFIX, TRACK_SUFFIX
from ..pipeline.earlier import is_current, read_existing
from ..pipeline.recipe import neutral_of
from ..pipeline.scores import naming, parts_of, score_one, score_track, wrong_result
from ..pipeline.tracks import get_track
from ..plugin.kinds import Segmenter
from .inputs import is_stray
from .tasks import Outcome, Task


def score(task: Task) -> Outcome:
    """Its value is the score, unless that goes to a file."""
    (name, path, folder), output = task.input, task.file(SCORE_SUFFIX)
    found = read_existing(output) if output and not task.again else None
    if found and found.recording == name and is_current(found, path, task.recipe, task.metadata):
        return Outcome("kept", None, neutral_of(found) if task.lends else None)
    if folder and is_stray(path, task.recipe):
        return Outcome("stray")
    made = score_one(
        path, task.recipe, output, recording=name, metadata=task.metadata, again=task.again
    )
    return Outcome("done", None if output else made, neutral_of(made) if task.lends else None)


def summarise(task: Task) -> Outcome:
    """Its value has, for each part that is seen, its dimensions and the segmenter's summary."""
    (name, path, folder), recipe = task.input, task.recipe
    if folder and is_stray(path, recipe):
        return Outcome("stray")
    segmenter = recipe.find_segmenter()
    assert segmenter.learner
    function, summaries = segmenter.load(segmenter.learner.summarise), {}
    track, _ = get_track(path, recipe, task.file(TRACK_SUFFIX))
    with naming(path):
        for part in parts_of(track, recipe).parts:
            if part.known.sum() > 1:
                with segmenter.blamed(f"on {part.name}"):
                    found = function(part, recipe.segmenter_options(part.name))
                summaries[part.name] = part.vectors.shape[1], arrays(found, segmenter, part.name)
        neutral = neutral_of(score_track(track, name, recipe)) if task.lends else None
    return Outcome("done", summaries, neutral)


def arrays(result: Any, segmenter: Segmenter, part: str) -> dict[str, np.ndarray[Any, Any]]:
    """A summary or a model, checked."""
    if not isinstance(result, dict) or not all(isinstance(name, str) for name in result):
        raise wrong_result(segmenter, part, "a summary or a model is a dict of arrays by name")
    for name, values in result.items():
        if not isinstance(values, np.ndarray | np.generic | int | float) or (
            np.asarray(values).dtype.kind not in "biuf"
        ):
            raise wrong_result(segmenter, part, f"{name!r} is no array of numbers")
    return {name: np.asarray(values) for name, values in result.items()}
