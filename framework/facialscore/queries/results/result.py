"""The answer to a query."""

from pathlib import Path

import numpy as np
import polars as pl
from attrs import field, frozen

from ...errors import FacialScoreError, unknown_name
from ...files import StrPath
from ...model.provenance import files_behind
from ...model.study import Study
from ..data.amounts import SECOND
from ..data.selection import Selection
from ..engine.explanation import spans
from ..engine.matches import Matches
from ..language.syntax import Variable
from . import formats
from .tiers import save_scores, with_tier

_DESCRIBED = ("tier", "label", "phase", "event", "begin_status", "end_status")


@frozen(eq=False, repr=False)
class Result:
    """A query's table, and what stands behind it.

    `tolerances` is the one used in each recording, in seconds. `lost` counts the rows that hang
    on a cut end or an unknown stretch and were left out; `blanks` the matches that were kept, with
    such a value left empty. `units` has the unit of each column that has one.
    """

    table: pl.DataFrame
    tolerances: dict[str, float]
    lost: int
    blanks: int
    units: dict[str, str]
    _matches: Matches
    _selections: list[Selection]  # of all variables, those of `exists` too
    _study: Study
    _inputs: list[Path] = field(factory=list)

    @property
    def tolerance(self) -> float:
        """The largest tolerance used, in seconds."""
        return max(self.tolerances.values(), default=0.0)

    @property
    def _guarded(self) -> list[Path]:
        return [*self._inputs, *files_behind(self._study)]

    @property
    def variables(self) -> list[str]:
        return [each.name for each in self._matches.bound]

    def matches(self) -> pl.DataFrame:
        """A row for each variable of each match, with its span, label, phase and event number.

        `match` is the row of `table`, unless the query has groups. An optional variable that
        found nothing has no row.
        """
        tables = [self._bindings(variable) for variable in self._matches.bound]
        return pl.concat(tables, how="vertical_relaxed").sort("match", maintain_order=True)

    def with_tier(self, name: str, variable: str | None = None) -> Study:
        """The scores with one more tier: the span of each match, or of one of its variables."""
        spans = self.matches()
        if variable is not None:
            if variable not in self.variables:
                raise unknown_name("variable", variable, self.variables)
            spans = spans.filter(pl.col("variable") == variable)
        return with_tier(self._study, name, spans, self._selections)

    def save_tier(self, name: str, output: StrPath, variable: str | None = None) -> None:
        """Write the scores of `with_tier` to a score file or a folder."""
        save_scores(self.with_tier(name, variable), Path(output))

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write the table: .csv, .json, .parquet or .txt."""
        formats.save(self.table, Path(path), self._guarded, format)

    def plot(self, path: StrPath) -> None:
        """Draw the distribution of the first numeric column, or of the first two together."""
        from ...views.distribution import draw_distribution

        numeric = [column for column in self.table if column.dtype.is_numeric()]
        if not numeric:
            raise FacialScoreError("There is nothing to plot. Select a time or a number.")
        draw_distribution(numeric[:2], self.units, Path(path), self._guarded)

    def doubts(self) -> list[str]:
        reason = "a cut end or an unknown stretch"
        matches = f"{self.blanks:,} match{'es' * (self.blanks != 1)}"
        notes = {
            f"Left out {_rows(self.lost)} that may match, but hang{'s' * (self.lost == 1)} "
            f"on {reason}.": self.lost,
            f"In {matches} a value is left empty, as it hangs on {reason}.": self.blanks,
        }
        return [note for note, count in notes.items() if count]

    def __str__(self) -> str:
        """One line on what the table rests on."""
        used = spans([each * SECOND for each in self.tolerances.values()])
        return " ".join([f"{_rows(len(self.table))}; tolerance {used}.", *self.doubts()])

    def __repr__(self) -> str:
        return f"{self.table}\n{self}"

    def _bindings(self, variable: Variable) -> pl.DataFrame:
        selection = variable.selection
        found = np.flatnonzero(self._matches.bound[variable] < selection.size)
        rows = self._matches.bound[variable][found]
        names = pl.Series(self._study.recordings, dtype=pl.String)
        return pl.DataFrame(
            {
                "match": found,
                "recording": names.gather(self._matches.recording[found]),
                "variable": pl.repeat(variable.name, len(rows), eager=True),
                **{end: selection.stated(end)[rows] / SECOND for end in ("begin", "end")},
                **{name: selection.column(name).gather(rows) for name in _DESCRIBED},
            }
        )


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"
