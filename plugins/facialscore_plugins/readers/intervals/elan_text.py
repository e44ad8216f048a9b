"""ELAN's tab-delimited export: a row for each annotation, or a column for each tier.

The user chooses which of begin, end and duration it has, and in how many formats. Rows of
annotations have no header, so their time columns are told apart by their values.
"""

from itertools import groupby
from pathlib import PureWindowsPath

import polars as pl
from attrs import evolve

from facialscore import FacialScoreError, ReadingJob, Score, Study, Tier

from ..delimited import Delimited, key
from .assembly import assemble, study_of
from .cells import seconds
from .recognition import ELAN_TIME, TIME, elan_header, elan_rows, with_header

_RATES = {"pal": 25.0, "pal50": 50.0, "ntsc": 29.97}
_FILES = ("file", "filename")
_FORMATS = ("ssmsec", "msec", "hhmmssms", *_RATES)  # the most exact first


def read(job: ReadingJob, options: object) -> Score | Study:
    if table := with_header(job.path, elan_header):
        return _columns_of_tiers(table, job)
    if table := elan_rows(job.path):
        return _rows_of_annotations(table, job)
    raise FacialScoreError(
        f"{job.path} is not as ELAN exports it. Export it with tier names, begin and end times."
    )


def _cells(table: Delimited) -> pl.DataFrame:
    """ELAN quotes no cell of a .txt file, so a quotation mark there is part of the text."""
    try:
        cells = table.cells()
        if not any(each.str.contains("\n").any() for each in cells.drop("line")):
            return cells
    except FacialScoreError:
        pass
    return evolve(table, quote=None).cells() if table.separator == "\t" else table.cells()


def _recording(cells: pl.Series) -> pl.Series:
    names = {each: PureWindowsPath(each).stem for each in cells.drop_nulls().unique()}
    return cells.replace(names).alias("recording")


def _columns_of_tiers(table: Delimited, job: ReadingJob) -> Score | Study:
    cells = _cells(table)
    times: dict[str, dict[str, str]] = {}
    for place, name in enumerate(table.names):
        if found := ELAN_TIME.fullmatch(name):
            times.setdefault(key(found[1]), {})[key(found[2])] = str(place)
    if len(times) < 2:
        raise FacialScoreError(f"{job.path} has one time a row. Export begin and end times.")
    spans = []
    for formats in list(times.values())[:2]:
        best = min(formats, key=_FORMATS.index)
        scale = 1000 if best == "msec" else 1
        spans.append(seconds(cells, formats[best], job, scale, _RATES.get(best)))
    (begin, end), (first, second, *_) = spans, times
    if second.startswith(("dur", "dauer")):
        begin, end = (begin - end, begin) if first.startswith("end") else (begin, begin + end)
    others = {
        name: cells[str(place)]
        for place, name in enumerate(table.names)
        if name and not ELAN_TIME.fullmatch(name) and key(name) != "filepath"
    }
    rows = cells.select("line", begin=begin, end=end)
    if file := next((name for name in others if key(name) in _FILES), None):
        rows = rows.with_columns(_recording(others.pop(file)))
    named = {key(name): column for name, column in others.items()}
    if "tier" in named:  # rows of annotations, under a header that the user typed
        texts = [column for name, column in named.items() if name not in ("tier", "participant")]
        label = texts[-1] if texts else None
        return assemble(rows.with_columns(tier=named["tier"], label=label), job)
    if not others:
        raise FacialScoreError(f"{job.path} has times but no tiers. Select some, and export again.")
    tiers = [rows.with_columns(tier=pl.lit(name), label=each) for name, each in others.items()]
    rows = pl.concat(tiers).drop_nulls("label")
    study = study_of(rows.unique(pl.exclude("line"), maintain_order=True), job)
    for header in study.headers:
        in_order = {name: Tier(name, 0, header.duration) for name in others} | header.tiers
        header.tiers.clear()
        header.tiers.update(in_order)
    return study.scores[0] if len(study) == 1 else study


def _rows_of_annotations(table: Delimited, job: ReadingJob) -> Score | Study:
    cells = _cells(table)
    names = cells.columns[1:]
    shapes = [_shape(cells[name]) for name in names]
    first = 2 if not shapes[1] else 1
    count = len(list(next(groupby(shapes[first:], bool))[1])) if shapes[first] else 0
    layouts = (
        (start, size)
        for size in (count, count - 1)  # a value, or a participant, may be a number too
        for start in (first, first + 1)
        if start + size <= min(first + count, len(names)) and start <= 2 and size > 1
    )
    for start, size in layouts:
        if span := _span(cells, names[start : start + size], shapes[start : start + size], job):
            break
    else:
        raise FacialScoreError(
            f"The times in {job.path} do not read as begin, end and duration. "
            "Export begin and end times in ss.msec, or use the .eaf file."
        )
    after = [cells[name] for name in names[start + size :]]
    rows = cells.select("line", tier="0", begin=span[0], end=span[1], label=(*after, None)[0])
    if start == 2 and cells["1"].null_count() < len(cells):
        rows = rows.with_columns(subject=cells["1"])
    for column in after[1:]:
        if column.null_count() == 0 and column.str.contains(r"(?i)\.eaf$").all():
            return assemble(rows.with_columns(_recording(column)), job)
    return assemble(rows, job)


def _shape(cells: pl.Series) -> str:
    """Which of ELAN's formats most of a column is in; empty if it is no time."""
    sample = cells.head(200).drop_nulls()
    if sample.is_empty() or sample.str.contains(f"^({TIME.pattern})$").sum() < 0.8 * len(
        cells[:200]
    ):
        return ""
    marks = {"timecode": r":.*:.*[:;]", "clock": ":", "seconds": "[.,]", "milliseconds": ""}
    return next(shape for shape, mark in marks.items() if sample.str.contains(mark).any())


def _span(
    cells: pl.DataFrame, names: list[str], shapes: list[str], job: ReadingJob
) -> tuple[pl.Series, pl.Series] | None:
    """The begin and end, if the columns are two or three times in the same formats."""
    for times in (3, 2):
        width, odd = divmod(len(names), times)
        formats = shapes[:width]
        if odd or shapes != formats * times or len(set(formats)) < width:
            continue
        best = min(formats, key=("seconds", "milliseconds", "clock", "timecode").index)
        columns = names[formats.index(best) :: width]
        scale = 1000 if best == "milliseconds" else 1
        begin, second, *third = (seconds(cells, name, job, scale) for name in columns)
        slack = 2.5 / (job.fps or 25) if best == "timecode" else 0.0021
        if third and ((second - begin - third[0]).abs() > slack).sum() > len(cells) / 2:
            continue
        if third or (second >= begin).sum() > 0.9 * len(cells):
            return begin, second
    return None
