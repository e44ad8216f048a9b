"""Praat's TextGrid, in its long text form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from facialscore import Score, WritingJob

from ..annotation.encoding import Limits, as_json, encode
from ..annotation.sheet import NOTES, Lane, Mark, Names, Sheet
from . import AnnotationOptions
from .hand_work import SEAL, write_each

LIMITS = Limits(grain=1, points=True, blank="_")
_CLASSES = {"intervals": "IntervalTier", "points": "TextTier"}


def write(job: WritingJob, options: AnnotationOptions) -> None:
    write_each(job, options.replace, lambda score, _: "\n".join(_lines(score, job.what)))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _lines(score: Score, what: str) -> Iterator[str]:
    """Times are written without an exponent, which some readers do not take."""
    sheet = encode(score, what, LIMITS)
    filled = [lane.marks for lane in sheet.lanes if lane.marks]
    begin = min(0.0, score.begin, *(marks[0].begin for marks in filled))
    shortest = begin + 0.001  # Praat opens no grid without a duration
    end = max(shortest, score.duration, *(marks[-1].end for marks in filled))
    tiers = [(lane.name, *_items(lane, begin, end)) for lane in sheet.lanes]
    book = Names(sheet.notes["lanes"]).new(NOTES)
    tiers.append((book, "points", _points(_bookkeeping(sheet, begin))))
    yield 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    yield f"xmin = {begin:.6f} \nxmax = {end:.6f} \ntiers? <exists> \nsize = {len(tiers)} "
    yield f"item []: ! {SEAL}"
    for number, (name, kind, items) in enumerate(tiers, 1):
        yield f"    item [{number}]:"
        yield f'        class = "{_CLASSES[kind]}" '
        yield f"        name = {_quoted(name)} "
        yield f"        xmin = {begin:.6f} \n        xmax = {end:.6f} "
        yield f"        {kind}: size = {len(items)} "
        yield from items
    yield ""


def _items(lane: Lane, begin: float, end: float) -> tuple[str, list[str]]:
    if lane.marks and lane.marks[0].begin == lane.marks[0].end:
        return "points", _points((mark.begin, mark.text) for mark in lane.marks)
    return "intervals", _intervals(_without_gaps(lane.marks, begin, end))


def _bookkeeping(sheet: Sheet, begin: float) -> Iterator[tuple[float, str]]:
    """One tier of points: the notes at the start, and each mark's details at its middle."""
    lines = defaultdict(list, {round(begin * 1e6): [_note(sheet.notes)]})
    for lane in sheet.lanes:
        for first, last, _, details, _ in lane.marks:
            if details:
                lines[round((first + last) / 2 * 1e6)].append(_note([lane.name, details[0]]))
    return ((time / 1e6, "\n".join(lines[time])) for time in sorted(lines))


def _note(value: object) -> str:
    """JSON in single quotes, since some libraries garble double ones in a point's mark."""
    return as_json(value).replace("'", "\\u0027").replace('"', "'")


def _without_gaps(
    marks: list[Mark], begin: float, end: float
) -> Iterator[tuple[float, float, str]]:
    """Praat wants an empty interval in every gap."""
    for first, last, text, _, _ in marks:
        if first > begin:
            yield begin, first, ""
        yield first, last, text
        begin = last
    if end > begin:
        yield begin, end, ""


def _intervals(intervals: Iterable[tuple[float, float, str]]) -> list[str]:
    return [
        f"        intervals [{number}]:\n            xmin = {begin:.6f} \n"
        f"            xmax = {end:.6f} \n            text = {_quoted(text)} "
        for number, (begin, end, text) in enumerate(intervals, 1)
    ]


def _points(points: Iterable[tuple[float, str]]) -> list[str]:
    return [
        f"        points [{number}]:\n            number = {time:.6f} \n"
        f"            mark = {_quoted(text)} "
        for number, (time, text) in enumerate(points, 1)
    ]
