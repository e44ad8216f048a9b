from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from . import scoring_options as common
from .shared import Face, ReaderName, Settings, TrackerName, parse_settings, say


def score(
    inputs: common.Inputs,
    output: Annotated[
        str,
        Option("--output", "-o", metavar="PATH", help="NAME.score.json; for several, a folder."),
    ],
    report: Annotated[
        Path | None, Option(help="Also draw the score or the quality sheet: .png, .pdf, .html.")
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
    model: Annotated[Path | None, Option(help="A study's modes, from `facialscore fit`.")] = None,
    subject: Annotated[str | None, Option(help="Whose face it is.")] = None,
    again: Annotated[
        bool, Option("--again", help="Redo even the scores and tracks that are up to date.")
    ] = False,
    metadata: common.Metadata = None,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Turn video, landmarks or signals into facial scores."""
    from ..batch.running import Tally
    from ..commands.scoring import score_by
    from ..pipeline.recipe import Recipe

    recipe = Recipe(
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
        model=model,
    )
    try:
        result = score_by(
            recipe,
            inputs if len(inputs) > 1 else inputs[0],
            output,
            metadata=metadata,
            subject=subject,
            report=report,
            jobs=jobs,
            scheduler=scheduler,
            again=again,
        )
    except KeyboardInterrupt:
        say("Stopped. What was finished is kept: run the same command to go on.")
        raise Exit(130) from None
    if isinstance(result, Tally):
        say(result.summary("Scored"))
        raise Exit(1 if result.failed else 0)
    say(f"Wrote {output}: {len(result.events)} events.")
