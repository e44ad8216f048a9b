"""A stretch of one part's clusters and gestures, with the recordings laid end to end."""

import re
from typing import NamedTuple

import polars as pl

from ...errors import FacialScoreError
from ...model.score import Score
from .exhibit import Exhibit

Span = str | tuple[float, float] | None

_MINUTE = 60.0


class Excerpt(NamedTuple):
    """`starts` has the scores shown, each with the time of its zero. Tables are on that clock."""

    part: str
    begin: float
    end: float
    total: float
    starts: list[tuple[Score, float]]
    clusters: pl.DataFrame
    gestures: pl.DataFrame

    @classmethod
    def of(cls, exhibit: Exhibit, part: str | None, recording: str | None, span: Span) -> "Excerpt":
        parts = exhibit.clusters_of(None)["part"].unique(maintain_order=True)
        part = part or next((each for each in parts if each in exhibit.gestures["part"]), parts[0])
        scores = [exhibit.study[recording]] if recording else exhibit.study.scores
        begin, end = _seconds(span)
        starts, total = [], 0.0
        for score in scores:
            if total < end and total + score.duration > begin:
                starts.append((score, total))
            total += score.duration
        if not starts:
            raise FacialScoreError(f"The recordings end at {total:g} s. Choose an earlier span.")
        end, zeros = min(end, total), {score.recording: zero for score, zero in starts}
        zero = pl.col("recording").replace_strict(zeros, default=None, return_dtype=pl.Float64)
        clusters, gestures = (
            table.with_columns(pl.col("begin", "end") + zero)
            .filter(pl.col("begin") < end, pl.col("end") >= begin)
            .with_columns(pl.col("begin", "end").clip(begin, end))
            for table in (exhibit.clusters_of(part), exhibit.gestures_of(part))
        )
        return cls(part, begin, end, total, starts, clusters, gestures)

    @property
    def title(self) -> str:
        first, last = (self.starts[each][0].recording for each in (0, -1))
        names = first if first == last else f"{first} to {last}, end to end"
        return f"{self.part}: {self.begin:.1f} to {self.end:.1f} s of {self.total:.1f} s ({names})"


def _seconds(span: Span) -> tuple[float, float]:
    if span is None:
        return 0.0, _MINUTE
    text = span if isinstance(span, str) else "-".join(map(str, span))
    found = re.fullmatch(r"(\d*\.?\d+)s? *- *(\d*\.?\d+)s?", text.strip())
    if not found or float(found[1]) >= float(found[2]):
        raise FacialScoreError(f"A span is FROM-TO in seconds, such as 10-70, not {text!r}.")
    return float(found[1]), float(found[2])
