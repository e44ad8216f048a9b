"""`facialscore.track`: the landmarks of a face in a video."""

from collections.abc import Mapping
from pathlib import Path

from ..files import StrPath, check_output
from ..pipeline.videos import run_tracker
from ..plugin import registry
from ..plugin.kinds import Tracker
from ..plugin.options import check_settings, configure, files_named
from ..tracking.storage import check_track_name
from ..tracking.track import Track


def track(
    video: StrPath,
    output: StrPath | None = None,
    *,
    tracker: str = "mesh",
    face: int | None = None,
    options: Mapping[str, object] | None = None,
    overlay: StrPath | None = None,
) -> Track:
    """Track one face through a video, and save the track if `output` is given.

    `face` counts from 0, left to right; the default is the largest. `options` are the tracker's.
    `overlay` names a video to write, with the points drawn on it.
    """
    plugin = registry.find(Tracker, tracker)
    check_settings(options or {}, [plugin])
    inputs = [Path(video), *files_named(configure(plugin, options or {})).values()]
    if output is not None:
        check_output(Path(output), inputs)
        check_track_name(Path(output))
    if overlay is not None:
        from ..views.movie import check_movie_name
        from ..views.overlay import write_overlay

        check_output(Path(overlay), inputs)
        check_movie_name(overlay)
    result = run_tracker(Path(video), plugin, options or {}, face)
    if output is not None:
        result.save(output)
    if overlay is not None:
        write_overlay(Path(video), result, overlay)
    return result
