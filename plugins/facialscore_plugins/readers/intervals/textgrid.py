"""Praat's TextGrid. Both of its text forms are the same numbers and strings, in the same order."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

import orjson

from facialscore import FacialScoreError, ReadingJob, Score, warn
from facialscore.delimited import unpacked

from ...annotation.decoding import damaged, decode, parse_notes
from ...annotation.edits import checked
from ...annotation.sheet import NOTES, Lane, Mark, Row, Sheet, uncollected
from .cells import check_tier_count
from .recognition import as_text

_WORDS = r'[^-+.0-9"!\[]*+'
_COMMENT_OR_INDEX = r'![^\n]*+|\[[^\]"\n]*+\]?'
_STRING = r'"[^"]*+(?:""[^"]*+)*+"'
# A string or a number, after whatever Praat passes over.
_VALUE = re.compile(rf"{_WORDS}(?:(?:{_COMMENT_OR_INDEX}){_WORDS})*+({_STRING}|[^\s!]++|\Z)")
_WIDTHS = {"IntervalTier": 3, "TextTier": 2}  # the values of each of its items


@uncollected()
def read(job: ReadingJob, options: object) -> Score:
    with unpacked(job.path) as file:
        data = file.read()
    if data.startswith(b"ooBinaryFile"):
        raise FacialScoreError(f"{job.path} is binary. In Praat, choose Save as text file.")
    try:
        text = as_text(data).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError:
        raise FacialScoreError(f"{job.path} is not Unicode text. Save it as UTF-8.") from None
    lanes: list[Lane] = []
    try:
        _parse(filter(None, _VALUE.findall(text)), lanes)
    except (StopIteration, ValueError) as error:
        place = f"in the tier {lanes[-1].name!r}" if lanes else "before its first tier"
        cause = str(error) or "it ends too soon"
        raise FacialScoreError(
            f"{job.path} is damaged {place}: {cause}. Save it again from Praat."
        ) from None
    check_tier_count(len(lanes), job.path)
    sheet = _sheet(lanes, job)
    return decode(sheet, job) if sheet.notes else decode(sheet, job, observed="stated")


def _string(value: str) -> str:
    if len(value) < 2 or value[0] != '"' or value[-1] != '"':
        raise ValueError(f"{value[:30]} stands where text should")
    return value[1:-1].replace('""', '"')


def _number(value: str) -> float:
    try:
        return float(value.replace(",", ".")) + 0.0  # scripts write their locale's comma, and -0
    except ValueError:
        raise ValueError(f"{value[:30]} stands where a number should") from None


def _parse(values: Iterator[str], lanes: list[Lane]) -> None:
    take = values.__next__
    if not _string(take()).startswith("ooTextFile") or _string(take()) != "TextGrid":
        raise ValueError("it is no TextGrid")
    _number(take()), _number(take())
    for _ in range(int(next(values, "0"))):
        kind, lane = _string(take()), Lane(_string(take()))
        lanes.append(lane)
        lane.span = _number(take()), _number(take())
        if kind not in _WIDTHS:
            raise ValueError(f"{kind[:30]!r} is no kind of tier")
        lane.marks = _marks(values, max(int(take()), 0), _WIDTHS[kind])
    if next(values, None) is not None:
        raise ValueError("it holds more than its sizes say")


def _marks(values: Iterator[str], count: int, width: int) -> list[Mark]:
    """An interval without text is a gap. A point's one time is its begin and its end."""
    cells = list(islice(values, min(count * width, sys.maxsize)))
    if len(cells) < count * width:
        raise ValueError("it ends too soon")
    begins = list(map(_number, cells[::width]))
    ends = begins if width == 2 else map(_number, cells[1::width])
    items = zip(begins, ends, map(_string, cells[width - 1 :: width]), strict=True)
    return [Mark(begin, end, text) for begin, end, text in items if text or width == 2]


def _sheet(lanes: list[Lane], job: ReadingJob) -> Sheet:
    """Take our tier of points out of the lanes, and give its details to their marks."""
    ours = (n for n in lanes if n.name.startswith(NOTES) and n.marks)
    book = next((n for n in ours if n.marks[0].text.startswith(("{'metadata'", "['"))), None)
    if book is None:
        return Sheet(lanes, {}, 1e-6)
    lanes = [lane for lane in lanes if lane is not book]
    notes, details = _bookkeeping(book, job)
    named = {lane.name: lane for lane in reversed(lanes)}
    new = [lane for lane in lanes if lane.name not in notes["lanes"]]
    for name in notes["lanes"]:
        if lane := named.get(name) or _renamed(new, details[name]):
            lane.written_as = name
            _attach(lane, details[name])
        elif details[name] and new:
            warn(f"{job.path} no longer has the tier {name!r}. If it was renamed, rename it back.")
    return Sheet(lanes, notes, 1e-6)


def _bookkeeping(book: Lane, job: ReadingJob) -> tuple[Row, dict[str, list[Mark]]]:
    """The notes, and each lane's marks as they were written, moved as far as their points were."""
    notes, details = "", defaultdict(list)
    try:
        for time, _, lines, _, _ in book.marks:
            for line in lines.replace("'", '"').split("\n"):
                if line.startswith("{"):
                    notes = notes or line
                elif line:
                    name, row = orjson.loads(line)
                    begin, end, text = checked(row)["_was"]
                    if abs(shift := time - (begin + end) / 2) > 2e-6:
                        begin, end = begin + shift, end + shift
                    details[name].append(Mark(begin, end, text, (row,)))
    except (ValueError, TypeError) as error:
        raise damaged(job, error) from None
    return parse_notes(notes, job), details


def _renamed(new: list[Lane], written: list[Mark]) -> Lane | None:
    """The new lane that has most of these marks."""
    marks = {mark[:3] for mark in written}
    for lane in new if marks else ():
        if lane.written_as is None and 2 * sum(m[:3] in marks for m in lane.marks) > len(marks):
            return lane
    return None


def _attach(lane: Lane, written: list[Mark]) -> None:
    """Details belong to the mark that they overlap most, and first to one with the same text."""
    if [mark[:3] for mark in written] == [mark[:3] for mark in lane.marks]:
        lane.marks = written
        return
    marks = sorted(lane.marks, key=attrgetter("begin"))
    begins, ends = [mark.begin for mark in marks], [mark.end for mark in marks]
    found: dict[int, list[Row]] = defaultdict(list)
    for was in written:
        slack = 2e-6 if was.end - was.begin < 1e-5 else -2e-6
        near = range(bisect_left(ends, was.begin - slack), bisect_right(begins, was.end + slack))
        fits = [
            (marks[n].text == was.text, min(ends[n], was.end) - max(begins[n], was.begin), n)
            for n in near
        ]
        if fits:
            found[max(fits)[2]] += was.details
    lane.marks = [Mark(*mark[:3], found.get(n, ())) for n, mark in enumerate(marks)]
