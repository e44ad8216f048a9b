"""The video and the landmarks that a score was made from."""

from functools import lru_cache
from pathlib import Path, PureWindowsPath

from ..files import sha256
from ..model.score import Score
from ..tracking.storage import is_track_file, read_track
from ..tracking.track import Track
from .reading import choose_reader, read, reading_job


def video_of(score: Score) -> Path | None:
    return _find(score, "video")


def track_of(score: Score) -> Track | None:
    if (path := _find(score, "track")) is None:
        return None
    if is_track_file(path):
        return read_track(path)
    recipe = score.provenance.get("recipe", {})
    choices = {name: recipe.get(name) for name in ("fps", "face", "signals", "layout")}
    job = reading_job(path, score.recording, **choices)
    reader = choose_reader(job, recipe.get("reader"))
    content = read(job, reader, recipe.get("options", {})) if reader else None
    return content if isinstance(content, Track) else None


def _find(score: Score, what: str) -> Path | None:
    """The file with the recorded hash: where it was, or in or above the score's own folder."""
    recorded = score.provenance.get(what)
    if not isinstance(recorded, dict) or not isinstance(recorded.get("path"), str):
        return None
    steps = PureWindowsPath(recorded["path"]).parts  # which knows both kinds of slash
    folders = [folder for path in score.inputs for folder in path.absolute().parents[:3]]
    moved = [folder.joinpath(*steps[-depth:]) for folder in folders for depth in (1, 2, 3)]
    for path in (Path(recorded["path"]), *moved):
        if path.is_file() and _digest(path, path.stat().st_mtime_ns) == recorded.get("sha256"):
            return path
    return None


@lru_cache(4096)
def _digest(path: Path, changed: int) -> str:
    return sha256(path)
