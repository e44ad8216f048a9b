"""Tells the interval formats from a file's head. It imports nothing heavy, and never fails."""

import codecs
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from attrs import evolve

from facialscore import ReadingJob
from facialscore.delimited import Delimited, head, key, peek

from .elan_rows import find_rows

# Other names for a table's columns, best first.
NAMES = {
    "recording": ("recording",),
    "tier": ("tier", "tiername"),
    "begin": ("begin", "start", "onset", "tmin", "xmin"),
    "end": ("end", "stop", "offset", "tmax", "xmax"),
    "duration": ("duration",),
    "label": ("label", "annotation", "text", "value", "trialtype", "behavior", "behaviour", "code"),
}
TIMES = ("begin", "end", "duration")
_UNITS = (r"(time)?(in)?(s|secs?|seconds|ms|msec|milliseconds)?", r"(time)?(in)?frames?")
# ELAN translates the words of its header, but not the formats.
ELAN_TIME = re.compile(r"(.+) - (hh:mm:ss\.ms|ss\.msec|msec|PAL(?:-?50)?|NTSC)", re.IGNORECASE)


def as_text(data: bytes, errors: str = "strict") -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors)


def is_elan(job: ReadingJob) -> bool:
    text = as_text(head(job.path), "replace").lstrip()
    return text.startswith("<") and bool(re.search(r"<(!DOCTYPE )?ANNOTATION_DOCUMENT", text))


def is_textgrid(job: ReadingJob) -> bool:
    text = as_text(head(job.path, 128), "replace").lstrip()
    return bool(re.match(r'(File type *= *"ooText|ooBinary)File.*TextGrid', text, re.DOTALL))


def with_header(path: Path, fits: Callable[[list[str]], bool]) -> Delimited | None:
    """The table, if one of its first rows fits as a header."""
    if (table := peek(path)) is None:
        return None
    rows = (n for n, row in enumerate(table.head) if len(row) < 200 and _worded(row) and fits(row))
    return None if (row := next(rows, None)) is None else evolve(table, header=row)


def _worded(row: list[str]) -> bool:
    return sum(cell[:1].isalpha() for cell in row) > 1


def roles(names: Sequence[str]) -> dict[str, int]:
    """Which of a table's columns is its tier, its begin, and so on."""
    keys, found = [key(name) for name in names], {}
    for role, words in NAMES.items():
        patterns = [*words, *(word + unit for unit in _UNITS for word in words if role in TIMES)]
        places = (n for each in patterns for n, k in enumerate(keys) if re.fullmatch(each, k))
        if (place := next(places, None)) is not None:
            found[role] = place
    return found


def states_unit(name: str) -> bool:
    return not any(key(name).removesuffix("time") in NAMES[role] for role in TIMES)


def has_span(names: Sequence[str]) -> bool:
    found = roles(names)
    return "begin" in found and ("end" in found or "duration" in found)


def _lists_intervals(names: Sequence[str]) -> bool:
    """Without tiers, a table of recordings is a labels file, and one of frames is a signal."""
    if not has_span(names):
        return False
    other = {"recording", "frame", "time", "timestamp"} & set(map(key, names))
    return "tier" in (found := roles(names)) or ("label" in found and not other)


def is_table(job: ReadingJob) -> bool:
    if head(job.path, 4) != b"PAR1":
        return with_header(job.path, _lists_intervals) is not None
    from ..parquet import column_names

    return _lists_intervals(column_names(job.path))


def boris_header(names: list[str]) -> bool:
    keys = set(map(key, names))
    rows = {"time", "status"} <= keys or {"time", "behaviortype"} <= keys
    return "behavior" in keys and (rows or {"starts", "stops"} <= keys)


def is_boris(job: ReadingJob) -> bool:
    return with_header(job.path, boris_header) is not None


def elan_header(names: list[str]) -> bool:
    return sum(bool(ELAN_TIME.fullmatch(name)) for name in names) > 1


def is_elan_text(job: ReadingJob) -> bool:
    return bool(with_header(job.path, elan_header) or find_rows(job.path))
