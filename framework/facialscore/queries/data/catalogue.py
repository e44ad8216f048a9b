"""Finds the intervals that a selector such as `mouth.smile.onset` names."""

from functools import cached_property

import numpy as np
import polars as pl

from ...analysis.vocabulary import ACTIONS, kind_of, labels_of
from ...arrays import Ints
from ...errors import suggest
from ...model.study import Study
from ...model.tables import PHASES
from ...model.tiers import Tier
from ..language.mistakes import QueryError
from ..language.parser import quote
from ..language.syntax import Text
from .recordings import Recordings
from .selection import SPANS, Rows, Selection


class Catalogue:
    """A study's tiers, labels and curves. It keeps each selection for the next query."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.recordings = Recordings(study)
        self._selections: dict[tuple[str, ...], Selection] = {}
        self._vocabularies: dict[str, frozenset[str]] = {}

    @cached_property
    def tiers(self) -> set[str]:
        return {name for header in self.study.headers for name in header.tiers}

    @cached_property
    def curves(self) -> dict[str, str]:
        """Each curve's unit."""
        headers = self.study.headers
        return {name: curve.unit for each in headers for name, curve in each.curves.items()}

    def tier(self, word: Text) -> str:
        if word.value not in self.tiers:
            owners = [each for each in sorted(self.tiers) if word.value in self.vocabulary(each)]
            meant = " or ".join(f"{quote(each)}.{quote(word.value)}" for each in owners[:4])
            hint = f"Did you mean {meant}?" if meant else suggest(word.value, self.tiers)
            raise QueryError(f"There is no tier {word.value!r}. {hint}", word.place)
        return word.value

    def vocabulary(self, tier: str) -> frozenset[str]:
        """The labels that a tier holds or could have held."""
        if tier not in self._vocabularies:
            tiers = (each.tiers[tier] for each in self.study.headers if tier in each.tiers)
            declared = (each.labels or _standard_labels(each) for each in tiers)
            held = (self._values(what, tier, "label") for what in ("intervals", "events"))
            self._vocabularies[tier] = frozenset().union(*declared, *held)
        return self._vocabularies[tier]

    def select(self, selector: tuple[Text, ...]) -> Selection:
        key = tuple(word.value for word in selector)
        if key not in self._selections:
            tier = self.tier(selector[0])
            if selector[3:]:
                message = "A selector has at most three names: a tier, a label and a phase."
                raise QueryError(message, selector[3].place)
            parts = self._parts(*key)
            found = [part for part in parts if len(part.rows)]
            if not found and selector[1:]:
                self._check_names(tier, *selector[1:])
            self._selections[key] = Selection(self, key, found or self._likely(parts, key))
        return self._selections[key]

    def _parts(self, tier: str, name: str | None = None, phase: str | None = None) -> list[Rows]:
        intervals, events = self.study.stack("intervals"), self.study.stack("events")
        if name is None:
            rows = intervals.rows_where(tier)
            if not self.recordings.tracked(tier):  # its unknown stretches are no annotations
                unknown = intervals.rows_where(tier, phase="unknown")
                rows = np.delete(rows, rows.searchsorted(unknown)) if len(unknown) else rows
            return [Rows("intervals", rows)]
        if phase is None and name == "modes":
            runs = self.study.stack("mode_runs").rows_where(tier)
            if len(runs):
                return [Rows("mode_runs", runs)]
        whole = events.rows_where(tier, label=name)
        if phase is None:
            plain = self._without_events(tier, intervals.rows_where(tier, label=name))
            if name in PHASES:
                phased = intervals.rows_where(tier, phase=name)
                plain = plain if not len(phased) else _union(plain, phased)
            return [Rows("events", whole), Rows("intervals", plain)]
        plain = intervals.rows_where(tier, label=name, phase=phase)
        if phase not in SPANS:
            return [Rows("intervals", plain)]
        seen = events.table.select(pl.all_horizontal(pl.col(SPANS[phase]).is_not_null()))
        whole = whole[seen.to_series().gather(whole).to_numpy()]
        return [Rows("events", whole, phase), Rows("intervals", self._without_events(tier, plain))]

    def _without_events(self, tier: str, rows: Ints) -> Ints:
        """Those intervals whose recording has no events on this tier."""
        events = self.study.stack("events")
        if events.table.is_empty():
            return rows
        eventful = np.zeros(len(self.study), bool)
        eventful[events.owners_of(events.rows_where(tier))] = True
        return rows[~eventful[self.study.stack("intervals").owners_of(rows)]]

    def _likely(self, parts: list[Rows], key: tuple[str, ...]) -> list[Rows]:
        """An empty selection has the columns that it would have had."""
        if key[1:] == ("modes",):
            return [Rows("mode_runs", parts[0].rows), *parts]
        return parts

    def _check_names(self, tier: str, name: Text, phase: Text | None = None) -> None:
        tracked = self.recordings.tracked(tier)
        phases = PHASES if tracked or self._values("intervals", tier, "phase") else ()
        labels = self.vocabulary(tier)
        known = labels if phase else {*labels, *phases, *(["modes"] if tracked else [])}
        if phase and name.value in phases and phase.value in labels:
            meant = ".".join(map(quote, (tier, phase.value, name.value)))
            raise QueryError(f"The label comes before the phase. Write {meant}.", name.place)
        if name.value not in known:
            what = "label or phase" if phases and not phase else "label"
            message = f"The tier {tier!r} has no {what} {name.value!r}."
            raise QueryError(f"{message} {suggest(name.value, known)}", name.place)
        spans = phases or (SPANS if self._values("events", tier, "label") else ())
        if phase and phase.value not in spans:
            message = f"The tier {tier!r} has no phase {phase.value!r}."
            raise QueryError(f"{message} {suggest(phase.value, spans)}", phase.place)

    def _values(self, what: str, tier: str, column: str) -> set[str]:
        stack = self.study.stack(what)
        values = stack.table[column].gather(stack.rows_where(tier))
        return set(values.drop_nulls().unique()) - {""}


def _union(one: Ints, other: Ints) -> Ints:
    return pl.Series(np.concatenate([one, other])).sort().unique(maintain_order=True).to_numpy()


def _standard_labels(tier: Tier) -> list[str]:
    """A part that comes back from an export has lost its vocabulary."""
    actions = ACTIONS.get(kind_of(tier.name))
    return labels_of(tier.name, actions) if tier.tracked and actions else []
