"""Arguments that `score`, `fit` and `compare` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_STUDIES = "Whole studies"

Inputs = Annotated[
    list[Path], Argument(help="Videos, tables of landmarks or signals, tracks, or folders.")
]
SegmenterName = Annotated[
    str | None, Option("--segmenter", help="The segmenter that finds the modes. Default: lds.")
]
Fps = Annotated[float | None, Option(help="Frames a second, in place of the input's.")]
Layout = Annotated[Path | None, Option(help="A file that assigns points to parts.")]
Parts = Annotated[
    str | None, Option(metavar="NAME,...", help="More parts: left_corner, right_corner.")
]
Signals = Annotated[
    str | None, Option(metavar="COLUMN,...", help="Numeric columns that become tiers.")
]
Neutral = Annotated[
    str | None,
    Option(metavar="FROM-TO", help="Seconds in which the face is at rest, or another score."),
]
Mirrored = Annotated[
    bool, Option("--mirrored", help="The picture is a mirror image, as from some phones.")
]
Smallest = Annotated[
    list[str] | None,
    Option(metavar="CURVE=SIZE", help="The least excursion of a curve that is an event."),
]
Metadata = Annotated[
    Path | None,
    Option(
        metavar="TABLE",
        help="A CSV file with the columns recording, subject, neutral and any of your own.",
        rich_help_panel=_STUDIES,
    ),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, help="Workers. Default: one a core.", rich_help_panel=_STUDIES),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Work on this Dask cluster.", rich_help_panel=_STUDIES),
]
