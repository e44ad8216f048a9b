import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

import facialscore

from .shared import Scores, say


def review(
    scores: Scores,
    coder: Annotated[
        str | None,
        Option(metavar="NAME", help="Your name, for your tiers. Default: the page asks."),
    ] = None,
    vocabulary: Annotated[
        Path | None, Option(help="A text file of labels, one a line, to offer in place of FACS.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="Default: any that is free.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in the default browser.")] = True,
) -> None:
    """View, code and correct scores beside their video, in a page that only you can open."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    page = facialscore.review(
        scores, coder=coder, vocabulary=vocabulary or (), port=port, browser=browser
    )
    with page, suppress(KeyboardInterrupt):
        print(page.url, flush=True)
        say("Keep this link to yourself. Every edit is saved at once. Ctrl+C stops the page.")
        page.wait()
