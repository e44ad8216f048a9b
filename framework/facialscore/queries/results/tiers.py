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
from ..data.amounts import SECOND
from ..data.selection import Selection


def with_tier(study: Study, name: str, spans: pl.DataFrame, sources: list[Selection]) -> Study:
    """`spans` has a row for each variable of each match, and the tier one interval a match.

    The tier is unknown wherever one of its sources is, since a match may be hidden there.
    """
    if not name.strip() or any(name in header.tiers for header in study.headers):
        raise FacialScoreError(f"The new tier cannot be named {name!r}. Choose an unused name.")
    hulls = spans.group_by("recording", "match").agg(
        pl.min("begin"),
        pl.max("end"),
        pl.col("begin_status").get(pl.col("begin").arg_min()),
        pl.col("end_status").get(pl.col("end").arg_max()),
    )
    rows = hulls.drop("match").unique().with_columns(tier=pl.lit(name), label=pl.lit(name))
    unknown = _unknown(study, sources).with_columns(tier=pl.lit(name), phase=pl.lit("unknown"))
    rows = pl.concat([rows, unknown], how="diagonal").sort("begin", "end")
    parts = rows.partition_by("recording", as_dict=True, include_key=False)
    names, scores = {each.tier for each in sources}, []
    for score in study:
        own = conform(parts.get((score.recording,), pl.DataFrame()), INTERVALS)
        used = [tier for tier in score.tiers.values() if tier.name in names]
        begin = min([*(tier.begin for tier in used), *own["begin"].head(1)], default=0)
        end = max([*(tier.end for tier in used), *own["end"].top_k(1)], default=score.duration)
        fps = min((tier.fps for tier in used if tier.fps), default=None)
        tiers = score.tiers | {name: Tier(name, begin, end, fps=fps, labels=(name,))}
        intervals = pl.concat([score.intervals, own], how="diagonal_relaxed")
        scores.append(evolve(score, tiers=tiers, intervals=intervals))
    return Study(scores)


def _unknown(study: Study, sources: list[Selection]) -> pl.DataFrame:
    """The sources' unknown stretches, joined where they touch."""
    spans = pl.concat(pl.DataFrame(each.stretches._asdict()) for each in sources)
    reached = pl.col("end").cum_max().shift().over("recording")
    stretch = (pl.col("begin") > reached).fill_null(True).cum_sum().alias("stretch")
    joined = spans.sort("recording", "begin").group_by("recording", stretch)
    joined_spans = joined.agg(pl.min("begin") / SECOND, pl.max("end") / SECOND).drop("stretch")
    names = pl.Series(study.recordings, dtype=pl.String)
    return joined_spans.with_columns(recording=names.gather(joined_spans["recording"]))


def save_scores(study: Study, output: Path) -> None:
    """One score to a score file, or each to a file in a folder. No input is replaced."""
    from ...commands.exporting import files_for

    if output.suffix and not output.is_dir() and not (is_score_file(output) and len(study) == 1):
        cure = "a folder" if len(study) > 1 else f"a {SCORE_SUFFIX} file or a folder"
        raise FacialScoreError(f"A tier is saved in its scores, not in {output}. Name {cure}.")
    write_scores(files_for(study, output, SCORE_SUFFIX))
