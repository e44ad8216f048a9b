"""What is known of each recording as a whole: its metadata, its rate and what was not seen."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ...arrays import Floats, Ints
from ...model.score import Score
from ...model.stack import Stack
from ...model.study import Study
from ...model.tables import INTERVALS
from .amounts import SECOND, microseconds


class Stretches(NamedTuple):
    """Spans of time, in order of recording and begin."""

    recording: Ints
    begin: Floats
    end: Floats


class Recordings:
    """Arrays here have one entry for each recording of a study."""

    def __init__(self, study: Study) -> None:
        self.headers: list[Score] = study.headers
        self._intervals: Stack = study.stack("intervals")
        self._facts: dict[str, pl.Series | None] = {}
        self._unknown: dict[str, Stretches] = {}

    def __len__(self) -> int:
        return len(self.headers)

    def fact_names(self) -> list[str]:
        keys = {key for header in self.headers for key in header.metadata}
        return sorted(keys | {"name", "duration", "fps", "subject"})

    def fact(self, name: str) -> pl.Series | None:
        """Metadata, or else a column of the intervals that is constant within each recording."""
        if name not in self._facts:
            values = [_fact(header, name) for header in self.headers]
            fact = self._constant(name) if all(each is None for each in values) else None
            if fact is None and name in self.fact_names():
                fact = _series(values)
            self._facts[name] = fact
        return self._facts[name]

    def _constant(self, name: str) -> pl.Series | None:
        if name in INTERVALS or name not in self._intervals.table:
            return None
        rows = pl.DataFrame({"owner": self._intervals.owners(), "it": self._intervals.table[name]})
        values = dict(pairs := rows.drop_nulls().unique().rows())
        if len(values) < len(pairs):
            return None
        return _series([values.get(number) for number in range(len(self))])

    def subjects(self, tier: str) -> pl.Series:
        """The tier's subject, or else the recording's."""
        tiers = ((header, header.tiers.get(tier)) for header in self.headers)
        found = [(own and own.subject) or each.metadata.get("subject") for each, own in tiers]
        return pl.Series(found, dtype=pl.String, strict=False)

    def frame(self, tiers: Collection[str]) -> Floats:
        """The longest frame of these tiers, or else of any; NaN where no rate is known."""
        own = reduce(np.fmin, (self._rates.get(name, np.nan) for name in tiers))
        return SECOND / np.where(np.isnan(own), self._slowest, own)

    @cached_property
    def typical_duration(self) -> float:
        """The mean of up to a hundred, in microseconds."""
        some = self.headers[:: len(self) // 100 + 1]
        return SECOND * sum(header.duration for header in some) / max(len(some), 1)

    @cached_property
    def _rates(self) -> dict[str, Floats]:
        rates: dict[str, Floats] = defaultdict(lambda: np.full(len(self), np.nan))
        for number, header in enumerate(self.headers):
            for tier in header.tiers.values():
                if tier.fps:
                    rates[tier.name][number] = tier.fps
        return dict(rates)

    @cached_property
    def _slowest(self) -> Floats:
        return reduce(np.fmin, self._rates.values(), np.full(len(self), np.nan))

    def unknown(self, tier: str) -> Stretches:
        """A tier's `unknown` intervals and, if it is tracked, the rest of what it did not see."""
        if tier not in self._unknown:
            parts = [np.column_stack(self._unknown_rows(tier))]
            if self.tracked(tier):
                for number, header in enumerate(self.headers):
                    first, own = header.begin, header.tiers.get(tier)
                    seen = (own.begin, own.end) if own else (first, first)
                    if not own or own.tracked:
                        parts.append(
                            np.array([[number, first, seen[0]], [number, seen[1], header.duration]])
                        )
            spans = np.concatenate(parts)
            spans = spans[spans[:, 1] < spans[:, 2]]
            owner, begin, end = spans[np.lexsort((spans[:, 1], spans[:, 0]))].T
            self._unknown[tier] = Stretches(owner.astype(int), *microseconds((begin, end)))
        return self._unknown[tier]

    def observed(self, tier: str) -> Floats:
        """A tier's span without its unknown intervals. An absent one, if not tracked, is empty."""
        absent = 0 if self.tracked(tier) else 1
        spans = [
            own.end - own.begin if (own := header.tiers.get(tier)) else absent * header.duration
            for header in self.headers
        ]
        owner, begin, end = self._unknown_rows(tier)
        lost = np.bincount(owner, end - begin, len(self))
        return microseconds(spans - lost)

    def tracked(self, tier: str) -> bool:
        return any(tier in each.tiers and each.tiers[tier].tracked for each in self.headers)

    def _unknown_rows(self, tier: str) -> tuple[Ints, Floats, Floats]:
        """The recording, begin and end (in seconds) of each of a tier's `unknown` intervals."""
        stack = self._intervals
        rows = stack.rows_where(tier, phase="unknown")
        begin, end = (stack.table[name].to_numpy().take(rows) for name in ("begin", "end"))
        return stack.owners_of(rows), begin, end


def _rate(header: Score) -> float | None:
    return min((tier.fps for tier in header.tiers.values() if tier.fps), default=None)


def _fact(header: Score, name: str) -> Any:
    if name == "name":
        return header.recording
    if name == "duration":
        return header.duration
    if name in header.metadata:
        return header.metadata[name]
    if name == "subject":
        subjects = {tier.subject for tier in header.tiers.values()} - {None}
        return subjects.pop() if len(subjects) == 1 else None
    return _rate(header) if name == "fps" else None


def _series(values: list[Any]) -> pl.Series:
    """Numbers if all are numbers, truths if all are truths, and otherwise text."""
    types = {type(each) for each in values if each is not None}
    if types == {bool} or (types and types <= {int, float}):
        return pl.Series(values, strict=False)
    return pl.Series([None if each is None else str(each) for each in values], dtype=pl.String)
