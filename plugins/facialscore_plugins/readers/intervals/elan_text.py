"""ELAN's tab-delimited export: a row for each annotation, or a column for each tier."""

import re

import polars as pl
from attrs import evolve

from facialscore import FacialScoreError, ReadingJob, Score, Study, Tier
from facialscore.delimited import Delimited, key, unpacked

from .assembly import assemble, study_of, unwrapped
from .cells import recordings_of, seconds
from .elan_rows import Rows, find_rows
from .recognition import ELAN_TIME, as_text, elan_header, with_header

_RATES = {"pal": 25.0, "pal50": 50.0, "ntsc": 29.97}
_WORDS = {"begin": "begin|anfang|départ|inici", "end": "end|fin", "duration": "dur|dauer"}
_QUOTED = re.compile(r'(?<![^\t\r\n]) *"(?:[^"\t]|"")*+" *(?![^\t\r\n])')
_FILES = ("file", "filename")
_FORMATS = ("ssmsec", "msec", "hhmmssms", *_RATES)  # the most exact first


def read(job: ReadingJob, options: object) -> Score | Study:
    if table := with_header(job.path, elan_header):
        return _columns_of_tiers(table, job)
    if layout := find_rows(job.path):
        return _rows_of_annotations(layout, job)
    raise FacialScoreError(
        f"{job.path} is not as ELAN exports it. Export it with tier names, begin and end times."
    )


def _cells(table: Delimited) -> pl.DataFrame:
    """ELAN quotes no cell of a .txt file, so stray quotation marks there are part of the text."""
    with unpacked(table.path) as file:
        stray = '"' in _QUOTED.sub("", as_text(file.read(), "replace"))
    return (evolve(table, quote=None) if stray and table.separator == "\t" else table).cells()


def _columns_of_tiers(table: Delimited, job: ReadingJob) -> Score | Study:
    cells = _cells(table)
    times: dict[str, dict[str, str]] = {}
    for place, name in enumerate(table.names):
        if found := ELAN_TIME.fullmatch(name):
            times.setdefault(key(found[1]), {})[key(found[2])] = str(place)
    begin, end = _span(cells, times, job)
    others = {
        name: cells[str(place)]
        for place, name in enumerate(table.names)
        if name and not ELAN_TIME.fullmatch(name) and key(name) != "filepath"
    }
    rows = cells.select("line", begin=begin, end=end)
    if file := next((name for name in others if key(name) in _FILES), None):
        rows = rows.with_columns(recordings_of(others.pop(file)))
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
    return unwrapped(study)


def _span(
    cells: pl.DataFrame, times: dict[str, dict[str, str]], job: ReadingJob
) -> tuple[pl.Series, pl.Series]:
    """`times` has each time's columns by format. A word that we do not know goes by its place."""
    found = {}
    for (word, formats), usual in zip(times.items(), _WORDS, strict=False):
        role = next((role for role, pattern in _WORDS.items() if re.search(pattern, word)), usual)
        best = min(formats, key=_FORMATS.index)
        scale = 1000 if best == "msec" else 1
        found[role] = seconds(cells, formats[best], job, scale, _RATES.get(best))
    if len(found) < 2:
        raise FacialScoreError(f"{job.path} has one time a row. Export begin and end times.")
    begin = found["begin"] if "begin" in found else found["end"] - found["duration"]
    return begin, found["end"] if "end" in found else begin + found["duration"]


def _rows_of_annotations(layout: Rows, job: ReadingJob) -> Score | Study:
    cells = _cells(layout.table)
    begin, end = (seconds(cells, str(n), job, layout.scale) for n in (layout.begin, layout.end))
    rows = cells.select("line", tier="0", begin=begin, end=end, label=str(layout.label))
    if layout.first == 2 and cells["1"].null_count() < len(cells):
        rows = rows.with_columns(subject=cells["1"])
    for column in cells.drop("line").get_columns()[layout.label + 1 :]:
        if not column.has_nulls() and column.str.contains(r"(?i)\.eaf$").all():
            return assemble(rows.with_columns(recordings_of(column)), job)
    return assemble(rows, job)
