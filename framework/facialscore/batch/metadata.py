"""The table that says of each recording whose face it is, where its neutral is, and the rest."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..delimited import peek
from ..errors import FacialScoreError, some, suggest, warn
from ..files import check_input
from ..pipeline.recipe import parse_span
from .inputs import Input

Row = dict[str, Any]

_KNOWN = ("recording", "subject", "neutral")
# 007 and 2e3 are codes.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})((\.\d+)?[eE][-+]\d\d?|\.\d+([eE]\d\d?)?)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_MISSING = ("na", "n/a", "#n/a", "nan", "#div/0!", "#value!", "#ref!", "#num!")


def read_rows(table: Any) -> list[Row]:
    """The rows of a CSV file, or of a Polars or pandas frame. An empty cell is None."""
    if isinstance(table, Path):
        lines = _file_lines(table)
    elif hasattr(table, "columns"):
        lines, table = _frame_lines(table), "The table of metadata"
    else:
        raise FacialScoreError("Metadata is a CSV file, a data frame or a dict. Give one of those.")
    lines = [[cell.strip() for cell in line] for line in lines]
    first = next((n for n, line in enumerate(lines) if "recording" in map(str.lower, line)), None)
    if first is None:
        raise FacialScoreError(f"{table} has no column `recording`. Name each row's file in one.")
    names = [name.lower() if name.lower() in _KNOWN else name for name in lines[first]]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise FacialScoreError(f"{table} has two columns {twice[0]!r}. Rename one.")
    rows = []
    for number, line in enumerate(lines[first + 1 :], first + 2):
        cells = list(zip_longest(names, line, fillvalue=""))
        if any(cell for _, cell in cells[len(names) :]):
            raise FacialScoreError(f"{table}, row {number}, has more cells than the header has.")
        row = {name: _value(name, cell) for name, cell in cells if name}
        if row["recording"]:
            rows.append(row)
        elif any(row.values()):
            raise FacialScoreError(f"{table}, row {number}, names no recording. Fill it in.")
    return _typed(rows)


def _value(column: str, cell: str) -> str | None:
    """NA may be someone's initials, or a recording's name."""
    is_missing = cell.lower() in _MISSING and column not in ("recording", "subject")
    return None if is_missing or not cell else cell


def plain_facts(metadata: Mapping[str, object] | None) -> Row:
    """Metadata that is the same for every input."""
    for name, value in (metadata or {}).items():
        if name == "recording" or isinstance(value, Mapping | list | tuple):
            raise FacialScoreError(
                "A dict of metadata holds single values, for every input: {'subject': 'p1'}. "
                "For values by recording, give a data frame or a CSV file."
            )
    return dict(metadata or {})


def _file_lines(path: Path) -> list[list[str]]:
    check_input(path)
    if not (table := peek(path)):
        raise FacialScoreError(f"{path} is not a CSV table. Save it as CSV in UTF-8.")
    lines = [list(row) for row in table.whole().drop("line").fill_null("").rows()]
    if not table.decimal_comma:
        return lines
    cells = [cell for line in lines for cell in line]
    grouped = next(filter(_GROUPED.fullmatch, cells), None)
    if grouped and any(re.fullmatch(r"-?[\d.]+,\d+", cell) for cell in cells):
        raise FacialScoreError(
            f"{path} has decimal commas, so the point in {grouped} may group thousands. "
            "Save its numbers without points."
        )
    return [[re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", cell) for cell in line] for line in lines]


def _frame_lines(frame: Any) -> list[list[str]]:
    def text(cell: object) -> str:
        if isinstance(cell, float) and cell.is_integer():  # pandas' whole numbers, beside a gap
            return str(int(cell))
        return "" if str(cell) in ("None", "<NA>", "NaT", "nan") else str(cell)

    rows = frame.rows() if hasattr(frame, "rows") else frame.itertuples(index=False)
    return [list(map(text, line)) for line in (frame.columns, *rows)]


def _typed(rows: list[Row]) -> list[Row]:
    """A column of numbers becomes numbers, so that queries can compare them."""
    for name in {name for row in rows for name in row} - set(_KNOWN):
        holders = [row for row in rows if row[name] is not None]
        words = [row[name] for row in holders if not _NUMBER.fullmatch(row[name])]
        if 0 < len(words) < len(holders) / 2:
            warn(f"The column {name!r} is kept as text, since {words[0][:40]!r} is no number.")
        if not words:
            kind = int if all(row[name].lstrip("-").isdigit() for row in holders) else float
            for row in holders:
                row[name] = kind(row[name])
    return rows


class Matcher:
    """Tells which input a cell names: with or without its extension, and its folders."""

    def __init__(self, inputs: list[Input]) -> None:
        self.names = {each.name for each in inputs}
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._bare: dict[str, set[str]] = defaultdict(set)
        for name, path, _ in inputs:
            place = path.absolute().as_posix()
            for spelling in (name, Path(name).with_name(path.name).as_posix(), place):
                self._whole[_plain(spelling)].add(name)
            for spelling in (path.name, path.stem, Path(name).name, path.as_posix()):
                self._bare[_plain(spelling)].add(name)

    def find(self, text: str) -> str | None:
        if text in self.names:
            return text
        found = sorted(self._whole.get(_plain(text)) or self._bare.get(_plain(text)) or ())
        if len(found) > 1:
            raise FacialScoreError(
                f"The metadata names {text!r}, which may be {found[0]!r} or {found[1]!r}. "
                "Write it whole."
            )
        return found[0] if found else None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\\", "/").removeprefix("./")


def describe(
    rows: list[Row], inputs: list[Input], whole_study: bool = True
) -> tuple[dict[str, Row], dict[str, str]]:
    """Each input's metadata, and where its neutral is. An input is given there by its name."""
    matcher, unmatched = Matcher(inputs), []
    described: dict[str, Row] = {}
    for row in rows:
        if (neutral := row.get("neutral")) and not parse_span(neutral):
            row["neutral"] = matcher.find(neutral) or neutral
        if (name := matcher.find(row["recording"])) is None:
            unmatched.append(row["recording"])
        else:
            _add_row(described.setdefault(name, {}), row, name)
    if not described:
        example = f", such as {unmatched[0]!r}" if unmatched else ""
        raise FacialScoreError(
            f"No recording in the metadata{example} is among the inputs. "
            + suggest(unmatched[0] if unmatched else "", matcher.names)
        )
    if unmatched and whole_study:
        warn(f"The metadata names recordings that are not among the inputs: {some(unmatched)}.")
    shared, neutrals = _subjects_neutrals(rows, matcher.names), {}
    for name, row in described.items():
        if neutral := row.pop("neutral", None) or shared.get(row.get("subject")):
            neutrals[name] = neutral
    return described, neutrals


def _add_row(known: Row, row: Row, name: str) -> None:
    for key in row:
        if key == "recording":
            continue
        if known.get(key) is None:
            known[key] = row[key]
        elif row[key] not in (None, known[key]):
            raise FacialScoreError(
                f"The metadata gives {name} two values of {key}: {known[key]!r} and {row[key]!r}. "
                "Keep one row for each recording."
            )


def _subjects_neutrals(rows: list[Row], names: set[str]) -> dict[object, str]:
    """A recording that gives a subject's neutral need be named in only one of their rows.

    All rows count, so that scoring a part of a study gives what scoring all of it would.
    """
    named: dict[object, set[str]] = defaultdict(set)
    for row in rows:
        subject, neutral = row.get("subject"), row.get("neutral")
        if subject and neutral and (neutral in names or not parse_span(neutral)):
            named[subject].add(neutral)
    return {subject: lenders.pop() for subject, lenders in named.items() if len(lenders) == 1}
