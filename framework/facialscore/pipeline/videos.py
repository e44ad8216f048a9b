"""Runs a tracker on a video."""

import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs

from ..errors import FacialScoreError
from ..files import StrPath
from ..plugin import registry
from ..plugin.kinds import Tracker
from ..plugin.options import configure, files_named
from ..tracking.checks import find_fault
from ..tracking.track import Track
from .recipe import origin

_VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf"),
    *(".mpg", ".mpeg", ".m2v", ".vob", ".mod", ".ts", ".mts", ".m2ts", ".mxf", ".dv", ".flv"),
    *(".ogv", ".y4m", ".h264", ".h265", ".hevc", ".mjpeg"),
}


def is_video(path: StrPath) -> bool:
    """Whether a file is named as a video. A damaged one still counts, so that it is reported."""
    return Path(path).suffix.lower() in _VIDEO_SUFFIXES


def run_tracker(
    path: Path,
    tracker: Tracker,
    settings: Mapping[str, object],
    face: int | None,
) -> Track:
    """Run a tracker, check its track, and add its origin."""
    from ..tracking.job import TrackingJob
    from ..tracking.video import Video

    if face is not None and (not isinstance(face, int) or face < 0):
        raise FacialScoreError(f"Faces are numbered 0, 1, 2 and so on, not {face!r}.")
    options = configure(tracker, settings)
    video = Video(path)
    background = ThreadPoolExecutor(1)
    hashed = background.submit(origin, path)
    background.shutdown(wait=False)
    with tracker.blamed(f"on {path}"):
        result = tracker.load()(TrackingJob(video, face), options)
    _return_memory()
    if fault := find_fault(result) if isinstance(result, Track) else "it is no Track":
        raise FacialScoreError(f"The tracker {tracker.name!r} gave a wrong result: {fault}.")
    if not result.valid.any():
        raise FacialScoreError(
            f"No face was found in {path}. Check that it shows one, upright and well lit."
        )
    if len(result.times) < 2:
        raise FacialScoreError(f"Only one frame of {path} can be read. Give a longer video.")
    made = {
        "tracker": registry.stamp(tracker, options),
        "video": hashed.result() | {"width": video.width, "height": video.height},
    }
    return attrs.evolve(
        result,
        provenance=result.provenance | made | ({} if face is None else {"face": face}),
        inputs=(path, *files_named(options).values()),
    )


def _return_memory() -> None:
    """Glibc keeps the freed frames, up to 400 MiB, for a decoder's thread that has ended."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
