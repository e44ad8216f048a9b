import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import facialscore

from .shared import parse_settings, say
from .times import parse_seconds


def agree(
    a: Annotated[Path, Argument(help="A score, an interval file, or a folder of them.")],
    b: Annotated[
        Path | None, Argument(help="The other coding. Leave it out if A holds both.")
    ] = None,
    tiers: Annotated[
        list[str] | None,
        Option(metavar="A=B", help="Tiers to compare: anna=ben, or anna=left_eye,right_eye."),
    ] = None,
    tolerance: Annotated[
        str, Option(metavar="TIME", help="How far the ends of matching events may differ.")
    ] = "0.5s",
    rename: Annotated[
        list[str] | None,
        Option("--map", metavar="LABEL=LABEL", help="Take one label as another: narrow=AU6."),
    ] = None,
    ignore_labels: Annotated[
        bool, Option("--ignore-labels", help="Compare the timing alone.")
    ] = False,
    fps: Annotated[
        float | None, Option(help="The frame rate for kappa. Default: the score's, or else 25.")
    ] = None,
    all_coded: Annotated[
        bool,
        Option("--all-coded", help="Take a recording without codes as viewed, not as left out."),
    ] = False,
    format: Annotated[Literal["table", "csv", "json"], Option("--format")] = "table",
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="A new score, or a folder, with the disagreements as a tier."
        ),
    ] = None,
) -> None:
    """Measure agreement between two coders, or between a coder and the machine."""
    from ..queries.results import formats

    found = facialscore.agree(
        a,
        b,
        output,
        tiers=tiers or (),
        tolerance=parse_seconds(tolerance, "--tolerance"),
        rename={old: str(new) for old, new in parse_settings(rename).items()},
        ignore_labels=ignore_labels,
        fps=fps,
        all_coded=all_coded,
    )
    sys.stdout.buffer.write(formats.encoded(found.table, format))
    sys.stdout.flush()
    say("\n".join(found.notes))
    if output:
        say(f"Wrote {output}. Disagreements to review: {len(found.disagreements):,}.")
