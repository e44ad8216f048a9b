"""How to score an input, and the scoring of one."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, field, frozen

from ..analysis.neutral import Reference
from ..analysis.part import Part
from ..analysis.scoring import prepare, score_parts
from ..analysis.segmentation import Segmentation
from ..errors import FacialScoreError
from ..files import StrPath, check_output, recording_name, sha256
from ..model.score import Score
from ..model.storage import read_score
from ..plugin.kinds import Plugin, Reader, Segmenter, Tracker
from ..plugin.options import check_settings, configure
from ..plugin.registry import all_of, find, stamp
from ..tracking.storage import is_track_file, read_track
from ..tracking.track import Track
from .reading import ReadingJob, choose_reader, read, reading_job
from .tracking import is_video, run_tracker


def _names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    listed = names.split(",") if isinstance(names, str) else names or ()
    return tuple(name.strip() for name in listed if name.strip())


def _sizes(sizes: Mapping[str, object] | None) -> dict[str, float]:
    try:
        numbers = {curve: float(str(size)) for curve, size in (sizes or {}).items()}
        if all(0 < size < math.inf for size in numbers.values()):
            return numbers
    except ValueError:
        pass
    raise FacialScoreError("--smallest takes a number above 0, as in mouth.width=0.03.")


def _reference(neutral: Reference | StrPath) -> Reference:
    """Text is a span such as `0-1.5`, or the path of a score."""
    if isinstance(neutral, str | os.PathLike):
        number = r"\s*(\d+\.?\d*|\.\d+)\s*s?\s*"
        if span := re.fullmatch(f"{number}-{number}", str(neutral)):
            neutral = float(span[1]), float(span[2])
        elif Path(neutral).is_file():
            return read_score(Path(neutral))
        else:
            raise FacialScoreError(
                f"--neutral takes seconds, as in 0-1.5, or a score file, not {str(neutral)!r}."
            )
    if neutral is None or isinstance(neutral, Score):
        return neutral
    if len(neutral) != 2 or not 0 <= neutral[0] < neutral[1] < math.inf:
        raise FacialScoreError("--neutral takes a span that ends after it begins, as in 0-1.5.")
    return neutral[0], neutral[1]


@frozen(kw_only=True)
class Recipe:
    """Every choice that decides a score, apart from the input. See `facialscore.score`."""

    tracker: str = "mesh"
    segmenter: str = "lds"
    reader: str | None = None
    options: Mapping[str, object] = field(factory=dict)
    fps: float | None = None
    face: int | None = None
    layout: StrPath | None = None
    parts: tuple[str, ...] = field(default=(), converter=_names)
    signals: tuple[str, ...] = field(default=(), converter=_names)
    neutral: Reference = field(default=None, converter=_reference)
    mirrored: bool = False
    smallest: Mapping[str, float] = field(factory=dict, converter=_sizes)

    def check(self, parts: Iterable[str] | None = None) -> None:
        """Refuse unknown plugins and options. Until the parts are known, any part will do."""
        readers = [find(Reader, self.reader)] if self.reader else all_of(Reader)
        plugins: list[Plugin] = [find(Tracker, self.tracker), find(Segmenter, self.segmenter)]
        scopes = [name.rpartition(".")[0] for name in self.options] if parts is None else parts
        check_settings(self.options, plugins + readers, scopes)

    def job(self, source: Any, recording: str | None = None) -> ReadingJob:
        how = {"fps": self.fps, "face": self.face, "signals": self.signals, "layout": self.layout}
        return reading_job(source, recording, **how)  # type: ignore[arg-type]


def score_one(source: Any, recording: str | None, recipe: Recipe, output: Path | None) -> Score:
    """Score one input. With an `output`, save the score there, and a video's track beside it."""
    is_file = isinstance(source, str | os.PathLike)
    if output:
        check_output(output, [Path(each) for each in (is_file and source, recipe.layout) if each])
    if isinstance(source, Track):
        track, recording = source, recording or "recording"
    else:
        job = recipe.job(source, recording)
        track, recording = _track_of(job, recipe, is_file), job.recording
    with ThreadPoolExecutor(1) as background:
        tracked_now = is_file and "video" in track.provenance and not is_track_file(source)
        digest = background.submit(sha256, Path(source)) if is_file and not tracked_now else None
        try:
            score = _score_of(track, recording, recipe)
        except FacialScoreError as error:
            raise FacialScoreError(f"{source}: {error}" if is_file else str(error)) from error
    origin = {}
    if is_file:
        hashed = digest.result() if digest else track.provenance["video"]["sha256"]
        origin["input"] = {"path": str(Path(source).absolute()), "sha256": hashed}
        if not tracked_now:
            origin["track"] = origin["input"]
        elif output:
            kept = output.with_name(f"{recording_name(output)}.track.npz")
            track.save(kept)
            origin["track"] = {"path": str(kept.absolute()), "sha256": sha256(kept)}
    score = evolve(score, provenance=score.provenance | origin)
    if output:
        score.save(output)
    return score


def _track_of(job: ReadingJob, recipe: Recipe, is_file: bool) -> Track:
    if is_file and is_track_file(job.path):
        _refuse_table_choices(job, recipe, "fps", "face", "signals", "layout")
        return read_track(job.path)
    if (recipe.reader or not is_video(job.path)) and (reader := choose_reader(job, recipe.reader)):
        if not isinstance(content := read(job, reader, recipe.options), Track):
            raise FacialScoreError(
                f"{job.path} holds intervals, which need no scoring. "
                "Give it straight to query, report, export or merge."
            )
        return content
    if not is_file:
        raise FacialScoreError(f"No reader knows the columns of {job.path}. Name some in signals.")
    if job.path.suffix.lower() == ".json":
        raise FacialScoreError(f"{job.path} is no video or table. A score needs no scoring.")
    segmenter = find(Segmenter, recipe.segmenter)
    features = segmenter.load(segmenter.features) if segmenter.features else None
    _refuse_table_choices(job, recipe, "signals", "layout")
    track = run_tracker(job.path, find(Tracker, recipe.tracker), recipe.options, job.face, features)
    # Slow-motion files often state their playback rate, not the camera's.
    return evolve(track, times=track.times * track.fps / job.fps) if job.fps else track


def _refuse_table_choices(job: ReadingJob, recipe: Recipe, *choices: str) -> None:
    for choice in choices:
        if getattr(recipe, choice) not in (None, ()):
            raise FacialScoreError(f"--{choice} does not apply to {job.path}. Leave it out.")


def _score_of(track: Track, recording: str, recipe: Recipe) -> Score:
    segmenter = find(Segmenter, recipe.segmenter)
    run = segmenter.load()

    def segment(part: Part) -> Segmentation:
        options = configure(segmenter, recipe.options, part.name)
        who = f"The segmenter {segmenter.name!r}"
        try:
            cut = run(part, options)
        except FacialScoreError:
            raise
        except Exception as error:
            raise FacialScoreError(f"{who} failed on {part.name}: {error!r}.") from error
        fault = cut.fault(len(part.times)) if isinstance(cut, Segmentation) else "no Segmentation"
        if fault:
            raise FacialScoreError(f"{who} gave a wrong result for {part.name}: {fault}.")
        return cut

    prepared = prepare(track, recipe.parts, recipe.neutral, recipe.mirrored, recipe.smallest)
    recipe.check(part.name for part in prepared.parts)
    score = score_parts(prepared, recording, segment, segmenter.name)
    choices = asdict(recipe, recurse=False)
    if isinstance(recipe.neutral, Score):
        choices["neutral"] = recipe.neutral.recording
    made = {
        "facialscore": version("facialscore"),
        "segmenter": stamp(segmenter, configure(segmenter, recipe.options)),
        "recipe": choices,
    }
    return evolve(score, provenance=score.provenance | made)
