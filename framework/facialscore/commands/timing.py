"""`facialscore.timing`: how the parts of a face are timed against each other."""

import re
import textwrap
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from attrs import evolve, frozen

from ..errors import FacialScoreError
from ..files import StrPath
from ..labelling import LabelSource, read_labels, subjects_of
from ..model.provenance import files_behind
from ..model.study import Study
from ..queries.results import formats
from ..structures import SMILE, Structure, combine, wording
from ..structures.clusters import cluster
from ..structures.contrasts import Contrasts, contrast
from .loading import Scores, as_study

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@frozen(eq=False, repr=False)
class Timing:
    """Timing structures, with what separates their conditions, or else with their clusters."""

    structure: Structure
    _contrasts: Contrasts | None
    _inputs: list[Path]

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each event and difference."""
        return self.structure.tidy()

    def distribution(self, *differences: str) -> pl.DataFrame:
        """A row for each event, and a column for each difference named, or else for all.

        One name gives a first-order distribution, two a second-order one, and so on.
        """
        named = [self.structure.named(each) for each in differences]
        return self.structure.wide(named or self.structure.differences)

    @property
    def ranking(self) -> pl.DataFrame:
        """Every difference between each two conditions, the strongest finding first."""
        return self._compared().ranking

    @property
    def pairs(self) -> pl.DataFrame:
        """The first row of `ranking` for each pair of parts."""
        return self.ranking.unique(["first", "second"], keep="first", maintain_order=True)

    @property
    def subjects(self) -> pl.DataFrame:
        """Each subject's own shift between each two conditions."""
        return self._compared().subjects

    @property
    def summary(self) -> pl.DataFrame:
        """`ranking`; or without labels each difference's mean and spread, in each cluster."""
        if self._contrasts:
            return self.ranking
        lag, keys = pl.col("lag"), ("cluster", "first", "second", "difference")
        groups = self.table.group_by(keys, maintain_order=True)
        summary = groups.agg(n=lag.count(), mean=lag.mean(), sd=lag.std(), median=lag.median())
        return summary.sort("cluster", nulls_last=True, maintain_order=True)

    def save(self, path: StrPath) -> None:
        """Write `table`: .csv, .json, .parquet or .txt."""
        formats.save(self.table, Path(path), self._inputs)

    def figure(self, *axes: str) -> "Figure":
        """Two differences against each other, for each subject. By default, the paper's two."""
        from ..structures.figure import draw, paper_axes

        if len(axes) not in (0, 2):
            raise FacialScoreError("A figure has two axes. Name two differences, or none.")
        named = [self.structure.named(each) for each in axes]
        return draw(self.structure, named or paper_axes(self.structure))

    def plot(self, path: StrPath, *axes: str) -> None:
        """Write `figure`: .png, .svg or .pdf."""
        from ..views.style import save_figure

        save_figure(self.figure(*axes), path, self._inputs)

    def _compared(self) -> Contrasts:
        if not self._contrasts:
            raise FacialScoreError("Without labels there are no conditions to compare. Give some.")
        return self._contrasts

    def __repr__(self) -> str:
        structure, found = self.structure, self._contrasts
        findings = wording.contrasts(structure, found) if found else wording.clusters(structure)
        text = "\n".join([*wording.overview(structure), "", *findings])
        return "\n".join(map(_wrapped, text.split("\n")))


def timing(
    scores: Scores,
    labels: LabelSource | None = None,
    *,
    parts: Sequence[str] | None = None,
    within: float = 1.0,
) -> Timing:
    """Combine each interval of the first part with the nearest of each other, and study the lags.

    `parts` are selectors, as in a query; by default the smile's onset, with the nose and eyes.
    `labels` is a CSV file or a data frame. `within` limits equation 3's distance, in seconds.
    """
    study = as_study(scores)
    labelled = None if labels is None else read_labels(labels, study)
    study = labelled.study if labelled else study
    chosen = [parts] if isinstance(parts, str) else parts or _smile_parts(study)
    structure = combine(study, chosen, within)
    anchors = structure.anchors.with_row_index("row")
    if labelled:
        structure = structure.only(labelled.attach(anchors))
        _check_lags(structure, within)
        shown = evolve(structure, anchors=structure.anchors.drop("span"))
        return Timing(shown, contrast(structure), [*labelled.inputs, *files_behind(study)])
    _check_lags(structure, within)
    anchors = anchors.with_columns(
        subject=pl.col("recording").replace_strict(subjects_of(study), return_dtype=pl.String),
        cluster=pl.Series(cluster(structure)).replace(0, None),
    )
    return Timing(structure.only(anchors), None, files_behind(study))


def _smile_parts(study: Study) -> list[str]:
    tiers = {name for header in study.headers for name in header.tiers}
    parts = [each for each in SMILE if each.partition(".")[0] in tiers]
    phased = any(each.tracked for own in study.headers for each in own.tiers.values()) or (
        "onset" in study.intervals["phase"]
    )
    if len(parts) < 2 or parts[0] != SMILE[0] or not phased:
        raise FacialScoreError(
            "These scores lack the onsets of the mouth, and of the nose or eyes. Name two parts or "
            f"more with --part. Their tiers are: {', '.join(sorted(tiers)[:40])}."
        )
    return parts


def _check_lags(structure: Structure, within: float) -> None:
    anchor = next(iter(structure.parts.values()))
    if structure.anchors.is_empty():
        raise FacialScoreError(
            f"There is no {anchor} to study in these recordings. Name other parts with --part."
        )
    if np.isnan(structure.lags(structure.differences)).all():
        raise FacialScoreError(
            f"No {anchor} has another part's movement within {within:g} s, with measured ends. "
            "Name other parts with --part, or raise --within."
        )


def _wrapped(line: str) -> str:
    """No control character reaches the terminal, and no line ends inside `p = 0.01` or `5 ms`."""
    indent = " " * (len(line) - len(line.lstrip()))
    line = re.sub(r" (?=[=<]|ms\b)|(?<=[=<]) ", "\xa0", re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line))
    return textwrap.fill(line, 100, subsequent_indent=indent).replace("\xa0", " ")
