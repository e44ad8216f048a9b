"""The table that says of each recording whose face it is, where its neutral is, and the rest."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..delimited import peek
from ..errors import FacialScoreError, suggest, warn
from ..files import check_input
from ..pipeline.recipe import parse_span
from .inputs import Input

Row = dict[str, Any]

_KNOWN = ("recording", "subject", "neutral")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+([eE][-+]?\d\d?)?)?")  # 007 is a code
_MISSING = ("na", "n/a", "#n/a", "nan", "#div/0!", "#value!", "#ref!", "#num!")


def read_rows(table: Any) -> list[Row]:
    """The rows of a CSV file, or of a Polars or pandas frame, without their empty cells."""
    if isinstance(table, Path):
        lines = _lines(table)
    elif hasattr(table, "columns"):
        rows = table.rows() if hasattr(table, "rows") else table.itertuples(index=False)
        cells = (
            ["" if str(cell) in ("None", "<NA>", "nan") else str(cell) for cell in r] for r in rows
        )
        lines, table = [list(map(str, table.columns)), *cells], "The table of metadata"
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
        if any(line[len(names) :]):
            raise FacialScoreError(f"{table}, row {number}, has more cells than the header has.")
        pairs = zip(names, line, strict=False)
        row = {k: v for k, v in pairs if k and v and (k in _KNOWN or v.lower() not in _MISSING)}
        if row and "recording" not in row:
            raise FacialScoreError(f"{table}, row {number}, names no recording. Fill it in.")
        rows += [row] if row else []
    return _typed(rows)


def plain_facts(metadata: Mapping[str, object] | None) -> Row:
    """Metadata that is the same for every input."""
    for name, value in (metadata or {}).items():
        if name == "recording" or isinstance(value, Mapping | list | tuple):
            raise FacialScoreError(
                "A dict of metadata holds single values, for every input: {'subject': 'p1'}. "
                "For values by recording, give a data frame or a CSV file."
            )
    return dict(metadata or {})


def _lines(path: Path) -> list[list[str]]:
    check_input(path)
    if not (table := peek(path)):
        raise FacialScoreError(f"{path} is not a CSV table. Save it as CSV in UTF-8.")
    lines = [list(row) for row in table.whole().drop("line").fill_null("").rows()]
    if not table.decimal_comma:
        return lines
    return [[re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", cell) for cell in line] for line in lines]


def _typed(rows: list[Row]) -> list[Row]:
    """A column of numbers becomes numbers, so that queries can compare them."""
    for name in {name for row in rows for name in row} - set(_KNOWN):
        holders = [row for row in rows if name in row]
        words = [row[name] for row in holders if not _NUMBER.fullmatch(row[name])]
        if 0 < len(words) < len(holders) / 3:
            warn(f"The column {name!r} is kept as text, since {words[0][:40]!r} is no number.")
        if not words:
            kind = float if any("." in row[name] for row in holders) else int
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


def describe(rows: list[Row], inputs: list[Input], whole_study: bool = True) -> dict[str, Row]:
    """Each input's row. A `neutral` that is one of the recordings gets that one's name."""
    matcher, unmatched = Matcher(inputs), []
    described: dict[str, Row] = {}
    for row in rows:
        if (name := matcher.find(row["recording"])) is None:
            unmatched.append(row["recording"])
            continue
        own = described.setdefault(name, {})
        for key, value in row.items():
            if key != "recording" and own.setdefault(key, value) != value:
                raise FacialScoreError(
                    f"The metadata gives {name} two values of {key}: {own[key]!r} and {value!r}. "
                    "Keep one row for each recording."
                )
    if not described:
        example = f", such as {unmatched[0]!r}" if unmatched else ""
        raise FacialScoreError(
            f"No recording in the metadata{example} is among the inputs. "
            + suggest(unmatched[0] if unmatched else "", matcher.names)
        )
    if unmatched and whole_study:
        warn(f"The metadata names recordings that are not among the inputs: {some(unmatched)}.")
    _share_neutrals(described, matcher)
    return described


def _share_neutrals(described: dict[str, Row], matcher: Matcher) -> None:
    """A recording that gives a subject's neutral need be named in only one of their rows."""
    named: dict[object, set[str]] = defaultdict(set)
    for row in described.values():
        if "neutral" in row:
            if not parse_span(row["neutral"]):
                row["neutral"] = matcher.find(row["neutral"]) or row["neutral"]
            if "subject" in row and (
                row["neutral"] in matcher.names or not parse_span(row["neutral"])
            ):
                named[row["subject"]].add(row["neutral"])
    for row in described.values():
        if len(lenders := named[row.get("subject")]) == 1:
            row.setdefault("neutral", *lenders)


def some(things: Iterable[object]) -> str:
    texts = list(map(str, things))
    return ", ".join(texts[:3]) + (f" and {len(texts) - 3:,} more" if len(texts) > 3 else "")
