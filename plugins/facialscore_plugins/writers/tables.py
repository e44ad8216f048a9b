"""CSV and Parquet: one of the scores' tables, with a column for each item of their metadata."""

import polars as pl

from facialscore import FacialScoreError, Score, Study, WritingJob, write_csv, writing

from ..annotation.events import carrying


def to_csv(job: WritingJob, options: object) -> None:
    with writing(job.path, job.study.inputs) as scratch:
        write_csv(_table(job), scratch)


def to_parquet(job: WritingJob, options: object) -> None:
    with writing(job.path, job.study.inputs) as scratch:
        _table(job).write_parquet(scratch)


def _table(job: WritingJob) -> pl.DataFrame:
    if job.what == "curves":
        return _with_metadata(_curves(job.study), job.study)
    table = getattr(job.study, "mode_runs" if job.what == "modes" else job.what)
    table = _with_metadata(table, job.study)
    events = job.study.events
    return carrying(table, events) if job.what == "intervals" and len(events) else table


def _curves(study: Study) -> pl.DataFrame:
    """A row for each frame and a column for each curve, empty where the part is unknown."""
    tables = [_frames(score) for score in study if score.curves]
    if not tables:
        raise FacialScoreError(
            "These scores have no curves. Only `facialscore score` makes them; export its files."
        )
    return pl.concat(tables, how="diagonal")


def _frames(score: Score) -> pl.DataFrame:
    clocks: dict[object, list[pl.Series]] = {}
    for name, curve in score.curves.items():
        if curve.clock not in clocks:
            clocks[curve.clock] = [pl.Series("time", curve.times)]
        column = f"{name} curve" if name in ("recording", "time") else name
        clocks[curve.clock].append(pl.Series(column, curve.values, nan_to_null=True))
    table, *others = (pl.DataFrame(columns) for columns in clocks.values())
    for other in others:
        table = table.join(other, on="time", how="full", coalesce=True).sort("time")
    return table.select(pl.lit(score.recording).alias("recording"), pl.all())


def _with_metadata(table: pl.DataFrame, study: Study) -> pl.DataFrame:
    rows = [
        {key: each for key, each in score.metadata.items() if isinstance(each, str | int | float)}
        | {"recording": score.recording}
        for score in study.headers
    ]
    if all(len(row) == 1 for row in rows):
        return table
    metadata = pl.DataFrame(rows, infer_schema_length=None, strict=False)
    new = metadata.select(name for name in metadata.columns if name not in table.columns[1:])
    return table.join(new, on="recording", how="left", maintain_order="left")
