from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import facialscore

from .scoring_options import Inputs, SegmenterName, recipe_options, study_options, taking
from .shared import say


@taking(recipe_options, study_options)
def score(
    inputs: Inputs,
    output: Annotated[
        str,
        Option("--output", "-o", metavar="PATH", help="NAME.score.json; for several, a folder."),
    ],
    report: Annotated[
        Path | None, Option(help="Also draw the score or the quality sheet: .png, .pdf, .html.")
    ] = None,
    subject: Annotated[str | None, Option(help="Whose face it is.")] = None,
    again: Annotated[
        bool, Option("--again", help="Redo even the scores and tracks that are up to date.")
    ] = False,
    model: Annotated[Path | None, Option(help="A study's modes, from `facialscore fit`.")] = None,
    segmenter: SegmenterName = None,
    **choices: Any,
) -> None:
    """Turn video, landmarks or signals into facial scores."""
    try:
        result = facialscore.score(
            inputs if len(inputs) > 1 else inputs[0],
            output,
            report=report,
            subject=subject,
            again=again,
            model=model,
            segmenter=segmenter,
            **choices,
        )
    except KeyboardInterrupt:
        say("Stopped. What was finished is kept: run the same command to go on.")
        raise Exit(130) from None
    if isinstance(result, facialscore.Score):
        say(f"Wrote {output}: {len(result.events)} event{'s' * (len(result.events) != 1)}.")
    else:
        say(result.summary)
        raise Exit(1 if result.failed else 0)
