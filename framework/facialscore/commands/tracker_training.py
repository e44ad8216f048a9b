"""`facialscore.train_aam`: a tracker's model of the user's own subject."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import FacialScoreError
from ..files import StrPath, check_input, check_output, files_below
from ..pipeline.videos import is_video
from ..plugin import registry
from ..plugin.kinds import Tracker
from ..plugin.options import check_settings, configure
from ..tracking.job import TrackingJob
from ..tracking.video import Video


def train_aam(
    sources: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    layout: StrPath | None = None,
    frames: StrPath | None = None,
    face: int | None = None,
    options: Mapping[str, object] | None = None,
) -> Any:
    """Train a model for the tracker `aam`, and save it if `output` is given.

    `sources` are images with `.pts` or `.asf` points, folders of them, or videos. A video's frames
    are labelled by the mesh, and written to the new folder `frames`, if given, for correction.
    """
    tracker = registry.find(Tracker, "aam")
    check_settings(options or {}, [tracker])
    named = [*map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources)]
    output, layout, frames = (Path(each) if each else None for each in (output, layout, frames))
    files, videos = _gather(named)
    if output:
        check_output(output, [*files, *videos, *([layout] if layout else [])])
        if output.suffix.lower() != ".npz":
            raise FacialScoreError(f"{output} names no format for a model. End it in .aam.npz.")
    if not videos and (frames or face is not None):
        raise FacialScoreError("--frames and --face apply to a video. Leave them out.")
    if frames and frames.exists() and (not frames.is_dir() or files_below(frames)):
        raise FacialScoreError(
            f"{frames} is in use, and may hold corrected points. Give --frames a new folder."
        )
    jobs = [TrackingJob(Video(path), face) for path in videos]
    train, chosen = tracker.load(tracker.train), configure(tracker, options or {})
    with tracker.blamed("to learn"):
        return train(files, jobs, chosen, output=output, layout=layout, frames=frames)


def _gather(named: list[Path]) -> tuple[list[Path], list[Path]]:
    """Other files, and videos. A video counts only if it is named: a folder stands for images."""
    files, videos = list[Path](), list[Path]()
    for path in named:
        if path.is_dir():
            files += files_below(path)
        else:
            check_input(path)
            (videos if is_video(path) and not _holds_points(path) else files).append(path)
    return files, videos


def _holds_points(path: Path) -> bool:
    """Windows Media shares the extension .asf, and has zero bytes in its header."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".asf" and b"\0" not in file.read(16)
