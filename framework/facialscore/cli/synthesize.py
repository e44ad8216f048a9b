from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import facialscore

from .shared import parse_settings, say


def synthesize(
    score: Annotated[Path, Argument(help="A score made from video or landmarks.")],
    output: Annotated[
        Path,
        Option("--output", "-o", help="A video (.mp4), or landmarks (.track.npz, .csv, .parquet)."),
    ],
    shift: Annotated[
        list[str] | None,
        Option(metavar="TIER=TIME", help="Delay a tier, as in left_eye=120ms. May be negative."),
    ] = None,
    fps: Annotated[float | None, Option(help="Frames a second. Default: the score's.")] = None,
    still_head: Annotated[
        bool, Option("--still-head", help="Keep the head facing the camera.")
    ] = False,
) -> None:
    """Play a score back as an animated face or as landmarks."""
    delays = parse_settings(shift)
    track = facialscore.synthesize(score, output, shift=delays, fps=fps, still_head=still_head)
    say(f"Wrote {output}: {len(track.times)} synthesised frames.")
