"""The ways to put a query to a score or a study. A query is its text, or the `Path` of its file."""

from typing import TYPE_CHECKING

import polars as pl

from ..errors import warn
from ..files import StrPath

if TYPE_CHECKING:
    from ..queries import Result
    from .study import Study


class Queryable:
    __slots__ = ()

    def query(self, query: StrPath, *, max_rows: int | None = None) -> pl.DataFrame:
        """A query's table. It warns of rows that hang on a cut end or an unknown stretch."""
        result = self.ask(query, max_rows=max_rows)
        for doubt in result.doubts():
            warn(doubt)
        return result.table

    def ask(self, query: StrPath, *, max_rows: int | None = None) -> "Result":
        """A query's whole result: its table, matches, tolerance and losses, to save or plot."""
        from ..queries import run

        return run(query, self._as_study(), max_rows)

    def explain(self, query: StrPath) -> str:
        """How a query would be answered."""
        from ..queries import explain

        return explain(query, self._as_study())

    def _as_study(self) -> "Study":
        raise NotImplementedError
