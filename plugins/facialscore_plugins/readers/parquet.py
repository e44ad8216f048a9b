"""Opens Parquet files, for tables of frames and of intervals alike."""

from pathlib import Path

import polars as pl

from facialscore import FacialScoreError

PARQUET_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
_FREE_CELLS, _CELLS_A_BYTE = 10_000_000, 20  # a column of one value takes next to no bytes


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)


def column_names(path: Path) -> list[str]:
    """There are none if the file is damaged."""
    try:
        return [name.strip() for name in _scan(path).collect_schema()]
    except PARQUET_DAMAGE:
        return []


def open_parquet(path: Path) -> pl.LazyFrame:
    rows = _scan(path)
    cells = rows.select(pl.len()).collect().item() * len(rows.collect_schema())
    if cells > _FREE_CELLS + _CELLS_A_BYTE * path.stat().st_size:
        raise FacialScoreError(
            f"{path} claims {cells:,} cells, too many for its size. "
            "If that is right, save it as CSV."
        )
    return rows
