"""The video and the landmarks that a score was made from."""

from pathlib import Path, PureWindowsPath
from typing import Any

from ..model.provenance import lineage, recorded
from ..model.score import Score
from ..tracking.storage import is_track_file, read_track
from ..tracking.track import Track
from .reading import choose_reader, read, reading_job
from .recipe import digest


def video_of(score: Score) -> Path | None:
    return _find(score, "video")


def track_of(score: Score) -> Track | None:
    if (path := _find(score, "track")) is None:
        return None
    if is_track_file(path):
        return read_track(path)
    recipe = _first_tracked(score).get("recipe", {})
    if not str(recipe.get("layout") or ".toml").endswith(".toml"):  # a score may come from anyone
        return None
    choices = {name: recipe.get(name) for name in ("fps", "face", "signals", "layout")}
    job = reading_job(path, score.recording, **choices)
    reader = choose_reader(job, recipe.get("reader"))
    content = read(job, reader, recipe.get("options", {})) if reader else None
    return content if isinstance(content, Track) else None


def _find(score: Score, what: str) -> Path | None:
    """The file with the recorded hash: where it was, or in or above the score's own folder."""
    made = _first_tracked(score)
    if not (place := recorded(made, what, "path")):
        return None
    steps = PureWindowsPath(place).parts  # which knows both kinds of slash
    folders = [folder for path in score.inputs for folder in path.absolute().parents[:3]]
    moved = [folder.joinpath(*steps[-depth:]) for folder in folders for depth in (1, 2, 3)]
    for path in (Path(place), *moved):
        if path.is_file() and digest(path) == recorded(made, what, "sha256"):
            return path
    return None


def _first_tracked(score: Score) -> dict[str, Any]:
    return next((each for each in lineage(score.provenance) if {"video", "track"} & set(each)), {})
