"""Finds a study's inputs, and gives each a name of its own."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import FacialScoreError, warn
from ..files import SCORE_SUFFIX, TRACK_SUFFIX, StrPath, files_below, path_of, recording_name
from ..pipeline.recipe import Recipe

_TABLES = (".csv", ".tsv", ".npy", ".npz", ".parquet")


class Input(NamedTuple):
    """A file. One that was found in a `folder`, and not named, may turn out to be a stray."""

    name: str
    path: Path
    folder: Path | None


def find_inputs(
    sources: Iterable[StrPath], recipe: Recipe, others: list[Path], output: Path | None
) -> tuple[list[Input], list[Path]]:
    """The inputs, and the files known to be none, such as the `others`, bar those of `output`."""
    inputs, known = _gather(sources), {_whole(each) for each in others}
    output = output and _whole(output)
    strays = _tracks_of_videos(inputs, output) | {
        path
        for _, path, folder in inputs
        if folder and (_whole(path) in known or path.name.endswith(SCORE_SUFFIX))
    }
    # Workers tell the other strays, but one must not first take a recording's name from it.
    alike = _colliding([each for each in inputs if each.path not in strays])
    strays |= {each.path for each in alike if each.folder and is_stray(each.path, recipe)}
    foreign = sorted(path for path in strays if not _is_output(path, output))
    return _distinct([each for each in inputs if each.path not in strays]), foreign


def _gather(sources: Iterable[StrPath]) -> list[Input]:
    """Each file once."""
    found: dict[Path, Input] = {}
    for source in sources:
        if (given := path_of(source)) is None:
            raise FacialScoreError("A list of inputs holds paths. Score arrays one at a time.")
        if not given.exists():
            raise FacialScoreError(f"{source} does not exist. Check the path.")
        folder = given if given.is_dir() else None
        for path in files_below(folder) if folder else [given]:
            found.setdefault(_whole(path), Input(recording_name(path, folder), path, folder))
    return list(found.values())


def _is_output(path: Path, output: Path | None) -> bool:
    return path.name.endswith((SCORE_SUFFIX, TRACK_SUFFIX)) and output in _whole(path).parents


def _whole(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - links keep their names


def _colliding(inputs: list[Input]) -> list[Input]:
    """Names that differ only in case are one name on some systems."""
    counts = Counter(each.name.casefold() for each in inputs)
    return [each for each in inputs if counts[each.name.casefold()] > 1]


def _tracks_of_videos(inputs: list[Input], output: Path | None) -> set[Path]:
    """Tracks beside their videos, and those that scoring has kept in a subfolder."""
    tracks = [each for each in inputs if each.folder and each.path.name.endswith(TRACK_SUFFIX)]
    if not tracks:
        return set()
    from ..pipeline.videos import is_video

    videos = [each for each in inputs if is_video(each.path)]
    beside = {_whole(path) for v in videos for path in (v.path, v.path.with_suffix(""))}
    names = {name for v in videos for name in (v.name, v.name + v.path.suffix)}
    folders = {_whole(each.path.parent) for each in videos}

    def is_kept(track: Input) -> bool:
        stem = _whole(track.path).with_name(track.path.name.removesuffix(TRACK_SUFFIX))
        if stem.parent in folders:  # among videos, any other track is a recording of its own
            return stem in beside
        output_is_subfolder = output and track.folder and _whole(track.folder) in output.parents
        if output_is_subfolder and _is_output(track.path, output):
            return True
        # In another run's output, it has a video's name and lies beside its score.
        endings = {"/".join(stem.parts[first:]) for first in range(len(stem.parts))}
        return not names.isdisjoint(endings) and Path(f"{stem}{SCORE_SUFFIX}").exists()

    return {track.path for track in tracks if is_kept(track)}


def _distinct(inputs: list[Input]) -> list[Input]:
    """Names that collide take in the folders given and then, if need be, their extensions."""
    if colliding := set(_colliding(inputs)):
        root = Path(os.path.commonpath([_whole(e.folder or e.path.parent) for e in colliding]))
        inputs = [
            each._replace(name=recording_name(_whole(each.path), root))
            if each in colliding
            else each
            for each in inputs
        ]
    if colliding := set(_colliding(inputs)):
        example = min(colliding)
        warn(
            f"{len(colliding)} files differ from another only in extension. Each is a recording "
            f"of its own, named as {_with_extension(example).name!r} is."
        )
        inputs = [_with_extension(each) if each in colliding else each for each in inputs]
    named: dict[str, Input] = {}
    for each in inputs:
        if (first := named.setdefault(each.name, each)) is not each:
            raise FacialScoreError(f"{first.path} and {each.path} have one name. Rename one.")
    return inputs


def _with_extension(each: Input) -> Input:
    return each._replace(name=Path(each.name).with_name(each.path.name).as_posix())


def is_stray(path: Path, recipe: Recipe) -> bool:
    """Whether a file in a folder is no recording: notes, labels, annotations or an export."""
    from ..pipeline.reading import choose_reader
    from ..pipeline.tracks import job_for
    from ..pipeline.videos import is_video
    from ..tracking.storage import is_track_file

    if is_video(path) or is_track_file(path) or path.name.endswith(TRACK_SUFFIX):
        return False
    if not (path.is_file() and os.access(path, os.R_OK) and path.stat().st_size):
        return path.suffix.lower() not in _TABLES
    job = job_for(path, recipe)
    reader = choose_reader(job, recipe.reader)
    if not reader or reader.gives == "intervals" or _is_export(path):
        return True
    # A named reader may be the only way to read a file that it does not recognise.
    return bool(recipe.reader) and path.suffix.lower() not in _TABLES and not choose_reader(job)


def _is_export(path: Path) -> bool:
    """Exported curves look like signals."""
    with path.open("rb") as file:
        head = file.read(16)
    if not head.startswith(b"PAR1"):
        return head.startswith(b"recording,time,")
    import polars as pl

    with path.open("rb") as file:
        return list(pl.read_parquet_schema(file))[:2] == ["recording", "time"]
