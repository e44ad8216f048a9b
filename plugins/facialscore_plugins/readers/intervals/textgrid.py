"""Praat's TextGrid. Both of its text forms are the same numbers and strings, in the same order."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

import orjson

from facialscore import FacialScoreError, ReadingJob, Score, warn
from facialscore.delimited import unpacked

from ...annotation.decoding import damaged, decode, parse_notes, uncollected
from ...annotation.edits import checked
from ...annotation.sheet import NOTES, Lane, Mark, Row, Sheet
from .cells import check_tier_count
from .recognition import as_text

# A string or a number, after any comments, [indices] and other words.
_VALUE = re.compile(
    r'(?:[^-+.\d"!\[]++|![^\n]*+|\[[^\]"\n]*+\]?)*+("[^"]*+(?:""[^"]*+)*+"|[^\s!]++|\Z)'
)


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
        return float(value.replace(",", "."))  # scripts write the comma of their locale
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
        if kind not in ("IntervalTier", "TextTier"):
            raise ValueError(f"{kind[:30]!r} is no kind of tier")
        for _ in range(int(take())):
            begin = _number(take())
            end = begin if kind == "TextTier" else _number(take())
            if (text := _string(take())) or kind == "TextTier":
                lane.marks.append(Mark(begin + 0.0, end + 0.0, text))
    if next(values, None) is not None:
        raise ValueError("it holds more than its sizes say")


def _sheet(lanes: list[Lane], job: ReadingJob) -> Sheet:
    """Take our tier of points out of the lanes, and give its details to their marks."""
    ours = (n for n in lanes if n.name.startswith(NOTES) and n.marks)
    book = next((n for n in ours if n.marks[0].text.startswith(("{'metadata'", "['"))), None)
    if book is None:
        return Sheet(lanes, {}, 1e-6)
    lanes = [lane for lane in lanes if lane is not book]
    texts = ((mark.begin, mark.text.replace("'", '"')) for mark in book.marks)
    lines = [(time, line) for time, text in texts for line in text.split("\n") if line]
    notes = parse_notes(next((line for _, line in lines if line[0] == "{"), ""), job)
    details: dict[str, list[tuple[Mark, Row]]] = defaultdict(list)
    try:
        for time, line in lines:
            if line[0] != "{":
                name, row = orjson.loads(line)
                begin, end, text = checked(row)["was"]
                shift = time - (begin + end) / 2
                shift = shift if abs(shift) > 2e-6 else 0
                details[name].append((Mark(begin + shift, end + shift, text), row))
    except (ValueError, TypeError) as error:
        raise damaged(job, error) from None
    for name in notes["lanes"]:
        if lane := _find(name, lanes, notes["lanes"], details[name]):
            lane.written_as = name
            _attach(lane, details[name])
        elif details[name] and any(each.name not in notes["lanes"] for each in lanes):
            warn(f"{job.path} no longer has the tier {name!r}. If it was renamed, rename it back.")
    return Sheet(lanes, notes, 1e-6)


def _find(name: str, lanes: list[Lane], known: Row, details: list[tuple[Mark, Row]]) -> Lane | None:
    """The lane of that name or, if it was renamed, the new one that has most of its marks."""
    free = [lane for lane in lanes if lane.written_as is None]
    if same := next((lane for lane in free if lane.name == name), None):
        return same
    marks = {mark for mark, _ in details}
    new = (lane for lane in free if lane.name not in known)
    return next((lane for lane in new if 2 * len(marks & set(lane.marks)) > len(marks)), None)


def _attach(lane: Lane, details: list[tuple[Mark, Row]]) -> None:
    """Details belong to the mark that they overlap most, and first to one with the same text."""
    marks = sorted(lane.marks, key=lambda mark: mark.begin)
    begins, ends = [mark.begin for mark in marks], [mark.end for mark in marks]
    found: dict[int, list[Row]] = defaultdict(list)
    for was, row in details:
        slack = 2e-6 if was.end - was.begin < 1e-5 else -2e-6
        near = range(bisect_left(ends, was.begin - slack), bisect_right(begins, was.end + slack))
        if len(near) == 1:
            found[near[0]].append(row)
        elif near:
            fits = [
                (marks[n].text == was.text, min(ends[n], was.end) - max(begins[n], was.begin), n)
                for n in near
            ]
            found[max(fits)[2]].append(row)
    lane.marks = [Mark(*mark[:3], found.get(n, ())) for n, mark in enumerate(marks)]
