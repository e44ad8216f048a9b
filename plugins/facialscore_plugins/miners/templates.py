"""Gestures as recurring sequences of symbols: De la Torre and others (2007), section 4.2.

A part's sequence is a string here, with a character for each run and a line for each phrase: the
runs from one rest to the next.
"""

import math
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from facialscore import Study
from facialscore.mining import REST, Findings, Material, symbol_runs

from .options import TemplateOptions

_COHESIONS = (0.95, 0.8, 0.65, 0.5)
_BREAK, _FIRST = "\n", 0x10000  # the character of symbol 0


class Match(NamedTuple):
    template: str
    start: int
    stop: int
    distance: float = 0.0


def mine(study: Study, options: TemplateOptions) -> Findings:
    runs = symbol_runs(Material(study, options.parts), options.symbols)
    found = [_gestures(own, options) for own in runs.partition_by("part")]
    if not (found := [each for each in found if len(each)]):
        return Findings(pl.DataFrame(), pl.DataFrame())
    occurrences = pl.concat(found)
    summary = occurrences.group_by("label", maintain_order=True).agg(
        pl.first("part"),
        count=pl.len(),
        recordings=pl.n_unique("recording"),
        duration=(pl.col("end") - pl.col("begin")).median().round(6),
        template=pl.first("template"),
    )
    return Findings(summary, occurrences.sort("recording", "begin", maintain_order=True))


def _gestures(runs: pl.DataFrame, options: TemplateOptions) -> pl.DataFrame:
    """The occurrences in one part's runs. Its gestures are numbered from the most common."""
    runs = _phrased(runs, options.pause)
    names = runs["symbol"].unique(maintain_order=True).to_list()
    letters = {name: chr(_FIRST + number) for number, name in enumerate(names)}
    spelled = runs.select("symbol", "opens").rows()
    text = "".join(_BREAK * opens + letters[name] for name, opens in spelled) + _BREAK
    if not (matches := discover(text, options)):
        return pl.DataFrame()
    ranked = Counter(each.template for each in matches).most_common()
    numbers = {template: number for number, (template, _) in enumerate(ranked, 1)}
    matches.sort(key=lambda each: numbers[each.template])
    row = np.cumsum([letter != _BREAK for letter in text]) - 1
    first, last = runs[row[[m.start for m in matches]]], runs[row[[m.stop - 1 for m in matches]]]
    return first.select("recording", "begin", "begin_status", "part").with_columns(
        *last.select("end", "end_status"),
        label=pl.col("part") + pl.Series([f"_{numbers[m.template]}" for m in matches]),
        template=pl.Series([" ".join(names[ord(c) - _FIRST] for c in m.template) for m in matches]),
        distance=pl.Series([round(m.distance, 4) for m in matches]),
    )


def _phrased(runs: pl.DataFrame, pause: float) -> pl.DataFrame:
    """The runs without rests and repeats, and whether each `opens` a phrase."""
    gap = pl.col("begin") - pl.col("end").cum_max().shift().over("recording")
    runs = runs.filter(pl.col("symbol") != REST).with_columns(opens=(gap >= pause).fill_null(True))
    run = (pl.col("opens") | (pl.col("symbol") != pl.col("symbol").shift())).cum_sum().alias("run")
    ends = "end", "end_status"
    return runs.group_by(run, maintain_order=True).agg(pl.exclude(ends).first(), pl.last(*ends))


def discover(text: str, options: TemplateOptions) -> list[Match]:
    """Longest first, among the candidates that describe the text in the fewest bits.

    Gestures that often follow each other by chance would otherwise make one long template. So
    the candidates are those that hold together to some degree, or are up to some length.
    """
    places, phrases = _repeats(text, options), Counter(text.split(_BREAK))
    cohesion = {t: 1 if phrases[t] >= options.min_count else _cohesion(t, places) for t in places}
    limits = [(least, options.longest) for least in _COHESIONS]
    limits += [(0, longest) for longest in range(options.longest, 1, -1)]
    choices = dict.fromkeys(
        tuple(t for t in places if cohesion[t] >= least and len(t) <= longest)
        for least, longest in limits
    )

    def read(templates: tuple[str, ...], match: float = 1) -> list[Match]:
        return _longest_first(text, {t: places[t] for t in templates}, options.min_count, match)

    return read(min(choices, key=lambda each: _bits(text, read(each))), options.match)


def _repeats(text: str, options: TemplateOptions) -> dict[str, list[int]]:
    """Where each piece starts, of those that occur often enough."""
    repeats: dict[str, list[int]] = {}
    starts = list(range(len(text)))
    for length in range(1, options.longest + 1):
        places = defaultdict(list)
        for start in starts:
            if text[start + length - 1] != _BREAK:
                places[text[start : start + length]].append(start)
        often = {piece: own for piece, own in places.items() if len(own) >= options.min_count}
        repeats |= often
        starts = [start for own in often.values() for start in own]
    return repeats


def _cohesion(template: str, places: dict[str, list[int]]) -> float:
    """At its weakest joint: how surely one side implies the other."""
    sides = (
        min(len(places[template[:joint]]), len(places[template[joint:]]))
        for joint in range(1, len(template))
    )
    return len(places[template]) / max(sides, default=len(places[template]))


def _longest_first(
    text: str, places: dict[str, list[int]], fewest: int, match: float
) -> list[Match]:
    """Take out the occurrences of each template in turn. One symbol must be a phrase by itself."""
    taken = bytearray(letter == _BREAK for letter in text)
    matches: list[Match] = []
    for length, templates in groupby(sorted(places, key=lambda t: (-len(t), -len(places[t]))), len):
        found = []
        for template in templates:
            free, reached = [], 0
            for start in places[template]:
                clear = start >= reached and taken.find(1, start, start + length) < 0
                if clear and (length > 1 or text[start - 1] == text[start + 1] == _BREAK):
                    free.append(Match(template, start, reached := start + length))
            if len(free) >= fewest:
                found.append(template)
                matches += [_take(each, taken) for each in free]
        if found and match < 1:
            matches += _near_copies(text, found, taken, match)
    return matches


def _near_copies(text: str, templates: list[str], taken: bytearray, match: float) -> list[Match]:
    """Free stretches within an edit distance of `1 - match` for each symbol, the nearest first."""
    length, places = len(templates[0]), defaultdict(list)
    for size in range(math.ceil(length * match - 1e-9), int(length / match + 1e-9) + 1):
        for start in range(len(text) - size):
            if taken.find(1, start, start + size) < 0:
                places[text[start : start + size]].append(start)
    pieces, matches = list(places), []
    distances = cdist(pieces, templates, scorer=Levenshtein.normalized_distance)
    for row in np.argsort(distances.min(1), kind="stable"):
        if (distance := float(distances[row].min())) > 1 - match + 1e-6:
            break
        for start in places[pieces[row]]:
            if taken.find(1, start, stop := start + len(pieces[row])) < 0:
                template = templates[distances[row].argmin()]
                matches.append(_take(Match(template, start, stop, distance), taken))
    return matches


def _take(match: Match, taken: bytearray) -> Match:
    taken[match.start : match.stop] = b"\1" * (match.stop - match.start)
    return match


def _bits(text: str, matches: list[Match]) -> float:
    """The length of a code for the templates, and for the text in templates and other symbols."""
    words, letters = Counter(each.template for each in matches), Counter(text)
    spelling = sum(len(template) + 1 for template in words) * math.log2(len(letters))
    letters.subtract("".join(each.template for each in matches))
    counts = np.array(list((words + letters).values()))
    return spelling - (counts * np.log2(counts / counts.sum())).sum()
