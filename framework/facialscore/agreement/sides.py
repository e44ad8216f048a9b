"""What is compared: which tiers of each side, their codes, and the time that both saw."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import polars as pl
from attrs import frozen

from ..errors import FacialScoreError, unknown_name
from ..model.score import Score
from ..model.study import Study
from ..reviewing.codes import tiers_of
from .facs import NEAREST

DETAILS = ("side", "intensity")
Renaming = Mapping[str, Sequence[str]]


@frozen(eq=False, slots=False)
class Side:
    """Some tiers of a study, taken as one coding. Its tables number the recordings from 0."""

    study: Study
    tiers: tuple[str, ...]

    @property
    def name(self) -> str:
        return ",".join(self.tiers)

    @cached_property
    def tracked(self) -> bool:
        return set(self.tiers) <= set(_tracked(self.study))

    @cached_property
    def _from_the_page(self) -> bool:
        return set(self.tiers) <= set(_coders(self.study))

    @cached_property
    def codes(self) -> pl.DataFrame:
        """A tier's events or, if it has none, its intervals. An end that was cut is not `exact`."""
        events, intervals = self._rows("events"), self._rows("intervals")
        plain = intervals.join(events, on=["recording", "tier"], how="anti").filter(
            ~pl.col("phase").fill_null("").is_in(["rest", "unknown"])
            & ~pl.col("tier").is_in(_tracked(self.study))
        )
        rows = pl.concat([events, plain], how="diagonal_relaxed")
        return rows.select(
            *("recording", "tier", "begin", "end"),
            pl.col("label").fill_null(""),
            *((pl.col(f"{e}_status") == "measured").alias(f"exact_{e}") for e in ("begin", "end")),
            *((pl.col(n) if n in rows else pl.lit(None)).cast(str).alias(n) for n in DETAILS),
        )

    @property
    def unknown(self) -> pl.DataFrame:
        return self._rows("intervals").filter(phase="unknown").select("recording", "begin", "end")

    def vocabulary(self, tiers: Iterable[str]) -> set[str]:
        """The labels that these tiers have, or could have had."""
        names = set(tiers)
        own = (tier for each in self.study.headers for tier in each.tiers.values())
        listed = {label for tier in own if tier.name in names for label in tier.labels}
        return listed | set(self.codes.filter(pl.col("tier").is_in(names))["label"].unique())

    def span(self, score: Score, all_coded: bool) -> tuple[float, float] | None:
        """When its tiers were observed, or None if nothing shows that it saw this recording."""
        names = (name for tier in self.tiers for name in tiers_of(tier))  # odd ones were seen too
        tiers = [score.tiers[name] for name in names if name in score.tiers]
        if tiers and score.knows_its_end:
            return max(tier.begin for tier in tiers), min(tier.end for tier in tiers)
        own_file = not (score.knows_its_end or self._from_the_page)  # a table names no empty tier
        seen = tiers or (not self.tracked and (all_coded or own_file))
        return (-math.inf, math.inf) if seen else None

    def _rows(self, what: str) -> pl.DataFrame:
        return self.study.stack(what).numbered().filter(pl.col("tier").is_in(self.tiers))


def named_sides(a: Study, b: Study, text: str) -> tuple[Side, Side]:
    """`mouth` is that tier of both, and `anna=left_eye,right_eye` those of each side."""
    left, _, right = text.partition("=")
    if text in _names(a):
        left, right = text, text
    return _named(a, left), _named(b, right or left)


def usual_sides(a: Study, b: Study) -> list[tuple[Side, Side]]:
    """Coder against coder; else tiers of one name; else a coder against the machine."""
    coders_a, coders_b = _coders(a), _coders(b)
    if a is b:
        left, right = coders_a[:1], coders_a[1:] or _tracked(a)
        plain = len(coders_a) <= 2
    else:
        left = [name for name in coders_a if name not in coders_b] or coders_a
        right = [name for name in coders_b if name not in left] or coders_b
        plain = len(left) <= 1 and len(right) <= 1
        shared = [name for name in _names(a) if name in _names(b)]
        if not (left and right) and (common := set(shared) & {*left, *right}):
            return [(Side(a, (name,)), Side(b, (name,))) for name in sorted(common)]
        if shared and not (left or right):
            return [(Side(a, (name,)), Side(b, (name,))) for name in shared]
        left, right = left or _whole(a), right or _whole(b)
    if not (plain and left and right):
        raise FacialScoreError(
            "It is not plain which tiers to compare. Name them, as in --tiers anna=ben. "
            f"A has {', '.join(_names(a))}; B has {', '.join(_names(b))}."
        )
    return [(Side(a, tuple(left)), Side(b, tuple(right)))]


def against_machine(coder: Side, machine: Side, given: Renaming) -> tuple[Renaming, set[str], Side]:
    """The machine's words as the coder's action units, the coder's labels, and the parts needed."""
    used = coder.vocabulary(coder.tiers)
    units = {word: [f"AU{n}" for n in NEAREST[word] if f"AU{n}" in used] for word in NEAREST}
    renaming = {word: names for word, names in units.items() if names} | dict(given)

    def renamed(labels: set[str]) -> set[str]:
        return {name for label in labels for name in renaming.get(label, [label])}

    parts = {name: renamed(machine.vocabulary([name])) & renamed(used) for name in machine.tiers}
    if not any(parts.values()):
        raise FacialScoreError(
            f"{coder.name} and {machine.name} have no label in common. Say which are the same, as "
            "in --map smile=AU12, or give --ignore-labels."
        )
    needed = Side(machine.study, tuple(name for name, labels in parts.items() if labels))
    return renaming, set().union(*parts.values()), needed


def _named(study: Study, text: str) -> Side:
    known = _names(study)
    names = [text] if text in known else [name.strip() for name in text.split(",")]
    for name in names:
        if name not in known:
            raise unknown_name("tier", name, known)
    return Side(study, tuple(names))


def _names(study: Study) -> list[str]:
    return list(dict.fromkeys(name for each in study.headers for name in each.tiers))


def _tracked(study: Study) -> list[str]:
    tiers = (tier for each in study.headers for tier in each.tiers.values())
    return list(dict.fromkeys(tier.name for tier in tiers if tier.tracked))


def _coders(study: Study) -> list[str]:
    rows = study.stack("intervals").table
    if "coder" not in rows:
        return []
    return sorted(rows.filter(pl.col("tier") == pl.col("coder").cast(str))["tier"].unique())


def _whole(study: Study) -> list[str]:
    return _names(study) if len(_names(study)) == 1 else _tracked(study)
