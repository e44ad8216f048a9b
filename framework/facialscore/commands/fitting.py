"""`facialscore.fit`: one set of modes for a whole study."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..batch.running import run
from ..batch.tasks import plan
from ..errors import FacialScoreError
from ..files import TRACK_SUFFIX, StrPath, check_output, path_of
from ..pipeline.recipe import Recipe
from ..plugin.kinds import Segmenter
from ..plugin.options import declared
from ..plugin.registry import all_of

if TYPE_CHECKING:
    from ..pipeline.modes_file import PartModes, StudyModes


def fit(
    inputs: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    metadata: Any = None,
    tracks: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **choices: Any,
) -> "StudyModes":
    """Learn each part's modes from all the inputs, for `score(..., model=output)`.

    `choices` are those of `score`, from `tracker` to `smallest`. Videos' tracks are kept in the
    folder `tracks`, where `score` finds them if that is its output.
    """
    from ..pipeline.modes_file import StudyModes, is_modes_file

    recipe = Recipe(**choices)
    recipe.check()
    if not (segmenter := recipe.find_segmenter()).learner:
        able = ", ".join(each.name for each in all_of(Segmenter) if each.learner)
        raise FacialScoreError(
            f"{segmenter.name!r} cannot learn from a study. Choose from: {able}."
        )
    sources = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    work = plan(sources, recipe, metadata, path_of(tracks))
    if tracks is not None:
        check_output(Path(tracks, f"recording{TRACK_SUFFIX}"))
    if output is not None:
        check_output(path := Path(output), work.files)
        if path.is_file() and path.stat().st_size and not is_modes_file(path):
            raise FacialScoreError(
                f"{path} holds no modes, and is not replaced. Choose another name."
            )
    tally = run(work, "summarise", "Reading", jobs, scheduler)
    parts = dict.fromkeys(part for summaries in tally.values.values() for part in summaries)
    options = declared(segmenter.options)
    modes = StudyModes(
        segmenter.name,
        {k: str(v) for k, v in recipe.options.items() if k.rpartition(".")[2] in options},
        {part: _learn(part, tally.values, recipe) for part in parts},
        {name: recipe.provenance[name] for name in ("facialscore", "segmenter", "recipe")}
        | {"recordings": list(tally.values), "failed": list(map(str, tally.failed))},
        tally.summary("Learnt from"),
    )
    if output is not None:
        modes.save(output, work.files)
    return modes


def _learn(part: str, summaries: Mapping[str, Mapping[str, Any]], recipe: Recipe) -> "PartModes":
    from ..batch.steps import arrays
    from ..pipeline.modes_file import PartModes

    own = {name: each[part] for name, each in summaries.items() if part in each}
    sizes = {dimensions: name for name, (dimensions, _) in own.items()}
    if len(sizes) > 1:
        raise FacialScoreError(
            f"{' and '.join(sizes.values())} have different landmarks for {part}. "
            "Fit one model for each tracker."
        )
    segmenter, found = recipe.find_segmenter(), [summary for _, summary in own.values()]
    assert segmenter.learner
    learn = segmenter.load(segmenter.learner.learn)
    with segmenter.blamed(f"on {part}"):
        model = learn(found, recipe.segmenter_options(part))
    return PartModes(next(iter(sizes)), arrays(model, segmenter, part))
