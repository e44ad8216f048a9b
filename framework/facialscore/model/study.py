"""Many scores, taken together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from ..errors import FacialScoreError, unknown_name
from .queryable import Queryable
from .score import Score
from .stack import Stack
from .tables import SCHEMAS, Conformed
from .tiers import Tier

NO_ROWS: dict[str, Any] = {name: Conformed(schema.to_frame()) for name, schema in SCHEMAS.items()}


class Study(Queryable):
    """Scores with distinct recording names. Its tables are theirs, led by `recording`.

    A study is made from scores or from stacked tables, and derives the other form when it is
    asked for. `headers` has each recording's name, tiers, curves and metadata at no cost: they
    are scores whose tables may be left empty.
    """

    def __init__(self, scores: Iterable[Score], stacks: Mapping[str, Stack] | None = None) -> None:
        self.headers = list(scores)
        self._stacks = dict(stacks or {})
        self.derived: dict[type, Any] = {}  # what others have worked out from it, by its class
        if stacks is None:
            self.scores = self.headers

    @classmethod
    def from_tables(
        cls,
        intervals: pl.DataFrame,
        events: pl.DataFrame | None = None,
        mode_runs: pl.DataFrame | None = None,
        *,
        recording: str = "recording",
        metadata: Mapping[str, dict[str, Any]] | None = None,
        provenance: dict[str, Any] | None = None,
        inputs: Iterable[Path] = (),
    ) -> "Study":
        """A study of tables with `tier`, `begin` and `end` (seconds), and any other columns.

        Tables without a column `recording` are one recording, of the name given. Recordings are
        put in order of name, and `metadata` is by name. Each tier is taken to be observed from 0
        to its recording's last end.
        """
        tables = {
            what: pl.DataFrame() if table is None else _with_recording(table, recording)
            for what, table in zip(SCHEMAS, (intervals, events, mode_runs), strict=True)
        }
        found = (each["recording"].unique() for each in tables.values() if len(each))
        names = sorted({name for each in found for name in each}) or [recording]
        stacks = {what: Stack.grouped(tables[what], names, SCHEMAS[what]) for what in SCHEMAS}
        shared = {"inputs": tuple(inputs), **NO_ROWS}
        headers = [
            Score(
                name,
                tiers,
                metadata=dict((metadata or {}).get(name, {})),
                provenance=dict(provenance or {}),
                **shared,
            )
            for name, tiers in zip(names, _infer_tiers(stacks.values(), len(names)), strict=True)
        ]
        return cls(headers, stacks)

    @classmethod
    def joined(cls, studies: Sequence["Study"]) -> "Study":
        if len(studies) == 1:
            return studies[0]
        stacks = {
            what: Stack.joined([each.stack(what) for each in studies], schema)
            for what, schema in SCHEMAS.items()
        }
        return cls((header for each in studies for header in each.headers), stacks)

    def only(self, numbers: Sequence[int]) -> "Study":
        """The recordings with these numbers, in this order."""
        if list(numbers) == list(range(len(self))):
            return self
        stacks = {what: self.stack(what).only(numbers) for what in SCHEMAS}
        return Study((self.headers[number] for number in numbers), stacks)

    def renamed(self, names: Sequence[str]) -> "Study":
        pairs = zip(self.headers, names, strict=True)
        return self.with_headers(evolve(each, recording=name, **NO_ROWS) for each, name in pairs)

    def with_headers(self, headers: Iterable[Score]) -> "Study":
        """The same tables under other headers."""
        return Study(headers, {what: self.stack(what) for what in SCHEMAS})

    def stack(self, what: str) -> Stack:
        if what not in self._stacks:
            tables = [getattr(score, what) for score in self.scores]
            parts = [Stack.of(table, [len(table)]) for table in tables]
            self._stacks[what] = Stack.joined(parts, SCHEMAS[what])
        return self._stacks[what]

    @cached_property
    def scores(self) -> list[Score]:
        return [self._score(number) for number in range(len(self))]

    @property
    def recordings(self) -> list[str]:
        return [header.recording for header in self.headers]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each recording's place in `headers`, by its name."""
        return {name: number for number, name in enumerate(self.recordings)}

    @cached_property
    def intervals(self) -> pl.DataFrame:
        return self._named("intervals")

    @cached_property
    def events(self) -> pl.DataFrame:
        return self._named("events")

    @cached_property
    def mode_runs(self) -> pl.DataFrame:
        return self._named("mode_runs")

    @property
    def inputs(self) -> list[Path]:
        return list(self._inputs)

    @cached_property
    def _inputs(self) -> dict[Path, None]:
        return dict.fromkeys(path for header in self.headers for path in header.inputs)

    def _as_study(self) -> "Study":
        return self

    def _score(self, number: int) -> Score:
        tables: dict[str, Any] = {
            what: self.stack(what).part(number, schema) for what, schema in SCHEMAS.items()
        }
        return evolve(self.headers[number], **tables)

    def _named(self, what: str) -> pl.DataFrame:
        stack = self.stack(what)
        names = pl.Series("recording", self.recordings, pl.String).gather(stack.owners())
        return stack.table.select(names, pl.exclude("recording"))

    def __getitem__(self, recording: str) -> Score:
        if recording not in self.numbers:
            raise unknown_name("recording", recording, self.recordings)
        return self.scores[self.numbers[recording]]

    def __iter__(self) -> Iterator[Score]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.headers)

    def __repr__(self) -> str:
        return f"<Study of {len(self)} recordings>"


def _with_recording(table: pl.DataFrame, default: str) -> pl.DataFrame:
    if table.is_empty():
        return table
    name = pl.col("recording").cast(pl.String) if "recording" in table else pl.lit(default)
    table = table.with_columns(recording=name)
    for column in ("recording", "tier", "begin", "end"):
        if column not in table or table[column].has_nulls():
            raise FacialScoreError(f"Every row of an interval table needs its {column}.")
    return table


def _infer_tiers(stacks: Iterable[Stack], count: int) -> list[list[Tier]]:
    begins, ends = np.zeros(count), np.full(count, -np.inf)
    names: list[dict[str, None]] = [{} for _ in range(count)]
    for stack in stacks:
        filled = np.flatnonzero(np.diff(stack.starts))
        for extreme, found, column in (np.minimum, begins, "begin"), (np.maximum, ends, "end"):
            own = extreme.reduceat(stack.table[column].to_numpy(), stack.starts[filled])
            found[filled] = extreme(found[filled], own)
        for number, name in stack.runs.select("score", "tier").unique(maintain_order=True).rows():
            names[number][name] = None
    spans = zip(names, begins.tolist(), ends.tolist(), strict=True)
    return [[Tier(name, begin, end) for name in own] for own, begin, end in spans]
