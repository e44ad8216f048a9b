"""A coder's codes, and the tiers that hold them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl
from attrs import evolve

from ..errors import FacialScoreError
from ..model.score import Score
from ..model.tables import INTERVALS, conform
from ..model.tiers import Tier


class Code(NamedTuple):
    """`source` is the group that it was made from, and `source_time` that occurrence's middle."""

    begin: float
    end: float
    label: str
    side: str | None = None
    intensity: str | None = None
    source: str | None = None
    source_time: float | None = None
    odd: bool = False  # thrown out of its group, to be looked at alone

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Code":
        code = cls(**given)
        return code._replace(begin=round(code.begin, 6), end=round(code.end, 6))


COLUMNS = pl.Schema(
    {"begin": float, "end": float, "label": str, "side": str, "intensity": str}
    | {"source": str, "source_time": float, "odd": bool}
)


def tiers_of(coder: str) -> tuple[str, str]:
    """The tier of their codes, and that of the odd ones."""
    return coder, f"{coder}_odd"


def code_columns(rows: pl.DataFrame, coder: str) -> list[pl.Expr]:
    given = {name: pl.col(name) if name in rows else pl.lit(None) for name in COLUMNS}
    given |= {"label": pl.col("label").fill_null(""), "odd": pl.col("tier") != coder}
    return [given[name].cast(kind, strict=False).alias(name) for name, kind in COLUMNS.items()]


def codes_of(score: Score, coder: str) -> list[Code]:
    rows = score.intervals.filter(pl.col("tier").is_in(tiers_of(coder)))
    return [Code(*row) for row in rows.select(code_columns(rows, coder)).sort("begin").rows()]


def check_coder(score: Score, coder: str) -> None:
    """A coder never writes to a tier that is someone else's, or the machine's."""
    if not coder or len(coder) > 60 or not coder.isprintable() or coder != coder.strip():
        raise FacialScoreError("A coder's name has 1 to 60 characters, and no space at its ends.")
    for name in tiers_of(coder):
        rows = score.intervals.filter(tier=name)
        signed = rows.is_empty() or ("coder" in rows and (rows["coder"].cast(str) == coder).any())
        machine = name in score.tiers and score.tiers[name].tracked
        if machine or not signed or name in score.events["tier"]:
            raise FacialScoreError(f"The score has another tier named {name!r}. Use another name.")


def edited(score: Score, coder: str, remove: Iterable[Code], add: Sequence[Code]) -> Score:
    """The coder's tiers after an edit, as a score of their own."""
    gone, names = set(remove), tiers_of(coder)
    rows = score.intervals.filter(pl.col("tier").is_in(names))
    kept = [Code(*row) not in gone for row in rows.select(code_columns(rows, coder)).rows()]
    tables = [rows.filter(pl.Series(kept, dtype=pl.Boolean)), _new_rows(score, coder, add)]
    rows = pl.concat(tables, how="diagonal_relaxed").sort("tier", "begin", "end", "label")
    fps = min((tier.fps for tier in score.tiers.values() if tier.fps), default=None)
    tiers = []
    for name in names:
        labels = set(rows.filter(tier=name)["label"].drop_nulls())
        if labels or name in score.tiers:
            tier = score.tiers.get(name) or Tier(name, score.begin, score.duration, fps=fps)
            tiers.append(evolve(tier, labels=sorted(labels)))
    return Score(score.recording, tiers, rows)


def _new_rows(score: Score, coder: str, codes: Sequence[Code]) -> pl.DataFrame:
    first, last = score.begin, score.duration
    if any(code.begin < first or code.end > last for code in codes):
        raise FacialScoreError("A code must lie within the recording.")
    if any(code.begin > code.end for code in codes):
        raise FacialScoreError("A code cannot end before it begins.")
    own, odd = map(pl.lit, tiers_of(coder))
    rows = pl.DataFrame(codes, COLUMNS, orient="row")
    rows = rows.with_columns(tier=pl.when("odd").then(odd).otherwise(own), coder=own).drop("odd")
    rows = rows.select(column for column in rows if column.count())
    for name in set(rows.columns) & set(score.intervals.columns):
        if score.intervals[name].dtype != rows[name].dtype and score.intervals[name].count():
            raise FacialScoreError(
                f"Another tier has a column {name!r} of another kind than a coder's. Rename it in "
                "that tier's file, and merge again."
            )
    return conform(rows, INTERVALS)
