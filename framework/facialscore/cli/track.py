from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import facialscore

from .shared import Face, Settings, TrackerName, parse_settings, say


def track(
    video: Annotated[Path, Argument(help="A video of a face.")],
    output: Annotated[
        Path, Option("--output", "-o", help="NAME.track.npz, or a table: .csv or .parquet.")
    ],
    tracker: TrackerName = "mesh",
    face: Face = None,
    settings: Settings = None,
) -> None:
    """Save the landmarks of a face in a video, which `score` takes too."""
    options = parse_settings(settings)
    result = facialscore.track(video, output, tracker=tracker, face=face, options=options)
    say(f"Wrote {output}: {len(result.times)} frames, {result.valid.sum()} with the face.")
