from pathlib import Path
from typing import Annotated

from typer import Option

import facialscore

from .shared import Scores, Settings, parse_settings, say


def mine(
    scores: Scores,
    miner: Annotated[
        str, Option(help="aligned, templates, rare, patterns, or a plugin's.")
    ] = "aligned",
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A new score file or a folder; or a .csv or .parquet table."),
    ] = None,
    tier: Annotated[
        str | None, Option(metavar="NAME", help="The new tier's name. Default: the miner's.")
    ] = None,
    settings: Settings = None,
) -> None:
    """Find recurring gestures, rare events or patterns of timing, without labels."""
    options = parse_settings(settings)
    mined = facialscore.mine(scores, output, miner=miner, options=options, tier=tier)
    print(mined)
    if output:
        say(f"Wrote {output}: {len(mined.occurrences)} occurrences in the tier {mined.tier}.")
