"""A track becomes a score."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve

from ..analysis.part import Part
from ..analysis.scoring import Prepared, prepare, score_parts
from ..analysis.segmentation import Segmentation
from ..errors import FacialScoreError
from ..files import TRACK_SUFFIX, check_output, path_of, recording_name
from ..model.pending import locked_if_coded
from ..model.score import Score
from ..plugin.kinds import Segmenter
from ..tracking.track import Track
from .earlier import carry_over, earlier_score, last_change
from .recipe import Recipe
from .tracks import get_track, origins

if TYPE_CHECKING:
    from .modes_file import StudyModes


def score_one(
    source: Any,
    recipe: Recipe,
    output: Path | None = None,
    *,
    recording: str | None = None,
    metadata: Mapping[str, object] | None = None,
    again: bool = False,
) -> Score:
    """Score one input. With an `output`, save the score there, and a video's track beside it.

    A `recording` name is given where the output was named for it, in a study's folder.
    """
    if not output:
        return _described(_score_source(source, recipe, recording), metadata)
    path, in_study = path_of(source), recording is not None
    check_output(output, recipe.files_with(path))
    before = last_change(output)
    earlier = earlier_score(output, path, recipe, in_study)  # refuses before the work
    is_device = output.exists() and not output.is_file()
    kept = None if is_device else output.with_name(_stem(output) + TRACK_SUFFIX)
    score = _score_source(source, recipe, recording, kept, again)
    with locked_if_coded(output):
        if last_change(output) != before:
            earlier = earlier_score(output, path, recipe, in_study)
        score = _described(carry_over(earlier, score, output) if earlier else score, metadata)
        score.save(output)
    return score


def _score_source(
    source: Any, recipe: Recipe, name: str | None, kept: Path | None = None, again: bool = False
) -> Score:
    track, is_video = get_track(source, recipe, kept, again)
    if (path := path_of(source)) is None:
        return score_track(track, name or "recording", recipe)
    with ThreadPoolExecutor(1) as background, naming(path):
        hashed = background.submit(origins, path, track, is_video, kept)
        score = score_track(track, name or recording_name(path), recipe)
    return evolve(score, provenance=score.provenance | hashed.result())


def _stem(output: Path) -> str:
    """`a.csv.score.json` and `a.score.json` must not share a track."""
    return output.stem.removesuffix(".score")


def _described(score: Score, given: Mapping[str, object] | None) -> Score:
    """A value of None takes an earlier one away."""
    merged = score.metadata | dict(given or {})
    metadata = {name: value for name, value in merged.items() if value is not None}
    if (subject := metadata.get("subject")) is None:
        return evolve(score, metadata=metadata)
    tiers = [evolve(t, subject=str(subject)) if t.tracked else t for t in score.tiers.values()]
    return evolve(score, metadata=metadata, tiers=tiers)


@contextmanager
def naming(path: Path | None) -> Iterator[None]:
    """Put the file's name before an error."""
    try:
        yield
    except FacialScoreError as error:
        raise FacialScoreError(f"{path}: {error}" if path else str(error)) from error


def parts_of(track: Track, recipe: Recipe) -> Prepared:
    prepared = prepare(track, recipe.parts, recipe.neutral, recipe.mirrored, recipe.smallest)
    recipe.check(part.name for part in prepared.parts)
    return prepared


def score_track(track: Track, recording: str, recipe: Recipe) -> Score:
    segmenter, modes = recipe.find_segmenter(), recipe.modes

    def segment(part: Part) -> Segmentation:
        options = recipe.segmenter_options(part.name)
        with segmenter.blamed(f"on {part.name}"):
            if modes and segmenter.learner:
                cut = _apply(segmenter.load(segmenter.learner.apply), part, modes, options)
            else:
                cut = segmenter.load()(part, options)
        fault = cut.fault(len(part.times)) if isinstance(cut, Segmentation) else "no Segmentation"
        if fault:
            raise wrong_result(segmenter, part.name, fault)
        return cut

    score = score_parts(parts_of(track, recipe), recording, segment, segmenter.name)
    return evolve(score, provenance=score.provenance | recipe.provenance)


def _apply(apply: Callable[..., Any], part: Part, modes: "StudyModes", options: Any) -> Any:
    try:
        return apply(part, modes.model_of(part), options)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise FacialScoreError(
            f"The model's modes for {part.name} are damaged, or are not what {modes.segmenter!r} "
            f"expects ({error!r:.100}). Fit the model again."
        ) from error


def wrong_result(segmenter: Segmenter, part: str, fault: str) -> FacialScoreError:
    return FacialScoreError(
        f"The segmenter {segmenter.name!r} gave a wrong result for {part}: {fault}."
    )
