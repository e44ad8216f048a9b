"""Many scores, taken together."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import polars as pl
from attrs import field, frozen

from ..errors import unknown_name
from .score import Score
from .tables import SCHEMAS


@frozen(eq=False, repr=False)
class Study:
    """Scores with distinct recording names. Its tables are theirs, led by `recording`."""

    scores: list[Score] = field(converter=list[Score])

    @cached_property
    def intervals(self) -> pl.DataFrame:
        return self._stack("intervals")

    @cached_property
    def events(self) -> pl.DataFrame:
        return self._stack("events")

    @cached_property
    def mode_runs(self) -> pl.DataFrame:
        return self._stack("mode_runs")

    @property
    def inputs(self) -> list[Path]:
        return [path for score in self.scores for path in score.inputs]

    def query(self, text: str) -> pl.DataFrame:
        from ..queries import run

        return run(text, self)

    def _stack(self, what: str) -> pl.DataFrame:
        tables = [getattr(score, what) for score in self.scores]
        names = pl.Series("recording", [score.recording for score in self.scores], pl.String)
        owner = names.repeat_by(pl.Series([len(each) for each in tables], dtype=pl.Int64))
        stacked = pl.concat([SCHEMAS[what].to_frame(), *tables], how="diagonal_relaxed")
        return stacked.insert_column(0, owner.explode().drop_nulls())

    def __getitem__(self, recording: str) -> Score:
        for score in self.scores:
            if score.recording == recording:
                return score
        raise unknown_name("recording", recording, (score.recording for score in self.scores))

    def __iter__(self) -> Iterator[Score]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return f"<Study of {len(self)} recordings>"
