"""An arrangement of movements, spelled as the query that finds it."""

import math
import warnings
from functools import cached_property
from typing import NamedTuple

import polars as pl
from attrs import evolve, frozen

from facialscore import FacialScoreWarning, Result, Study

from .symbols import Symbol

NAMES = "abcdefgh"
_RELATIONS = (
    *("before", "meets", "overlaps", "starts", "during", "finishes", "equals"),
    *("after", "met_by", "overlapped_by", "started_by", "contains", "finished_by", "intersects"),
)
_USUAL = 0.95  # of occurrences, for which a relation must hold to be part of the pattern


class Window(NamedTuple):
    """An end of member `later` follows one of member `earlier` by `low` to `high` seconds."""

    earlier: int
    earlier_end: str
    later: int
    later_end: str
    low: float
    high: float

    def __str__(self) -> str:
        a, b = f"{NAMES[self.earlier]}.{self.earlier_end}", f"{NAMES[self.later]}.{self.later_end}"
        low, high = 10 * math.floor(100 * self.low - 0.02), 10 * math.ceil(100 * self.high + 0.02)
        return f"{b} - {a} between {low}ms and {high}ms"


@frozen(slots=False, eq=False)
class Pattern:
    """Each member after the first is tied to an earlier one by a window.

    `score` adds up the evidence of its occurrences. `chance` is how often the last member would
    have joined the others by chance, and `q` the worst false discovery rate of its windows.
    """

    study: Study
    members: tuple[Symbol, ...]
    windows: tuple[Window, ...] = ()
    relations: tuple[str, ...] = ()
    score: float = 0
    chance: float = 0
    q: float = 0

    @property
    def query(self) -> str:
        named = zip(NAMES, self.members, strict=False)
        variables = ", ".join(f"{name} = {member.selector}" for name, member in named)
        return f"find {variables} where {' and '.join([*map(str, self.windows), *self.relations])}"

    @cached_property
    def matches(self) -> pl.DataFrame:
        """A row for each member of each occurrence."""
        return self._ask(self.query).matches()

    @cached_property
    def occurrences(self) -> pl.DataFrame:
        begin, end = pl.col("begin"), pl.col("end")
        spans = self.matches.group_by("match", maintain_order=True).agg(
            pl.first("recording"),
            begin.min(),
            end.max(),
            pl.col("begin_status").get(begin.arg_min()),
            pl.col("end_status").get(end.arg_max()),
        )
        return spans.drop("match")

    @cached_property
    def support(self) -> int:
        """Occurrences, where those that share an interval count once."""
        distinct = self.matches.unique(["variable", "recording", "begin", "end"])
        return min(distinct["variable"].value_counts()["count"], default=0)

    def with_relations(self) -> "Pattern":
        """Add the one or two of Allen's relations that nearly always go with each window."""
        relations = []
        for window in self.windows:
            tests = [f"{NAMES[window.earlier]} {each} {NAMES[window.later]}" for each in _RELATIONS]
            means = ", ".join(f"count({test}) / count() as r{n}" for n, test in enumerate(tests))
            shares = self._ask(f"{self.query} select {means}").table.row(0)
            (one, first), (two, second), *_ = sorted(zip(shares, tests[:-1], strict=False))[::-1]
            choices = {first: one, f"({first} or {second})": one + two, tests[-1]: shares[-1]}
            relations += [test for test, share in choices.items() if share >= _USUAL][:1]
        return evolve(self, relations=tuple(relations))

    def _ask(self, query: str) -> Result:
        """Advice on a query is for its author, and the user did not write this one."""
        with warnings.catch_warnings(action="ignore", category=FacialScoreWarning):
            return self.study.ask(query)
