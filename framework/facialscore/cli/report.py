from pathlib import Path
from typing import Annotated

from typer import Option

import facialscore

from .shared import Scores


def report(
    scores: Scores,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A .png, .svg, .pdf or .html file; .csv for the quality sheet's numbers.",
        ),
    ],
    begin: Annotated[
        float | None, Option("--from", metavar="SECONDS", help="Show the time from here on.")
    ] = None,
    end: Annotated[
        float | None, Option("--to", metavar="SECONDS", help="Show the time up to here.")
    ] = None,
    tiers: Annotated[
        str | None, Option(metavar="NAME,...", help="These tiers, in this order. Default: all.")
    ] = None,
    modes: Annotated[bool, Option(help="Draw the segmenter's mode runs.")] = True,
    dendrograms: Annotated[bool, Option(help="Draw how the modes were merged.")] = True,
    width: Annotated[
        float, Option(metavar="MM", help="The figure's width; a journal's column is about 88.")
    ] = 180,
    wrap: Annotated[
        float | None,
        Option(metavar="SECONDS", help="The time in one system of staves. Default: to suit."),
    ] = None,
    each: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="png, svg, pdf or html: draw each recording, into the folder that -o names.",
        ),
    ] = None,
) -> None:
    """Draw a score, or the quality sheet of several."""
    facialscore.report(
        scores,
        output,
        begin=begin,
        end=end,
        tiers=tiers or (),
        modes=modes,
        dendrograms=dendrograms,
        width=width,
        wrap=wrap,
        each=each,
    )
