from pathlib import Path
from typing import Annotated

from typer import Option

import facialscore

from .shared import Scores, say_written
from .times import parse_seconds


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
    listed = len(offset or []) == 1 and len(sources) > 1  # else a comma may be a decimal one
    texts = _split(offset) if listed else offset or []
    offsets = [parse_seconds(each or "0", "--offset") for each in texts]
    facialscore.merge(sources, output, prefixes=_split(prefix), offsets=offsets)
    say_written(output)


def _split(values: list[str] | None) -> list[str]:
    return [each.strip() for value in values or [] for each in value.split(",")]
