from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import facialscore

from .shared import Face, ReaderName, Settings, TrackerName, parse_settings, say


def score(
    inputs: Annotated[
        list[Path], Argument(help="Videos, tables of landmarks or signals, tracks, or folders.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="NAME.score.json; for several inputs, a folder.")
    ],
    report: Annotated[
        Path | None, Option(help="Also draw the score: .png, .svg, .pdf or .html.")
    ] = None,
    tracker: TrackerName = "mesh",
    segmenter: Annotated[str, Option(help="The segmenter that finds the modes.")] = "lds",
    reader: ReaderName = None,
    settings: Settings = None,
    fps: Annotated[float | None, Option(help="Frames a second, in place of the input's.")] = None,
    face: Face = None,
    layout: Annotated[Path | None, Option(help="A file that assigns points to parts.")] = None,
    parts: Annotated[
        str | None, Option(metavar="NAME,...", help="More parts: left_corner, right_corner.")
    ] = None,
    signals: Annotated[
        str | None, Option(metavar="COLUMN,...", help="Numeric columns that become tiers.")
    ] = None,
    neutral: Annotated[
        str | None,
        Option(metavar="FROM-TO", help="Seconds in which the face is at rest, or another score."),
    ] = None,
    mirrored: Annotated[
        bool, Option("--mirrored", help="The picture is a mirror image, as from some phones.")
    ] = False,
    smallest: Annotated[
        list[str] | None,
        Option(metavar="CURVE=SIZE", help="The least excursion of a curve that is an event."),
    ] = None,
) -> None:
    """Turn video, landmarks or signals into facial scores."""
    result = facialscore.score(
        inputs if len(inputs) > 1 else inputs[0],
        output,
        tracker=tracker,
        segmenter=segmenter,
        reader=reader,
        options=parse_settings(settings),
        fps=fps,
        face=face,
        layout=layout,
        parts=parts,
        signals=signals,
        neutral=neutral,
        mirrored=mirrored,
        smallest=parse_settings(smallest),
    )
    say(f"Wrote {output}: {len(result.events)} events.")
    if report:
        facialscore.report(result, report)
