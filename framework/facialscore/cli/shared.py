"""Arguments that several commands take."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import FacialScoreError

Scores = Annotated[
    list[Path], Argument(help="Score files, interval files (ELAN, Praat, CSV) or folders of them.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="OPTION=VALUE", help="A plugin's option; see `facialscore plugins`."),
]
ReaderName = Annotated[
    str | None, Option("--reader", help="The input's format. Default: told from its content.")
]
TrackerName = Annotated[str, Option("--tracker", help="The tracker for video.")]
Face = Annotated[
    int | None, Option("--face", min=0, help="Which of several faces. Default: the largest.")
]


def parse_settings(settings: list[str] | None) -> dict[str, object]:
    parsed: dict[str, object] = {}
    for setting in settings or []:
        name, equals, value = setting.partition("=")
        if not equals:
            raise FacialScoreError(f"{setting!r} lacks a value. Write it as NAME=VALUE.")
        parsed[name.strip()] = value.strip()
    return parsed


def say(message: str) -> None:
    print(message, file=sys.stderr)


def say_written(output: Path) -> None:
    folder = f"a file for each recording in the folder {output}"
    say(f"Wrote {folder if output.is_dir() else output}.")
