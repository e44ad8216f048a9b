"""Arguments that `score`, `fit` and `compare` share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .shared import Face, ReaderName, Settings, TrackerName, parse_settings

Command = Callable[..., None]

_STUDIES = "Whole studies"

Inputs = Annotated[
    list[Path], Argument(help="Videos, tables of landmarks or signals, tracks, or folders.")
]
SegmenterName = Annotated[
    str | None, Option("--segmenter", help="The segmenter that finds the modes. Default: lds.")
]


def recipe_options(
    tracker: TrackerName = "mesh",
    reader: ReaderName = None,
    settings: Settings = None,
    fps: Annotated[float | None, Option(help="Frames a second, in place of the input's.")] = None,
    face: Face = None,
    layout: Annotated[Path | None, Option(help="A file that assigns points to parts.")] = None,
    parts: Annotated[
        str | None, Option(metavar="NAME,...", help="More parts: left_corner, right_corner.")
    ] = None,
    signals: Annotated[
        str | None, Option(metavar="COLUMN,...", help="Numeric columns that become tiers.")
    ] = None,
    neutral: Annotated[
        str | None,
        Option(metavar="FROM-TO", help="Seconds in which the face is at rest, or another score."),
    ] = None,
    mirrored: Annotated[
        bool, Option("--mirrored", help="The picture is a mirror image, as from some phones.")
    ] = False,
    smallest: Annotated[
        list[str] | None,
        Option(metavar="CURVE=SIZE", help="The least excursion of a curve that is an event."),
    ] = None,
) -> None:
    """How an input is scored."""


def study_options(
    metadata: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="A CSV file with the columns recording, subject, neutral and any of your own.",
            rich_help_panel=_STUDIES,
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        Option(
            "--jobs", "-j", min=1, help="Workers. Default: one a core.", rich_help_panel=_STUDIES
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Work on this Dask cluster.", rich_help_panel=_STUDIES),
    ] = None,
) -> None:
    """How many inputs are described, and who works on them."""


def taking(*groups: Command) -> Callable[[Command], Command]:
    """Give a command the groups' options. Its `**choices` gets them as the Python call wants them.

    Typer has no groups of options, but reads whatever signature a function states.
    """

    def extend(command: Command) -> Command:
        @wraps(command)
        def extended(settings: list[str] | None, smallest: list[str] | None, **rest: Any) -> None:
            command(options=parse_settings(settings), smallest=parse_settings(smallest), **rest)

        every = (
            each for group in (command, *groups) for each in signature(group).parameters.values()
        )
        named = [each for each in every if each.kind is not Parameter.VAR_KEYWORD]
        extended.__signature__ = Signature(named)  # type: ignore[attr-defined]
        return extended

    return extend
