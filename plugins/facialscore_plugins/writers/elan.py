"""ELAN's annotation format, version 3.0."""

import mimetypes
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from facialscore import FacialScoreError, Score, WritingJob, warn

from ..annotation.encoding import Limits, as_json, encode, printable
from ..annotation.sheet import DETAILS, NOTES, Lane, Names
from . import AnnotationOptions
from .hand_work import SEAL, write_each

LIMITS = Limits(grain=1000, points=False, blank="")
_LATEST = 2**32 - 1  # milliseconds
_SCHEMA = (
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
    'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd"'
)
_IN_ATTRIBUTES = str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_CONSTRAINTS = ("Time_Subdivision", "Symbolic_Subdivision", "Symbolic_Association", "Included_In")


def write(job: WritingJob, options: AnnotationOptions) -> None:
    write_each(job, options.replace, lambda score, path: "\n".join(_lines(score, path, job.what)))


def _text(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _tag(name: str, close: str = "/", **attributes: object) -> str:
    pairs = (
        f'{key}="{_text(printable(str(value))).translate(_IN_ATTRIBUTES)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name} {' '.join(pairs)}{close}>"


def _lines(score: Score, path: Path, what: str) -> Iterator[str]:
    sheet = encode(score, what, LIMITS)
    marks = [mark for lane in sheet.lanes for mark in lane.marks]
    times = [round(time * 1000) for mark in marks for time in (mark.begin, mark.end)]
    origin = min(0, min(times, default=0))  # ELAN has no negative times
    if max(times, default=0) - origin > _LATEST:
        raise FacialScoreError(f"{score.recording} runs past ELAN's 49 days. Export it to .csv.")
    media = _media(score, origin)
    notes = sheet.notes | {"shift": origin - (media[0][1] if media else 0)}
    date = datetime.now(UTC).isoformat(timespec="seconds")
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<ANNOTATION_DOCUMENT AUTHOR="" DATE="{date}" FORMAT="3.0" VERSION="3.0" {_SCHEMA}>'
    yield '  <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">'
    yield from (f"    {_descriptor(file, start, path)}" for file, start in media)
    yield f'    <PROPERTY NAME="lastUsedAnnotationId">{2 * len(marks)}</PROPERTY>'
    yield f'    <PROPERTY NAME="{NOTES}">{_text(as_json(notes))}</PROPERTY>'
    yield "  </HEADER>\n  <TIME_ORDER>"
    slots = [0] * len(times)
    for slot, place in enumerate(sorted(range(len(times)), key=times.__getitem__), 1):
        slots[place] = slot
        yield f'    <TIME_SLOT TIME_SLOT_ID="ts{slot}" TIME_VALUE="{times[place] - origin}"/>'
    yield "  </TIME_ORDER>"
    yield from _tiers(sheet.lanes, slots)
    yield from _detail_tiers(sheet.lanes, len(marks))
    yield from _types(sheet.lanes)
    yield f"</ANNOTATION_DOCUMENT>\n<!-- {SEAL} -->\n"


def _media(score: Score, origin: int) -> list[tuple[Path, int]]:
    """Each file, and its own time in milliseconds when the annotations' clock starts."""
    starts = score.media.items()
    media = [(_located(name, score), origin - round(start * 1000)) for name, start in starts]
    for file, start in media:
        if start < 0:
            warn(
                f"{file.name} starts {-start / 1000:g} s after the annotations of "
                f"{score.recording}. Check their synchronisation in ELAN."
            )
    return media


def _located(name: str, score: Score) -> Path:
    """The path as it was given or, if the files have moved, the like beside the score's file."""
    given = Path(name)
    near = [folder for each in score.inputs for folder in each.absolute().parents[:2]]
    places = [given, *(folder / each for each in (given, given.name) for folder in near)]
    if not (found := next(filter(os.path.isfile, places), None)):
        warn(f"{given} is not there. ELAN will ask where it is.")
    return found or given


def _descriptor(file: Path, start: int, document: Path) -> str:
    """ELAN takes its URLs as plain paths, without percent signs for spaces."""
    file, relative = file.absolute(), None
    with suppress(ValueError):  # on another drive
        relative = Path(os.path.relpath(file, document.absolute().parent)).as_posix()
        relative = relative if relative.startswith("../") else f"./{relative}"
    kind = mimetypes.guess_type(file.name)[0] or "video/*"
    return _tag(
        "MEDIA_DESCRIPTOR",
        MEDIA_URL=f"file:///{file.as_posix().lstrip('/')}",
        MIME_TYPE=kind,
        RELATIVE_MEDIA_URL=relative,
        TIME_ORIGIN=start or None,
    )


def _tiers(lanes: list[Lane], slots: list[int]) -> Iterator[str]:
    number = count()
    for lane in lanes:
        named = {"TIER_ID": lane.name, "LINGUISTIC_TYPE_REF": lane.name}
        yield "  " + _tag("TIER", "", **named, PARTICIPANT=lane.subject)
        entries = {word: f' CVE_REF="e{n}"' for n, word in enumerate(lane.vocabulary)}
        for mark, n in zip(lane.marks, number, strict=False):
            yield (
                f'    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n + 1}"'
                f'{entries.get(mark.text, "")} TIME_SLOT_REF1="ts{slots[2 * n]}" '
                f'TIME_SLOT_REF2="ts{slots[2 * n + 1]}"><ANNOTATION_VALUE>{_text(mark.text)}'
                "</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        yield "  </TIER>"


def _detail_tiers(lanes: list[Lane], total: int) -> Iterator[str]:
    """Below all the others. As children, details move with their annotation and go with it."""
    number, names = count(1), Names(lane.name for lane in lanes)
    for lane in lanes:
        marks = [(n, m) for m, n in zip(lane.marks, number, strict=False) if m.details]
        if not marks:
            continue
        name = names.new(f"{lane.name} details")
        links = {"LINGUISTIC_TYPE_REF": DETAILS, "PARENT_REF": lane.name}
        yield "  " + _tag("TIER", "", TIER_ID=name, **links, PARTICIPANT=lane.subject)
        for n, mark in marks:
            yield (
                f'    <ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a{total + n}" '
                f'ANNOTATION_REF="a{n}"><ANNOTATION_VALUE>{_text(as_json(mark.details[0]))}'
                "</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
            )
        yield "  </TIER>"


def _types(lanes: list[Lane]) -> Iterator[str]:
    """A type for each lane, by which it is known if renamed, and one for the coder's own tiers."""
    vocabularies: dict[tuple[str, ...], str] = {}
    for lane in lanes:
        if lane.vocabulary:
            vocabularies.setdefault(lane.vocabulary, lane.name)
    types = {"default-lt": None} | {lane.name: vocabularies.get(lane.vocabulary) for lane in lanes}
    for name, vocabulary in types.items():
        known = {"LINGUISTIC_TYPE_ID": name, "CONTROLLED_VOCABULARY_REF": vocabulary}
        yield "  " + _tag("LINGUISTIC_TYPE", "/", **known, TIME_ALIGNABLE="true")
    child = {"CONSTRAINTS": "Symbolic_Association", "TIME_ALIGNABLE": "false"}
    yield "  " + _tag("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=DETAILS, **child)
    yield '  <LANGUAGE LANG_ID="und" LANG_LABEL="undetermined (und)"/>'
    for name in _CONSTRAINTS:
        yield "  " + _tag("CONSTRAINT", STEREOTYPE=name, DESCRIPTION=name.replace("_", " "))
    for words, name in vocabularies.items():
        yield "  " + _tag("CONTROLLED_VOCABULARY", "", CV_ID=name)
        yield '    <DESCRIPTION LANG_REF="und"/>'
        for n, word in enumerate(words):
            value = f'<CVE_VALUE DESCRIPTION="" LANG_REF="und">{_text(word)}</CVE_VALUE>'
            yield f'    <CV_ENTRY_ML CVE_ID="e{n}">{value}</CV_ENTRY_ML>'
        yield "  </CONTROLLED_VOCABULARY>"
