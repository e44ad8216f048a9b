"""`facialscore.score`: videos, tables and arrays become scores."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..batch.metadata import plain_facts
from ..errors import FacialScoreError
from ..files import SCORE_SUFFIX, StrPath, check_output, path_of, recording_name
from ..pipeline.recipe import Names, Recipe

if TYPE_CHECKING:
    from ..analysis.neutral import Reference
    from ..batch.results import ScoredStudy
    from ..model.score import Score

_REPORTS = (".png", ".svg", ".pdf", ".html", ".csv")
_NO_SCORES = (*_REPORTS, ".tsv", ".parquet", ".eaf", ".textgrid", ".npz", ".mp4")


def score(
    source: Any,
    output: StrPath | None = None,
    *,
    tracker: str = "mesh",
    segmenter: str | None = None,
    reader: str | None = None,
    options: Mapping[str, object] | None = None,
    fps: float | None = None,
    face: int | None = None,
    layout: StrPath | None = None,
    parts: Names = None,
    signals: Names = None,
    neutral: "Reference | StrPath" = None,
    mirrored: bool = False,
    smallest: Mapping[str, object] | None = None,
    model: StrPath | None = None,
    metadata: Any = None,
    subject: str | None = None,
    report: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    again: bool = False,
) -> "Score | ScoredStudy":
    """Score a video, a table of landmarks or signals, a track, an array or a data frame.

    `options` are those of the plugins, by name. `neutral` is a span of seconds, or another
    recording's score. `model` is a file from `fit`; without one the segmenter is `lds`. `metadata`
    is a dict, or a table (a CSV file or a data frame) with a row for each recording.

    A folder or a list of paths gives a Study, and `output` is then a folder. The work goes to
    `jobs` processes (default: one a core) or to a Dask `scheduler`. Scores and tracks that are up
    to date are kept, unless `again`. An input that fails is a warning, and is in `study.failed`.
    """
    recipe = Recipe(
        tracker=tracker,
        segmenter=segmenter,
        reader=reader,
        options=options,
        fps=fps,
        face=face,
        layout=layout,
        parts=parts,
        signals=signals,
        neutral=neutral,
        mirrored=mirrored,
        smallest=smallest,
        model=model,
    )
    recipe.check()
    path, whose = path_of(source), {} if subject is None else {"subject": str(subject)}
    result: Score | ScoredStudy
    if isinstance(source, list | tuple) or (path and (path.is_dir() or scheduler)):
        from ..batch.studies import check_folder, score_study
        from ..batch.tasks import plan

        check_folder(folder := path_of(output))
        work = plan([path] if path else source, recipe, metadata, folder, facts=whose, again=again)
        _check_report(report, work.files, folder)
        result = score_study(work, folder, jobs, scheduler)
    else:
        from ..pipeline.scores import score_one

        (target, name), read = _output_for(path, output), recipe.files_with(path)
        if metadata is None or isinstance(metadata, Mapping):
            facts = plain_facts(metadata)
        else:
            recipe, facts, read = _look_up(path, recipe, metadata, target)
        _check_report(report, read, target)
        result = score_one(
            source, recipe, target, recording=name, metadata=facts | whose, again=again
        )
    if report:
        from .reporting import report as draw

        draw(result, report)
    return result


def _output_for(source: Path | None, output: StrPath | None) -> tuple[Path | None, str | None]:
    """The score's file; and the recording's name, if `output` is a folder and so needs it."""
    if output is None:
        return None, None
    target = Path(output)
    if source and (target.is_dir() or str(output).endswith(("/", os.sep))):
        name = recording_name(source)
        return target / f"{name}{SCORE_SUFFIX}", name
    if target.suffix.lower() in _NO_SCORES:
        check_output(target, [source] if source else [])
        raise FacialScoreError(
            f"A score is no {target.suffix} file. End {target} in {SCORE_SUFFIX}, and give that to "
            "`facialscore export` or `report`."
        )
    return target, None


def _look_up(
    source: Path | None, recipe: Recipe, table: Any, output: Path | None
) -> tuple[Recipe, dict[str, Any], list[Path]]:
    """One input's row: the recipe with its neutral, its metadata, and the files that are read."""
    from ..batch.tasks import plan

    if not source:
        raise FacialScoreError("An array has no name to look up. Give metadata as a dict.")
    work = plan([source], recipe, table, output.parent if output else None, whole_study=False)
    return work.tasks[0].recipe, work.tasks[0].metadata, work.files


def _check_report(report: StrPath | None, inputs: list[Path], output: Path | None) -> None:
    if not report:
        return
    path = Path(report)
    if path.suffix.lower() not in _REPORTS:
        raise FacialScoreError(
            f"The name {path} does not say what to draw. End it in .png, .svg, .pdf or .html."
        )
    if output and path.resolve() == output.resolve():
        raise FacialScoreError(f"The report and the score are both {path}. Choose another name.")
    check_output(path, inputs)
