import os
import re
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import FacialScoreError
from .shared import ReaderName, Scores, Settings, parse_settings, say

_SHOWN = 200  # rows of a table in a terminal


def query(
    text: Annotated[str, Argument(metavar="QUERY", help="A query, or the file that holds one.")],
    scores: Scores,
    format: Annotated[
        Literal["table", "csv", "json"] | None,
        Option("--format", help="Default: table, or by the output's extension."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv, .json, .parquet or .txt file.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show the plan, and stop.")] = False,
    plot: Annotated[
        Path | None,
        Option(help="Draw the first one or two numeric columns, to a .png, .svg or .pdf file."),
    ] = None,
    save_tier: Annotated[
        str | None,
        Option(metavar="NAME", help="Add the matches as a tier; -o is then a score or a folder."),
    ] = None,
    span: Annotated[
        str | None, Option(metavar="VARIABLE", help="Save this variable's span. Default: all.")
    ] = None,
    max_rows: Annotated[
        int | None, Option(min=1, help="The most matches allowed. Default: 10 million.")
    ] = None,
    reader: ReaderName = None,
    settings: Settings = None,
) -> None:
    """Ask a question about timing: 'find m = mouth.smile select m.duration'."""
    if text.lower() == "find" or any(_is_query(each) for each in scores):
        raise FacialScoreError(
            "Give the query first and in quotes: facialscore query 'find m = mouth.smile' SCORES"
        )
    if save_tier is not None and not output:
        raise FacialScoreError("--save-tier needs -o: a new score file, or a folder.")
    if span and save_tier is None:
        raise FacialScoreError("--span goes with --save-tier. Name the new tier.")
    from ..commands.loading import as_study
    from ..files import check_output
    from ..model.provenance import files_behind
    from ..queries.results import formats
    from ..queries.running import proofread

    source = _text_or_file(text)
    proofread(source)
    if output and save_tier is None and not format:
        formats.format_of(output)
    study = as_study(scores, reader=reader, options=parse_settings(settings))
    if explain:
        print(study.explain(source))
        return
    if output and output.is_file():
        check_output(output, files_behind(study))
    result = study.ask(source, max_rows=max_rows)
    if plot:
        result.plot(plot)
    if output and save_tier is not None:
        result.save_tier(save_tier, output, span)
    elif output:
        result.save(output, format)
    elif not format and sys.stdout.isatty() and len(result.table) > _SHOWN:
        print(formats.aligned(result.table.head(_SHOWN)))
        say(f"These are the first {_SHOWN} rows. For all, give -o or --format.")
    else:
        sys.stdout.buffer.write(formats.encoded(result.table, format or "table"))
        sys.stdout.flush()
    say(str(result))


def _is_query(path: Path) -> bool:
    return bool(re.match(r"find\s.*=", str(path), re.IGNORECASE)) and not os.path.lexists(path)


def _text_or_file(argument: str) -> str | Path:
    """A single word with an extension is no query, so it names a file, even a missing one."""
    is_file = os.path.isfile(argument)  # noqa: PTH113 - Path.is_file raises on a long text
    named = re.fullmatch(r"[^\s=]{1,200}\.\w{1,9}", argument)
    return Path(argument) if is_file or named else argument
