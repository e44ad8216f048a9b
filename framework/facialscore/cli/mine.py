from pathlib import Path
from typing import Annotated, Any

from typer import Option

import facialscore

from ..errors import FacialScoreError
from .shared import Scores, Settings, parse_settings, say


def _drawing(help: str, metavar: str = "FILE") -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel="Pictures")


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
    gallery: Annotated[Path | None, _drawing("Each gesture's prototype and occurrences.")] = None,
    clusters: Annotated[Path | None, _drawing("The same for each cluster of modes.")] = None,
    graph: Annotated[Path | None, _drawing("Which clusters and gestures follow which.")] = None,
    sequence: Annotated[Path | None, _drawing("From clusters in time to gestures.")] = None,
    video: Annotated[Path | None, _drawing("The face beside its cluster and gesture.")] = None,
    part: Annotated[str | None, _drawing("Draw this part alone.", "NAME")] = None,
    recording: Annotated[str | None, _drawing("For the sequence and the video.", "NAME")] = None,
    span: Annotated[str | None, _drawing("Their seconds. Default: 0-60.", "FROM-TO")] = None,
) -> None:
    """Find recurring gestures, rare events or patterns of timing, without labels."""
    from ..commands.mining import check_picture

    paths = dict(gallery=gallery, clusters=clusters, graph=graph, sequence=sequence, video=video)  # noqa: C408
    pictures = {picture: path for picture, path in paths.items() if path}
    for picture, path in pictures.items():
        check_picture(picture, path)
    if len({path.resolve() for path in pictures.values()}) < len(pictures):
        raise FacialScoreError("Two pictures would go to one file. Give each its own name.")
    if (part and not pictures) or ((recording or span) and not (sequence or video)):
        raise FacialScoreError(
            "--part chooses what the pictures show, and --recording and --span what --sequence and "
            "--video show. To mine some parts alone, write --set parts=NAME,NAME."
        )
    options = parse_settings(settings)
    mined = facialscore.mine(scores, output, miner=miner, options=options, tier=tier)
    print(mined)
    if output:
        say(f"Wrote {output}: {len(mined.occurrences)} occurrences in the tier {mined.tier}.")
    for picture, path in pictures.items():
        mined.draw(picture, path, part=part, recording=recording, span=span)
        say(f"Wrote {path}.")
