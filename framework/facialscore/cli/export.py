from pathlib import Path
from typing import Annotated

from typer import Option

import facialscore

from .shared import Scores, Settings, parse_settings, say_written


def export(
    scores: Scores,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A .csv, .parquet, .eaf or .TextGrid file. "
            "For ELAN and Praat, several recordings make it a folder.",
        ),
    ],
    what: Annotated[str, Option(help="intervals, events, modes or curves.")] = "intervals",
    format: Annotated[
        str | None, Option(help="Such as eaf or TextGrid. Default: the output's extension.")
    ] = None,
    settings: Settings = None,
) -> None:
    """Write scores as tables, or for ELAN or Praat."""
    facialscore.export(scores, output, what=what, format=format, options=parse_settings(settings))
    say_written(output)
