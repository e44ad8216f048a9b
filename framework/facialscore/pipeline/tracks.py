"""An input becomes a track: it is read, or tracked, or was tracked before."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve

from ..delimited import peek
from ..errors import FacialScoreError
from ..files import TRACK_SUFFIX, check_output, recording_name
from ..plugin.kinds import Tracker
from ..plugin.registry import find
from ..tracking.checks import find_fault
from ..tracking.storage import is_track_file, read_track
from ..tracking.track import Track
from .reading import ReadingJob, choose_reader, read, reading_job
from .recipe import Recipe, digest, origin
from .videos import is_video, run_tracker


def job_for(source: Any, recipe: Recipe) -> ReadingJob:
    return reading_job(
        source, fps=recipe.fps, face=recipe.face, signals=recipe.signals, layout=recipe.layout
    )


def get_track(
    source: Any, recipe: Recipe, keep: Path | None = None, again: bool = False
) -> tuple[Track, bool]:
    """The track, and whether the source is a video. Then `keep` is where its track is kept."""
    if isinstance(source, Track):
        if fault := find_fault(source):
            raise FacialScoreError(f"The track cannot be scored: {fault}.")
        return source, False
    job = job_for(source, recipe)
    if job.content is None and is_track_file(job.path):
        _refuse_choices(job, recipe, "fps", "face", "signals", "layout")
        return read_track(job.path), False
    if (recipe.reader or not is_video(job.path)) and (reader := choose_reader(job, recipe.reader)):
        if not isinstance(content := read(job, reader, recipe.options), Track):
            raise FacialScoreError(
                f"{job.path} holds intervals, which need no scoring. "
                "Give it straight to query, report, export or merge."
            )
        return content, False
    if job.content is not None:
        raise FacialScoreError(f"No reader knows the columns of {job.path}. Name some in signals.")
    if job.path.suffix.lower() == ".json":
        raise FacialScoreError(f"{job.path} is no video or table. A score needs no scoring.")
    if not is_video(job.path) and (table := peek(job.path)) and len(table.names) > 1:
        columns = ", ".join(filter(None, table.names[:8]))
        raise FacialScoreError(
            f"{job.path} is no video, and no reader knows its columns ({columns:.200}). "
            "Name the numeric ones to score with --signals, or the format with --reader."
        )
    _refuse_choices(job, recipe, "signals", "layout")
    return _track_video(job.path, recipe, keep, again), True


def _refuse_choices(job: ReadingJob, recipe: Recipe, *choices: str) -> None:
    for choice in choices:
        if getattr(recipe, choice) not in (None, ()):
            raise FacialScoreError(f"--{choice} does not apply to {job.path}. Leave it out.")


def _track_video(video: Path, recipe: Recipe, keep: Path | None, again: bool) -> Track:
    if keep and keep.exists():
        check_output(keep, [video])
        if not is_track_file(keep):
            raise FacialScoreError(f"{keep} is no track, and would be replaced by one. Move it.")
    beside = video.with_name(recording_name(video) + TRACK_SUFFIX)
    places = [] if again else [each for each in (keep, beside) if each and is_track_file(each)]
    earlier = next(filter(None, (_still_good(each, video, recipe) for each in places)), None)
    track = with_features(earlier or _tracked(video, recipe), video, recipe)
    unchanged = track is earlier and track.inputs == (keep,)
    seen = track.provenance["video"] | {"path": str(video.absolute())}
    track = evolve(track, provenance=track.provenance | {"video": seen}, inputs=(video,))
    if keep and not unchanged:
        track.save(keep)
    return track


def _tracked(video: Path, recipe: Recipe) -> Track:
    track = run_tracker(video, find(Tracker, recipe.tracker), recipe.options, recipe.face)
    if not recipe.fps:
        return track
    scale = track.fps / recipe.fps  # slow-motion files often state their playback rate
    provenance = track.provenance | {"fps": recipe.fps, "time_scale": scale}
    return evolve(track, times=track.times * scale, provenance=provenance)


def _still_good(path: Path, video: Path, recipe: Recipe) -> Track | None:
    """The saved track, if tracking the video now would give the same."""
    with suppress(FacialScoreError):
        track = read_track(path)
        wanted = {"tracker": recipe.tracker_stamp(), "face": recipe.face, "fps": recipe.fps}
        alike = all(track.provenance.get(name) == each for name, each in wanted.items())
        if alike and track.provenance.get("video", {}).get("sha256") == digest(video):
            return track
    return None


def with_features(track: Track, video: Path, recipe: Recipe) -> Track:
    """The track, with what the recipe's segmenter asks of the video's pictures."""
    segmenter = recipe.find_segmenter()
    asker = {key: recipe.provenance["segmenter"][key] for key in ("name", "version")}
    if not segmenter.features or track.provenance.get("features") == asker:
        return track
    from ..tracking.features import measure_features
    from ..tracking.video import Video

    as_played = evolve(track, times=track.times / track.provenance.get("time_scale", 1))
    with segmenter.blamed(f"on the pictures of {video}"):
        found = measure_features(Video(video), as_played, segmenter.load(segmenter.features))
    provenance = track.provenance | {"features": asker}
    return evolve(track, features=track.features | found, provenance=provenance)


def origins(source: Path, track: Track, is_video: bool, kept: Path | None) -> dict[str, Any]:
    """The input and the file of its landmarks, as provenance names them."""
    if not is_video:
        return dict.fromkeys(("input", "track"), origin(source))
    video = {key: track.provenance["video"][key] for key in ("path", "sha256")}
    return {"input": video} | ({"track": origin(kept)} if kept else {})
