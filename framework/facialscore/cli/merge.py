import re
from pathlib import Path
from typing import Annotated

from typer import Option

import facialscore

from ..errors import FacialScoreError
from .shared import Scores, say_written


def merge(
    sources: Scores,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A .score.json file, a folder for several recordings, or a file as for `export`.",
        ),
    ],
    prefix: Annotated[
        list[str] | None,
        Option(help="One for each source, or a list such as a,b. It makes mouth a_mouth."),
    ] = None,
    offset: Annotated[
        list[str] | None,
        Option(help="What to add to each source's times, as for --prefix: 0,1.5s or 0,-40ms."),
    ] = None,
) -> None:
    """Put the tiers of several sources in one score, matching folders by recording name."""
    listed = len(offset or []) == 1 and len(sources) > 1
    offsets = [_seconds(each) for each in (_split(offset) if listed else offset or [])]
    facialscore.merge(sources, output, prefixes=_split(prefix), offsets=offsets)
    say_written(output)


def _split(values: list[str] | None) -> list[str]:
    return [each.strip() for value in values or [] for each in value.split(",")]


def _seconds(text: str) -> float:
    if found := re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)) *(m?s)?", text.strip() or "0"):
        return float(found[1]) / (1000 if found[2] == "ms" else 1)
    raise FacialScoreError(f"--offset takes a time such as 1.5s or -40ms, not {text!r}.")
