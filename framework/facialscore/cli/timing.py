import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import facialscore

from ..errors import FacialScoreError
from .shared import Scores


def timing(
    scores: Scores,
    labels: Annotated[
        Path | None, Option(help="CSV: recording, label, subject. Without it, look for clusters.")
    ] = None,
    parts: Annotated[
        list[str] | None,
        Option(
            "--part",
            metavar="SELECTOR",
            help="Two or more, such as head.nod; the first is the anchor. Default: the smile's "
            "onset, with the nose and eyes.",
        ),
    ] = None,
    within: Annotated[
        float, Option(help="How far off a partner's begin and end may be together, in seconds.")
    ] = 1.0,
    format: Annotated[
        Literal["text", "table", "csv", "json"],
        Option("--format", help="Print the findings in words, or as a table."),
    ] = "text",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Every event's lags: .csv, .json or .parquet.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw each subject's distribution: .png, .svg or .pdf.")
    ] = None,
    axes: Annotated[
        list[str] | None,
        Option("--axis", metavar="DIFFERENCE", help="Two, such as 'nose.end - mouth.end'."),
    ] = None,
) -> None:
    """Measure the lags between parts, and find those that separate conditions."""
    if axes and not plot:
        raise FacialScoreError("--axis goes with --plot. Name the picture.")
    from ..queries.results import formats

    if output:
        formats.format_of(output)
    found = facialscore.timing(scores, labels, parts=parts, within=within)
    if plot:
        found.plot(plot, *axes or ())
    if output:
        found.save(output)
    if format == "text":
        print(found)
    else:
        sys.stdout.buffer.write(formats.encoded(found.summary, format))
