from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import facialscore

from .shared import Face, Settings, parse_settings, say


def train_aam(
    sources: Annotated[
        list[Path], Argument(help="Images with .pts or .asf points, folders of them, or videos.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The model, as NAME.aam.npz.")],
    layout: Annotated[Path | None, Option(help="A file that assigns points to parts.")] = None,
    frames: Annotated[
        Path | None, Option(help="A new folder for a video's labelled frames, to correct them.")
    ] = None,
    face: Face = None,
    settings: Settings = None,
) -> None:
    """Train the tracker `aam` on your own subject."""
    options = parse_settings(settings)
    model = facialscore.train_aam(
        sources, output, layout=layout, frames=frames, face=face, options=options
    )
    say(f"Wrote {output}: {model.layout.size} points, from {model.examples} examples.")
    if frames:
        say(f"Correct the points in {frames}, then train on that folder.")
    say(f"Use it with --tracker aam --set model={output}")
