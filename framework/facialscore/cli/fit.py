from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import facialscore

from . import scoring_options as common
from .shared import Face, ReaderName, Settings, TrackerName, parse_settings, say


def fit(
    inputs: common.Inputs,
    output: Annotated[Path, Option("--output", "-o", help="NAME.modes.json.")],
    tracks: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep videos' tracks here, for `score -o FOLDER` to find."),
    ] = None,
    tracker: TrackerName = "mesh",
    segmenter: common.SegmenterName = None,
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
    metadata: common.Metadata = None,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Learn one set of modes for a whole study, for `score --model`."""
    modes = facialscore.fit(
        inputs,
        output,
        tracks=tracks,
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
        metadata=metadata,
        jobs=jobs,
        scheduler=scheduler,
    )
    say(f"{modes.summary} Wrote {output}.")
    raise Exit(1 if modes.provenance["failed"] else 0)
