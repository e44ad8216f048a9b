"""ELAN's annotation format, read leniently: real files break its schema in harmless ways."""

import codecs
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from facialscore import FacialScoreError, ReadingJob, Score, warn
from facialscore.delimited import unpacked

from ...annotation.decoding import damaged, decode, parse_notes
from ...annotation.edits import parse_details
from ...annotation.sheet import DETAILS, NOTES, Lane, Mark, Row, Sheet, uncollected
from .cells import check_tier_count
from .elan_times import spans_of
from .recognition import as_text

_STATUSES = {  # by whether the begin and the end had to be guessed
    (False, False): None,
    (True, False): {"begin_status": "interpolated"},
    (False, True): {"end_status": "interpolated"},
    (True, True): {"begin_status": "interpolated", "end_status": "interpolated"},
}


@uncollected()
def read(job: ReadingJob, options: object) -> Score:
    root = _document(job.path)
    properties = {each.get("NAME"): each.text or "" for each in root.iterfind("HEADER/PROPERTY")}
    notes = parse_notes(properties[NOTES], job) if NOTES in properties else {}
    try:
        files = root.findall("HEADER/MEDIA_DESCRIPTOR")
        starts = [int(each.get("TIME_ORIGIN") or 0) for each in files]
        origin = (starts[0] if starts else 0) + int(notes.get("shift", 0))
        lanes = _lanes(root, origin, job)
    except (ValueError, OverflowError) as error:
        raise FacialScoreError(
            f"{job.path} has a time that is no number ({error}). Save it again from ELAN."
        ) from None
    _recall(lanes, root, notes.get("lanes", {}))
    media = [
        {"path": str(path), "offset": (origin - start) / 1000}
        for each, start in zip(files, starts, strict=True)
        if (path := _linked(each, job.path))
    ]
    known: dict[str, Any] = {"media": media} if media else {}
    return decode(Sheet(lanes, notes, 0.001), job, origin / 1000, **known)


def _document(path: Path) -> Element:
    def refuse_entity(*_: object) -> None:
        raise FacialScoreError(
            f"{path} declares XML entities, which are not expanded. Remove its DOCTYPE."
        )

    def stop(*_: object) -> None:
        raise StopIteration

    with unpacked(path) as file:
        data = file.read()
    try:
        marked = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        source = (as_text(data) if marked else data).lstrip()
        prologue = expat.ParserCreate()
        prologue.EntityDeclHandler, prologue.StartElementHandler = refuse_entity, stop
        with suppress(StopIteration):
            prologue.Parse(source, True)
        root = fromstring(source)
    except (expat.ExpatError, ParseError, ValueError, LookupError) as error:
        raise FacialScoreError(
            f"{path} is damaged or not UTF-8: {error}. Save it again from ELAN."
        ) from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise FacialScoreError(f"{path} is not an ELAN file. Name an .eaf file.")
    if any(each.get("TIME_UNITS", "").endswith("-frames") for each in root.iterfind("HEADER")):
        raise FacialScoreError(f"{path} counts frames, not milliseconds. Save it again from ELAN.")
    return root


def _shown(root: Element) -> list[Element]:
    return [tier for tier in root.iterfind("TIER") if tier.get("LINGUISTIC_TYPE_REF") != DETAILS]


def _lanes(root: Element, origin: int, job: ReadingJob) -> list[Lane]:
    tiers = _shown(root)
    check_tier_count(len(tiers), job.path)
    spans, details, vocabularies = spans_of(root, tiers), _details(root, job), _vocabularies(root)
    lanes, lost = [], 0
    for tier in tiers:
        words = vocabularies.get(tier.get("LINGUISTIC_TYPE_REF"), ())
        lane = Lane(tier.get("TIER_ID", ""), [], words, tier.get("PARTICIPANT") or None)
        lanes.append(lane)
        for each in tier.iterfind("ANNOTATION/*"):
            if (span := spans.get(each)) is None:
                lost += 1
                continue
            begin, end, guessed_begin, guessed_end = span
            text, own = each.findtext("ANNOTATION_VALUE", ""), each.get("ANNOTATION_ID")
            begin, end = (begin + origin) / 1000, (end + origin) / 1000
            known = _STATUSES[guessed_begin, guessed_end]
            lane.marks.append(Mark(begin, end, text, details.get(own, ()), known))
    if lost:
        warn(f"{job.path}: {lost} annotations refer to no time or parent, and are left out.")
    return lanes


def _details(root: Element, job: ReadingJob) -> dict[str | None, list[Row]]:
    details: dict[str | None, list[Row]] = defaultdict(list)
    try:
        for tier in root.iterfind(f"TIER[@LINGUISTIC_TYPE_REF='{DETAILS}']"):
            for each in tier.iter("REF_ANNOTATION"):
                text = each.findtext("ANNOTATION_VALUE", "")
                details[each.get("ANNOTATION_REF")] += parse_details(text)
    except ValueError as error:
        raise damaged(job, f"{text[:80]!r}") from error
    return details


def _vocabularies(root: Element) -> dict[str | None, tuple[str, ...]]:
    """Each linguistic type's words, in the first language."""
    words = {}
    for vocabulary in root.iterfind("CONTROLLED_VOCABULARY"):
        found = [each.text for each in vocabulary.iterfind("CV_ENTRY")]
        found += [each.findtext("CVE_VALUE") for each in vocabulary.iterfind("CV_ENTRY_ML")]
        words[vocabulary.get("CV_ID")] = tuple(dict.fromkeys(w.strip() for w in found if w))
    return {
        each.get("LINGUISTIC_TYPE_ID"): words.get(each.get("CONTROLLED_VOCABULARY_REF"), ())
        for each in root.iterfind("LINGUISTIC_TYPE")
    }


def _recall(lanes: list[Lane], root: Element, written: Row) -> None:
    """A lane that we wrote still has its name or, if it was renamed, its type."""
    missing = set(written) - {lane.name for lane in lanes}
    for lane, tier in zip(lanes, _shown(root), strict=True):
        if lane.name in written:
            lane.written_as = lane.name
        elif (kind := tier.get("LINGUISTIC_TYPE_REF")) in missing:
            lane.written_as = kind
            missing.remove(kind)


def _linked(descriptor: Element, document: Path) -> Path | None:
    """The media file: the first of its paths that exists, or else the absolute one."""
    url, relative = descriptor.get("MEDIA_URL", ""), descriptor.get("RELATIVE_MEDIA_URL", "")
    if not url.startswith("file:"):
        return None
    plain = url.removeprefix("file:").lstrip("/")
    absolute = plain if plain[1:2] == ":" else f"/{plain}"
    beside = str(document.absolute().parent / relative.removeprefix("file:/"))
    for path in map(Path, (absolute, unquote(absolute), beside, unquote(beside))):
        with suppress(OSError):
            if path.is_file():
                return path.resolve()
    return Path(absolute)
