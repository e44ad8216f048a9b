"""Turns a table's cells into times and checked columns. Rows carry their `line` for messages."""

import re
from pathlib import Path, PureWindowsPath

import polars as pl

from facialscore import FacialScoreError, ReadingJob

from ...annotation.sheet import LATEST

_CLOCK = r"^(?:([0-9]+):)?([0-9]+):([0-5]?[0-9](?:\.[0-9]*)?)$"
_TIMECODE = r"^([0-9]+):([0-9][0-9]):([0-9][0-9])[:;]([0-9]+)$"
_MOST_TIERS = 10_000


def refuse(rows: pl.DataFrame, fault: pl.Expr | pl.Series, path: Path, message: str) -> None:
    """Stop at the first row with the fault. The message may name its cells, as in `{begin}`."""
    if (faulty := rows.filter(fault)).height:
        row = {
            name: "" if cell is None else cell for name, cell in faulty.row(0, named=True).items()
        }
        place = f"line {row['line']}" if "line" in row else f"the tier {row['tier']!r}"
        raise FacialScoreError(f"{path}, {place}: {message.format_map(row)}")


def per_second(name: str, path: Path) -> float:
    """How many of a column's units make a second, going by its name."""
    if re.search(r"(?i)frames?\W*$", name):
        raise FacialScoreError(
            f"{path} counts {name!r} in frames. Add the columns begin and end, in seconds."
        )
    return 1000.0 if re.search(r"(?i)(?<!ss\.)(ms|msec|milliseconds)\W*$", name) else 1.0


def seconds(
    rows: pl.DataFrame, column: str, job: ReadingJob, scale: float = 1.0, fps: float | None = None
) -> pl.Series:
    """A column of numbers in units of 1/scale seconds, of clock times or of timecodes."""
    cells = rows[column]
    if isinstance(cells.dtype, pl.Duration | pl.Time):
        return cells.cast(pl.Duration("ns")).dt.total_microseconds() / 1e6
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64) / scale
    rows = rows.select("line", cell=pl.col(column).cast(pl.String))
    _check_commas(rows, job.path, scale)
    text = rows["cell"].str.replace_many({",": ".", "\u2212": "-"})
    times = text.cast(pl.Float64, strict=False) / scale
    if times.null_count() > text.null_count():
        times = times.fill_null(_sum_of_parts(text, _CLOCK, 3600, 60, 1))
        if fps:
            times = times.fill_null(_sum_of_parts(text, _TIMECODE, 3600, 60, 1, 1 / fps))
        frames = "{cell!r} counts frames, at a rate that is not stated. Export seconds."
        refuse(rows, times.is_null() & text.str.contains(_TIMECODE), job.path, frames)
        other = "{cell!r:.40} is not a time. Write seconds, as 61.5, or 00:01:01.5."
        refuse(rows, times.is_null() & text.is_not_null(), job.path, other)
    return times.alias(column)


def _check_commas(rows: pl.DataFrame, path: Path, scale: float) -> None:
    """A comma is a decimal one, unless the column suggests that it may group thousands."""
    cells = rows["cell"].drop_nulls()
    commas = cells.filter(cells.str.contains(",", literal=True))
    if commas.is_empty():
        return
    grouped = commas.str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all()
    if cells.str.contains(".", literal=True).any() or (
        grouped and (scale != 1 or cells.str.contains(r"^[1-9]\d\d$").any())
    ):
        message = "the comma in {cell!r} may group thousands. Write all times with a decimal point."
        refuse(rows, pl.col("cell").str.contains(","), path, message)


def _sum_of_parts(text: pl.Series, pattern: str, *weights: float) -> pl.Series:
    parts = text.str.extract_groups(pattern).struct.unnest().cast(pl.Float64)
    total = sum(pl.nth(n).fill_null(0) * weight for n, weight in enumerate(weights))
    return parts.select(pl.when(pl.nth(2).is_not_null()).then(total)).to_series()


def check_spans(rows: pl.DataFrame, path: Path) -> None:
    begin, end = pl.col("begin"), pl.col("end")
    for name in ("recording", "tier", "begin", "end"):
        if name in rows.columns and rows[name].has_nulls():
            refuse(rows, rows[name].is_null(), path, f"the {name} is missing. Fill it in.")
    beyond = ~((begin.abs() <= LATEST) & (end.abs() <= LATEST))
    refuse(rows, beyond, path, "{begin} to {end} are not seconds from the recording's start.")
    refuse(rows, end < begin, path, "it ends at {end} s, before it begins at {begin} s. Mend it.")


def check_tier_count(count: int, path: Path) -> None:
    if count > _MOST_TIERS:
        raise FacialScoreError(
            f"{path} has {count:,} tiers, past the limit of {_MOST_TIERS:,}. "
            "Keep those that you need, or split it."
        )


def recordings_of(files: pl.Series) -> pl.Series:
    """Files' names, without their folders and extensions unless those tell two apart."""
    names = {each: PureWindowsPath(each).stem for each in files.drop_nulls().unique()}
    distinct = len(set(names.values())) == len(names)
    return (files.replace(names) if distinct else files).alias("recording")


def literal(name: str) -> str:
    """A column's name that Polars will not take for a pattern."""
    return f"{name}_" if name == "*" or (name[:1], name[-1:]) == ("^", "$") else name


def typed(cells: pl.Series) -> pl.Series:
    """Numbers where a whole column of text is numbers. Codes such as 007 stay text."""
    if cells.dtype != pl.String:
        return cells
    number = r"^-?(0|[1-9][0-9]{0,14})([.,][0-9]+)?([eE][-+]?[0-9]+)?$"
    if not cells.head(100).str.contains(f"{number}|^NA$").all():
        return cells
    filled = cells.replace("NA", None)  # as R writes an empty cell
    if not filled.count() or not filled.str.contains(number).all():
        return cells
    whole = filled.cast(pl.Int64, strict=False)
    if whole.null_count() == filled.null_count():
        return whole
    return filled.str.replace(",", ".", literal=True).cast(pl.Float64)
