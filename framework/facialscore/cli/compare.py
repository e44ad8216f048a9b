import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import facialscore

from .scoring_options import recipe_options, taking


@taking(recipe_options)
def compare(
    source: Annotated[Path, Argument(help="A video, a table of landmarks or signals, or a track.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A picture (.png, .svg, .pdf), or a .csv table.")
    ] = None,
    segmenters: Annotated[
        list[str] | None,
        Option(
            "--segmenter",
            "--segmenters",
            metavar="NAME,...",
            help="Default: all. One with options of its own is NAME:OPTION=VALUE,...",
        ),
    ] = None,
    format: Annotated[Literal["table", "csv", "json"], Option(help="What is printed.")] = "table",
    begin: Annotated[
        float | None, Option("--from", metavar="SECONDS", help="Draw the time from here on.")
    ] = None,
    end: Annotated[
        float | None, Option("--to", metavar="SECONDS", help="Draw the time up to here.")
    ] = None,
    **choices: Any,
) -> None:
    """Run several segmenters on one input, and draw and measure their agreement."""
    from ..queries.results.formats import encoded

    result = facialscore.compare(
        source, output, segmenters=segmenters or (), begin=begin, end=end, **choices
    )
    sys.stdout.buffer.write(encoded(result.table, format))
