from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import facialscore

from .scoring_options import Inputs, SegmenterName, recipe_options, study_options, taking
from .shared import say


@taking(recipe_options, study_options)
def fit(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", help="NAME.modes.json.")],
    tracks: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep videos' tracks here, for `score -o FOLDER` to find."),
    ] = None,
    segmenter: SegmenterName = None,
    **choices: Any,
) -> None:
    """Learn one set of modes for a whole study, for `score --model`."""
    modes = facialscore.fit(inputs, output, tracks=tracks, segmenter=segmenter, **choices)
    say(f"{modes.summary} Wrote {output}.")
    raise Exit(1 if modes.provenance["failed"] else 0)
