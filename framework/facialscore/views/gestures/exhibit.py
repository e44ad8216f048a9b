"""Clusters and gestures in one form, and the prototype of each."""

from functools import cached_property
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ...arrays import Floats
from ...errors import FacialScoreError, unknown_name
from ...mining.alphabet import FACE, symbol_runs
from ...mining.material import Material, Measure
from ...model.study import Study
from ..style import PALETTE

STEPS = 32
_NOTES = ("why", "template", "actions", "query")
_COMPARED = 200  # occurrences of a kind among which its prototype is sought


class Moment(NamedTuple):
    recording: str
    time: float
    part: str


class Kind(NamedTuple):
    """A cluster or a gesture. `rows` are some of its occurrences, the most typical first.

    `curves` are theirs, as (rows, STEPS, measures) in least excursions.
    """

    label: str
    part: str
    note: str
    total: int
    rows: pl.DataFrame
    curves: Floats
    measures: list[Measure]

    def at(self, row: int, share: float | None = None) -> Moment:
        """A share of the way through an occurrence; by default, where it is furthest out."""
        if share is None:
            share = ((self.curves[row] ** 2).sum(1).argmax() + 0.5) / STEPS
        recording, begin, end = self.rows.select("recording", "begin", "end").row(row)
        return Moment(recording, begin + share * (end - begin), self.part)


class Exhibit:
    """`gestures` and `clusters` have `recording`, `part`, `begin`, `end`, `label` and `note`."""

    def __init__(
        self, study: Study, summary: pl.DataFrame, rows: pl.DataFrame, options: dict[str, Any]
    ) -> None:
        self.study, self._symbols = study, options.get("symbols")
        parts = options.get("parts")
        self.material = Material(study, parts if isinstance(parts, str) else None)
        notes = [pl.col(name).cast(str) for name in _NOTES if name in summary]
        listed = summary.select("label", note=pl.coalesce(*notes, pl.lit("")))
        part = pl.col("part").cast(str) if "part" in rows else pl.lit(None, pl.String)
        rows = rows.select("recording", "begin", "end", "label", part=part.fill_null(FACE))
        listed = listed.unique("label", keep="first", maintain_order=True)
        self.gestures = listed.join(rows, on="label", how="right", maintain_order="left_right")

    @cached_property
    def clusters(self) -> pl.DataFrame:
        runs = symbol_runs(self.material, self._symbols).rename({"symbol": "label"})
        order = pl.col("part").rle_id(), pl.col("label").cast(int, strict=False), "label"
        return runs.sort(order, maintain_order=True).with_columns(note=pl.lit(""))

    def clusters_of(self, part: str | None) -> pl.DataFrame:
        if self.clusters.is_empty():
            raise FacialScoreError("The scores have no modes and no intervals to draw.")
        if part is not None and part not in self.clusters["part"]:
            raise unknown_name("part", part, self.clusters["part"].unique())
        return self.clusters.filter(part=part) if part else self.clusters

    def gestures_of(self, part: str | None) -> pl.DataFrame:
        """A miner that knows no parts has the same gestures for each."""
        if part is None or part in self.gestures["part"]:
            return self.gestures.filter(part=part) if part else self.gestures
        self.clusters_of(part)
        whole = (self.gestures["part"] == FACE).all()
        return self.gestures.with_columns(part=pl.lit(part)) if whole else self.gestures.clear()

    def kinds(self, table: pl.DataFrame, most: int) -> list[Kind]:
        """At most so many, shared evenly among the parts."""
        groups = table.partition_by("part", "label")
        parts = pl.DataFrame({"part": [each["part"][0] for each in groups]}, {"part": str})
        ranks = parts.select(pl.int_range(pl.len()).over("part")).to_series().to_numpy()
        groups = [groups[each] for each in np.sort(ranks.argsort(kind="stable")[:most])]
        samples = [each.gather_every(len(each) // _COMPARED + 1) for each in groups]
        curves = self._curves(pl.concat([table.clear(), *samples]))
        kinds, first, measures = [], 0, self.material.measures
        for group, rows in zip(groups, samples, strict=True):
            label, part, note = rows.select("label", "part", "note").row(0)
            own = [n for n, each in enumerate(measures) if each.tier == part]
            own = own or list(range(len(measures)))
            mine = curves[first : (first := first + len(rows))][..., own]
            order = abs(mine - np.median(mine, axis=0)).sum((1, 2)).argsort(kind="stable")
            shown = [measures[n] for n in own]
            kinds.append(Kind(label, part, note or "", len(group), rows[order], mine[order], shown))
        return kinds

    def _curves(self, rows: pl.DataFrame) -> Floats:
        curves = np.zeros((len(rows), STEPS, len(self.material.measures)), np.float32)
        places = dict(rows.with_row_index().group_by("recording").agg("index").rows())
        spans = rows.select("begin", "end").to_numpy()
        moments = spans[:, :1] + np.diff(spans) * (np.arange(STEPS) + 0.5) / STEPS
        for name, times, values in self.material.curves(places):
            for number, curve in enumerate(values):
                curves[places[name], :, number] = np.interp(moments[places[name]], times, curve)
        return curves


def colours(labels: pl.Series) -> dict[str, str]:
    paints = [*PALETTE[:6], *map(to_hex, colormaps["tab20b"](np.arange(0, 100, 7) % 20))]
    return dict(zip(labels.unique(maintain_order=True), cycle(paints), strict=False))
