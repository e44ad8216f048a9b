"""The `facialscore` command. Its modules import nothing heavy, so that help is quick."""

import gc
import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

from ..errors import FacialScoreError, FacialScoreWarning
from . import (
    agree,
    classify,
    compare,
    export,
    fit,
    merge,
    mine,
    plugins,
    query,
    report,
    review,
    score,
    synthesize,
    timing,
    track,
    train_aam,
)
from .shared import say

app = typer.Typer(
    help="Turn face video or landmarks into a score of timed movements, and ask it questions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Make scores": (score.score, track.track, merge.merge, fit.fit, train_aam.train_aam),
    "Look at them": (query.query, report.report, review.review, agree.agree, export.export),
    "Find things in them": (
        mine.mine,
        timing.timing,
        classify.evaluate,
        classify.train,
        classify.predict,
    ),
    "More": (synthesize.synthesize, compare.compare, plugins.plugins),
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(command.__name__.replace("_", "-"), rich_help_panel=panel)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("facialscore", version("facialscore"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


def main() -> None:
    # The matrices are small: BLAS threads only cost start-up time and compete with ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(500_000)  # few of our objects form cycles
    warnings.simplefilter("default", FacialScoreWarning)
    warnings.simplefilter("ignore", FutureWarning)  # a library's word to us, not to the user
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
    if named := [each for each in app.registered_commands if [each.name] == sys.argv[1:2]]:
        app.registered_commands = named  # Typer would build the parser of every command
    try:
        app(prog_name="facialscore")
    except FacialScoreError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.")
    except MemoryError:
        sys.exit("Error: Memory ran out. Give fewer or shorter recordings.")
    finally:
        gc.freeze()  # so that leaving does not look through them all
        try:
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`; Python would complain of it on leaving
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
