"""Matches as a new tier of their scores."""

from pathlib import Path

import polars as pl
from attrs import evolve

from ...errors import FacialScoreError
from ...files import SCORE_SUFFIX
from ...model.storage import is_score_file, write_scores
from ...model.study import Study
from ...model.tables import INTERVALS, conform
from ...model.tiers import Tier


def with_tier(study: Study, name: str, spans: pl.DataFrame, sources: set[str]) -> Study:
    """`spans` has a row for each variable of each match, and the tier one interval a match."""
    if not name.strip() or any(name in header.tiers for header in study.headers):
        raise FacialScoreError(f"The new tier cannot be named {name!r}. Choose an unused name.")
    hulls = spans.group_by("recording", "match").agg(
        pl.min("begin"),
        pl.max("end"),
        pl.col("begin_status").get(pl.col("begin").arg_min()),
        pl.col("end_status").get(pl.col("end").arg_max()),
    )
    rows = hulls.drop("match").unique().sort("begin", "end")
    rows = rows.with_columns(tier=pl.lit(name), label=pl.lit(name))
    parts = rows.partition_by("recording", as_dict=True, include_key=False)
    scores = []
    for score in study:
        own = conform(parts.get((score.recording,), pl.DataFrame()), INTERVALS)
        used = [tier for tier in score.tiers.values() if tier.name in sources]
        begin = min((tier.begin for tier in used), default=0)
        end = max((tier.end for tier in used), default=score.duration)
        fps = min((tier.fps for tier in used if tier.fps), default=None)
        tiers = score.tiers | {name: Tier(name, begin, end, fps=fps, labels=(name,))}
        intervals = pl.concat([score.intervals, own], how="diagonal_relaxed")
        scores.append(evolve(score, tiers=tiers, intervals=intervals))
    return Study(scores)


def save_scores(study: Study, output: Path) -> None:
    """One score to a score file, or each to a file in a folder. No input is replaced."""
    from ...commands.exporting import files_for

    if output.suffix and not output.is_dir() and not (is_score_file(output) and len(study) == 1):
        cure = "a folder" if len(study) > 1 else f"a {SCORE_SUFFIX} file or a folder"
        raise FacialScoreError(f"A tier is saved in its scores, not in {output}. Name {cure}.")
    write_scores(files_for(study, output, SCORE_SUFFIX))
