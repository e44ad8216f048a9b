"""Opens Parquet files, for tables of frames and of intervals alike."""

from pathlib import Path

import polars as pl

from facialscore import FacialScoreError

from ..silence import silence

PARQUET_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
_FREE_CELLS, _CELLS_A_BYTE = 10_000_000, 20  # a column of one value takes next to no bytes


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)


@silence()
def collected(rows: pl.LazyFrame) -> pl.DataFrame:
    """Some damage makes Polars print a Rust panic before it raises one of `PARQUET_DAMAGE`."""
    return rows.collect(engine="in-memory")


@silence()
def column_names(path: Path) -> list[str]:
    """There are none if the file is damaged."""
    try:
        return [name.strip() for name in _scan(path).collect_schema()]
    except PARQUET_DAMAGE:
        return []


def open_parquet(path: Path) -> pl.LazyFrame:
    rows = _scan(path)
    cells = collected(rows.select(pl.len())).item() * len(rows.collect_schema())
    if cells > _FREE_CELLS + _CELLS_A_BYTE * path.stat().st_size:
        raise FacialScoreError(
            f"{path} claims {cells:,} cells, too many for its size. "
            "If that is right, save it as CSV."
        )
    return rows
