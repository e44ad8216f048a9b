import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import facialscore

from . import scoring_options as common
from .shared import Face, ReaderName, Settings, TrackerName, parse_settings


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
    format: Annotated[str, Option(help="What is printed: table, csv or json.")] = "table",
    begin: Annotated[
        float | None, Option("--from", metavar="SECONDS", help="Draw the time from here on.")
    ] = None,
    end: Annotated[
        float | None, Option("--to", metavar="SECONDS", help="Draw the time up to here.")
    ] = None,
    tracker: TrackerName = "mesh",
    reader: ReaderName = None,
    settings: Settings = None,
    fps: common.Fps = None,
    face: Face = None,
    layout: common.Layout = None,
    parts: common.Parts = None,
    signals: common.Signals = None,
    neutral: common.Neutral = None,
    mirrored: common.Mirrored = False,
    smallest: common.Smallest = None,
) -> None:
    """Run several segmenters on one input, and draw and measure their agreement."""
    from ..queries.results.formats import encoded

    if format not in (formats := ("table", "csv", "json")):
        raise facialscore.unknown_name("format", format, formats)
    result = facialscore.compare(
        source,
        output,
        segmenters=segmenters or (),
        begin=begin,
        end=end,
        tracker=tracker,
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
    sys.stdout.buffer.write(encoded(result.table, format))
