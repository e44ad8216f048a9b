"""Rows of intervals become a score, or a study if they name several recordings."""

from typing import Any

import polars as pl
from attrs import evolve

from facialscore import SCHEMAS, FacialScoreError, ReadingJob, Score, Study, warn

from .cells import check_spans, check_tier_count

_DEFINED = {"recording", *SCHEMAS["intervals"]}
_MOST_RECORDINGS = 100_000
_TOTALS = ("total", "totals", "grand total", "sum")


def assemble(
    rows: pl.DataFrame, job: ReadingJob, events: pl.DataFrame | None = None
) -> Score | Study:
    return unwrapped(study_of(rows, job, events))


def unwrapped(study: Study) -> Score | Study:
    return study.scores[0] if len(study) == 1 else study


def study_of(rows: pl.DataFrame, job: ReadingJob, events: pl.DataFrame | None = None) -> Study:
    """The rows have `line`, `tier`, `begin` and `end`, and may have any other columns."""
    rows = _without_totals(rows, job)
    check_spans(rows, job.path)
    check_tier_count(rows["tier"].n_unique(), job.path)
    _check_recording_count(rows, job)
    if events is not None and len(events):
        twice = events.filter(pl.struct(pl.col("^(recording|event)$")).is_duplicated())
        if len(twice):
            raise FacialScoreError(
                f"{job.path} gives two events the number {twice['event'][0]}. Renumber one."
            )
    rows = rows.drop("line").with_columns(pl.col("begin", "end").round(6))
    metadata = _metadata(rows, job.recording)
    if metadata and all("subject" in each for each in metadata.values()):
        rows = rows.drop("subject")
    phased = "phase" in rows and rows["phase"].null_count() < len(rows)
    study = Study.from_tables(
        rows, events, recording=job.recording, metadata=metadata, inputs=[job.path]
    )
    facts = _tier_facts(study.intervals, phased) if phased or "subject" in rows else {}
    for header in study.headers:
        subject = header.metadata.get("subject")
        for name, tier in header.tiers.items():
            own: dict[str, Any] = {"subject": subject} | facts.get((header.recording, name), {})
            header.tiers[name] = evolve(tier, **own)
    return study


def _without_totals(rows: pl.DataFrame, job: ReadingJob) -> pl.DataFrame:
    """A spreadsheet's last row may be the sums of the others."""
    if len(rows) < 3 or str(rows["tier"][-1]).casefold() not in _TOTALS:
        return rows
    end, length = pl.col("end"), pl.col("end") - pl.col("begin")
    sums = ((2 * each.last()).is_close(each.sum(), rel_tol=1e-3) for each in (end, length))
    if not rows.select(pl.any_horizontal(sums) & pl.col("tier").is_unique().last()).item():
        return rows
    warn(f"The last row of {job.path} holds totals, and is left out.")
    return rows.head(-1)


def _check_recording_count(rows: pl.DataFrame, job: ReadingJob) -> None:
    if "recording" in rows and (count := rows["recording"].n_unique()) > _MOST_RECORDINGS:
        raise FacialScoreError(
            f"{job.path} names {count:,} recordings, past the limit of {_MOST_RECORDINGS:,}. "
            "Check its column `recording`, or split it."
        )


def _metadata(rows: pl.DataFrame, default: str) -> dict[str, dict[str, Any]]:
    """A column with one value in each recording, such as `subject`, describes the recordings."""
    own = [name for name in rows.columns if name not in _DEFINED]
    if not own or rows.is_empty():
        return {}
    recording = pl.col("recording") if "recording" in rows else pl.lit(default).alias("recording")
    groups = rows.with_columns(recording).group_by("recording")
    counts = groups.agg(pl.nth(rows.get_column_index(name)).n_unique() for name in own)
    constant = [name for name in own if counts[name].max() == 1]
    return {
        row["recording"]: {name: row[name] for name in constant if row[name] is not None}
        for row in groups.first().iter_rows(named=True)
    }


def _tier_facts(rows: pl.DataFrame, phased: bool) -> dict[tuple[str, str], dict[str, Any]]:
    """A tier of phases that follow one another is tracked. A tier may have one subject."""
    begin, end = pl.col("begin"), pl.col("end")
    subject = pl.col("subject") if "subject" in rows else pl.lit(None)
    tiers = (
        rows.with_columns(subject=subject.cast(pl.String))
        .group_by("recording", "tier")
        .agg(
            begin.first(),
            end.last(),
            tracked=(begin == end.shift()).all() & pl.col("phase").is_not_null().all() & phased,
            subject=pl.when(pl.col("subject").n_unique() == 1).then(pl.first("subject")),
        )
    )
    return {
        (recording, tier): ({"begin": first, "end": last, "tracked": True} if tracked else {})
        | ({"subject": who} if who else {})
        for recording, tier, first, last, tracked, who in tiers.iter_rows()
    }
