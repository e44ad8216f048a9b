"""`facialscore.merge`: the tiers of several sources in one score."""

import math
from collections.abc import Mapping, Sequence
from itertools import repeat
from pathlib import Path

from attrs import evolve

from ..errors import FacialScoreError, suggest, warn
from ..files import SCORE_SUFFIX, StrPath
from ..model.combining import Source, combine
from ..model.score import Score
from ..model.storage import write_scores
from ..model.study import NO_ROWS, Study
from .exporting import export, files_for
from .loading import as_study

Given = StrPath | Score | Study


def merge(
    sources: Sequence[Given] | Mapping[str, Given],
    output: StrPath | None = None,
    *,
    prefixes: Sequence[str] = (),
    offsets: Sequence[float] = (),
) -> Score | Study:
    """Put the sources' tiers side by side. A mapping's keys are the prefixes.

    With the prefix `a`, `mouth` becomes `a_mouth`. An offset is the seconds to add to a source's
    times. Folders and tables of several recordings are matched by recording name.
    """
    if isinstance(sources, Mapping):
        return merge(list(sources.values()), output, prefixes=list(sources), offsets=offsets)
    if isinstance(sources, str | Path | Score | Study):
        sources = [sources]
    if not sources:
        raise FacialScoreError("There is nothing to merge. Name the sources.")
    for what, values in (("prefixes", prefixes), ("offsets", offsets)):
        if values and len(values) != len(sources):
            raise FacialScoreError(
                f"{len(sources)} sources need {len(sources)} {what}, in their order, not "
                f"{len(values)}. For none, give an empty prefix or an offset of 0."
            )
    if not all(math.isfinite(offset) and abs(offset) < 1e8 for offset in offsets):
        raise FacialScoreError("An offset is a number of seconds, such as -1.5.")
    studies = [as_study(source) for source in sources]
    if all(len(study) == 1 for study in studies) and not any(map(_is_folder, sources)):
        studies = [study.renamed(studies[0].recordings) for study in studies]
    _check_matches(studies, sources)
    places = zip(studies, prefixes or repeat(""), offsets or repeat(0.0), strict=False)
    merged = combine(
        [Source(study, n, prefix, offset) for n, (study, prefix, offset) in enumerate(places, 1)]
    )
    inputs = tuple(path for study in studies for path in study.inputs)
    if output is not None:
        _save(merged, Path(output), inputs)
    return merged.scores[0] if len(merged) == 1 and not _is_folder(sources[0]) else merged


def _is_folder(source: Given) -> bool:
    return not isinstance(source, Score | Study) and Path(source).is_dir()


def _check_matches(studies: list[Study], sources: Sequence[Given]) -> None:
    """The first source says which recordings there are."""
    names = studies[0].recordings
    for number, (study, source) in enumerate(zip(studies, sources, strict=True), 1):
        title = f"source {number}" if isinstance(source, Score | Study) else source
        if study.numbers.keys().isdisjoint(names):
            example = study.recordings[0] if len(study) else ""
            raise FacialScoreError(
                f"No recording of {title}, such as {example!r}, is in the first source. "
                f"Give the same recordings the same names. {suggest(example, names)}"
            )
        if lacking := sorted(set(names) - set(study.recordings)):
            warn(f"{title} lacks {_some(lacking)}, which get none of its tiers.")
        if spare := sorted(set(study.recordings) - set(names)):
            warn(f"{title} has {_some(spare)} that the first source lacks. They are left out.")


def _some(names: list[str]) -> str:
    count = f"{len(names)} recording{'s' if len(names) > 1 else ''}"
    return f"{count} ({', '.join(names[:3])}{', ...' if len(names) > 3 else ''})"


def _save(merged: Study, output: Path, inputs: tuple[Path, ...]) -> None:
    """Score files, or any format that `export` writes. No source is replaced, not even a score."""
    first, *others = merged.headers
    guarded = merged.with_headers([evolve(first, inputs=inputs, **NO_ROWS), *others])
    if output.suffix.lower() != ".json" and output.suffix and not output.is_dir():
        export(guarded, output)
    else:
        write_scores(files_for(guarded, output, SCORE_SUFFIX))
