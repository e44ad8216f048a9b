"""Praat's TextGrid, in its long text form."""

from collections import defaultdict
from collections.abc import Iterator

from facialscore import Score, WritingJob

from ..annotation.encoding import Limits, as_json, encode
from ..annotation.sheet import NOTES, Lane, Mark, Sheet, unused
from . import AnnotationOptions
from .hand_work import SEAL, write_each

LIMITS = Limits(grain=1, points=True, blank="_")


def write(job: WritingJob, options: AnnotationOptions) -> None:
    write_each(job, options.replace, lambda score, _: "\n".join(_lines(score, job.what)))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _time(seconds: float) -> str:
    """Without an exponent, which some readers do not take."""
    return f"{seconds:.6f}".rstrip("0").rstrip(".")


def _lines(score: Score, what: str) -> Iterator[str]:
    sheet = encode(score, what, LIMITS)
    ends = [time for tier in score.tiers.values() for time in (tier.begin, tier.end)]
    ends += [t for lane in sheet.lanes for m in lane.marks[:1] + lane.marks[-1:] for t in m[:2]]
    begin = min([0.0, *ends])
    end = max([begin + 0.001, *ends])  # Praat opens no grid without a duration
    lanes = [*sheet.lanes, _bookkeeping(sheet, begin)]
    yield 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    yield f"xmin = {_time(begin)} \nxmax = {_time(end)} \ntiers? <exists> \nsize = {len(lanes)} "
    yield f"item []: ! {SEAL}"
    for number, lane in enumerate(lanes, 1):
        points = bool(lane.marks) and lane.marks[0].begin == lane.marks[0].end
        yield f"    item [{number}]:"
        yield f'        class = "{"TextTier" if points else "IntervalTier"}" '
        yield f"        name = {_quoted(lane.name)} "
        yield f"        xmin = {_time(begin)} \n        xmax = {_time(end)} "
        yield from _points(lane.marks) if points else _intervals(_filled(lane.marks, begin, end))
    yield ""


def _bookkeeping(sheet: Sheet, begin: float) -> Lane:
    """One tier of points: the notes at the start, and each mark's details at its middle."""
    lines = defaultdict(list, {begin: [_note(sheet.notes)]})
    for lane in sheet.lanes:
        for mark in lane.marks:
            for details in mark.details:
                lines[round((mark.begin + mark.end) / 2, 6)].append(_note([lane.name, details]))
    marks = [Mark(time, time, "\n".join(lines[time])) for time in sorted(lines)]
    return Lane(unused(NOTES, sheet.notes["lanes"]), marks)


def _note(value: object) -> str:
    """JSON in single quotes, since some libraries garble double ones in a point's mark."""
    return as_json(value).replace("'", "\\u0027").replace('"', "'")


def _filled(marks: list[Mark], begin: float, end: float) -> list[Mark]:
    """Praat wants an empty interval in every gap."""
    filled = []
    for mark in marks:
        if mark.begin > begin:
            filled.append(Mark(begin, mark.begin, ""))
        filled.append(mark)
        begin = mark.end
    return [*filled, Mark(begin, end, "")] if end > begin else filled


def _intervals(marks: list[Mark]) -> Iterator[str]:
    yield f"        intervals: size = {len(marks)} "
    for number, mark in enumerate(marks, 1):
        yield (
            f"        intervals [{number}]:\n            xmin = {_time(mark.begin)} \n"
            f"            xmax = {_time(mark.end)} \n            text = {_quoted(mark.text)} "
        )


def _points(marks: list[Mark]) -> Iterator[str]:
    yield f"        points: size = {len(marks)} "
    for number, mark in enumerate(marks, 1):
        yield (
            f"        points [{number}]:\n            number = {_time(mark.begin)} \n"
            f"            mark = {_quoted(mark.text)} "
        )
