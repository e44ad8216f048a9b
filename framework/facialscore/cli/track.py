from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import facialscore

from ..errors import FacialScoreError
from .shared import Face, Settings, TrackerName, parse_settings, say


def track(
    video: Annotated[Path, Argument(help="A video of a face.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="NAME.track.npz, or a table: .csv or .parquet.")
    ] = None,
    overlay: Annotated[
        Path | None, Option(help="Write the video with the points drawn on it, as OUT.mp4.")
    ] = None,
    tracker: TrackerName = "mesh",
    face: Face = None,
    settings: Settings = None,
) -> None:
    """Save the landmarks of a face in a video, which `score` takes too."""
    if not (output or overlay):
        raise FacialScoreError("There is nothing to write. Give --output, --overlay or both.")
    options = parse_settings(settings)
    result = facialscore.track(
        video, output, tracker=tracker, face=face, options=options, overlay=overlay
    )
    written = " and ".join(str(path) for path in (output, overlay) if path)
    say(f"Wrote {written}: {len(result.times)} frames, {result.valid.sum()} with the face.")
