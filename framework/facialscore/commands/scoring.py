"""`facialscore.score`: videos, tables and arrays become scores."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve

from ..batch.metadata import plain_facts, some
from ..batch.running import Tally, run
from ..batch.tasks import plan
from ..errors import FacialScoreError, warn
from ..files import SCORE_SUFFIX, StrPath, check_output, recording_name
from ..pipeline.recipe import Names, Recipe

if TYPE_CHECKING:
    from ..analysis.neutral import Reference
    from ..model.score import Score
    from ..model.study import Study

_SCRATCH = re.compile(r"\.[0-9a-f]{32}\.(json|npz)")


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
) -> "Score | Study":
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
    result = score_by(
        recipe,
        source,
        output,
        metadata=metadata,
        subject=subject,
        report=report,
        jobs=jobs,
        scheduler=scheduler,
        again=again,
    )
    return _as_study(result, output) if isinstance(result, Tally) else result


def score_by(
    recipe: Recipe,
    source: Any,
    output: StrPath | None,
    *,
    metadata: Any,
    subject: str | None,
    report: StrPath | None,
    jobs: int | None,
    scheduler: str | None,
    again: bool,
) -> "Score | Tally":
    """Like `score`, but a study is only counted, which spares the command line heavy imports."""
    recipe.check()
    target = None if output is None else Path(output)
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    whose = {} if subject is None else {"subject": str(subject)}
    result: Score | Tally
    if isinstance(source, list | tuple) or (path and (path.is_dir() or scheduler)):
        _check_folder(target)
        work = plan([path] if path else source, recipe, metadata, target, again)
        work.tasks[:] = [evolve(task, metadata=task.metadata | whose) for task in work.tasks]
        _check_report(report, work.files, target)
        began, result = time.time(), run(work, "score", "Scoring", jobs, scheduler)
        if target and (others := _tidy(target, result.values, began)):
            warn(f"{target} also holds scores that this run did not make or keep: {some(others)}.")
    else:
        from ..pipeline.scores import score_one

        read, name = [*recipe.files, *([path] if path else [])], None
        folder = (
            target if target and (target.is_dir() or str(output).endswith(("/", os.sep))) else None
        )
        if metadata is not None and not isinstance(metadata, Mapping):
            if not path:
                raise FacialScoreError("An array has no name to look up. Give metadata as a dict.")
            (task,), _, read = plan([path], recipe, metadata, folder, whole_study=False)
            recipe, metadata = task.recipe, task.metadata
        if folder and path:
            name = recording_name(path)
            target = folder / f"{name}{SCORE_SUFFIX}"
        _check_report(report, read, target)
        described = plain_facts(metadata) | whose
        result = score_one(source, recipe, target, recording=name, metadata=described, again=again)
    if report:
        from .reporting import report as draw

        draw(_as_study(result, output) if isinstance(result, Tally) else result, report)
    return result


def _as_study(tally: Tally, folder: StrPath | None) -> "Study":
    from ..batch.results import ScoredStudy

    return ScoredStudy(tally, None if folder is None else Path(folder))


def _check_folder(folder: Path | None) -> None:
    if folder and not folder.is_dir() and (folder.exists() or folder.suffix.lower() == ".json"):
        raise FacialScoreError(f"Several scores need a folder, but {folder} names a file.")
    if folder:
        check_output(folder / f"recording{SCORE_SUFFIX}")


def _check_report(report: StrPath | None, inputs: list[Path], output: Path | None) -> None:
    if not report:
        return
    path = Path(report)
    if path.suffix.lower() not in (".png", ".svg", ".pdf", ".html", ".csv"):
        raise FacialScoreError(
            f"The name {path} does not say what to draw. End it in .png, .svg, .pdf or .html."
        )
    if output and path.resolve() == output.resolve():
        raise FacialScoreError(f"The report and the score are both {path}. Choose another name.")
    check_output(path, inputs)


def _tidy(folder: Path, recordings: Iterable[str], before: float) -> list[str]:
    """Delete what a killed run had half written, and find the scores of other recordings."""
    own = {folder / f"{name}{SCORE_SUFFIX}" for name in recordings}
    others = []
    for path in (path for place in {each.parent for each in own} for path in place.glob("*")):
        if path.name.endswith(SCORE_SUFFIX) and path not in own:
            others.append(path.relative_to(folder).as_posix())
        with suppress(OSError):
            if _SCRATCH.fullmatch(path.name) and path.stat().st_mtime < before:
                path.unlink()
    return sorted(others)
