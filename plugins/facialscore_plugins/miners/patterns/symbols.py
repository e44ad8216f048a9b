"""The kinds of movement that patterns are made of, and the tiers that say nothing of each other."""

import re
from itertools import combinations
from typing import NamedTuple

import polars as pl

from facialscore import Study, quote
from facialscore.mining import actions_in, named_tiers

_SIDE = re.compile(r"(?i)(?<![a-z])(left|right)(?![a-z])")
_SHARED = 0.8  # of a tier's spans, beyond which it only annotates another's


class Symbol(NamedTuple):
    tier: str
    label: str

    @property
    def selector(self) -> str:
        return f"{quote(self.tier)}.{quote(self.label)}" if self.label else quote(self.tier)

    @property
    def sideless(self) -> tuple[str, str]:
        """The same for both eyes' blinks."""
        return _SIDE.sub("", self.tier), self.label


def movements(study: Study, tiers: str | None) -> pl.DataFrame:
    """Events, and the intervals of tiers that have none.

    The label is "" on a tier that has no labels at all.
    """
    rows = actions_in(study, named_tiers(study, tiers) if tiers else None)
    label = pl.col("label").fill_null("")
    rows = rows.filter((label != "") | (label == "").all().over("tier"))
    return _with_acts(rows.with_columns(label))


def _with_acts(rows: pl.DataFrame) -> pl.DataFrame:
    """Number the acts: a blink of both eyes is one."""
    sideless = {tier: Symbol(tier, "").sideless[0] for tier in rows["tier"].unique()}
    kind = pl.col("recording"), pl.col("tier").replace(sideless), pl.col("label")
    apart = pl.col("begin") >= pl.col("end").cum_max().shift().over(kind)
    return rows.sort(*kind, "begin", "end").with_columns(act=apart.fill_null(True).cum_sum() - 1)


def bound_tiers(rows: pl.DataFrame) -> set[frozenset[str]]:
    """Pairs of tiers that annotate the same spans, such as glosses and their parts of speech."""
    spans = rows.select("recording", "tier", "begin", "end").unique()
    sizes = dict(spans["tier"].value_counts().rows())
    shared = spans.join(spans, ["recording", "begin", "end"]).group_by("tier", "tier_right").len()
    counts = {(a, b): count for a, b, count in shared.rows()}
    pairs = combinations(sizes, 2)
    return {
        frozenset(p) for p in pairs if counts.get(p, 0) >= _SHARED * max(sizes[tier] for tier in p)
    }
