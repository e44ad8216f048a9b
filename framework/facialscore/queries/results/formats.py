"""A result's table as text."""

import io
from pathlib import Path

import polars as pl

from ...errors import FacialScoreError, unknown_name
from ...files import writing
from ...spreadsheet import write_csv

_SUFFIXES = {".csv": "csv", ".json": "json", ".txt": "table", ".parquet": "parquet"}


def encoded(table: pl.DataFrame, format: str) -> bytes:
    if format in ("json", "table"):
        return f"{table.write_json() if format == 'json' else aligned(table)}\n".encode()
    if format not in _SUFFIXES.values():
        raise unknown_name("format", format, _SUFFIXES.values())
    file = io.BytesIO()
    if format == "csv":
        write_csv(table, file)
    else:
        table.write_parquet(file)
    return file.getvalue()


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _SUFFIXES:
        raise FacialScoreError(f"{path} names no format. End it in {', '.join(_SUFFIXES)}.")
    return _SUFFIXES[path.suffix.lower()]


def save(table: pl.DataFrame, path: Path, inputs: list[Path], format: str | None = None) -> None:
    format = format or format_of(path)
    with writing(path, inputs) as scratch:
        scratch.write_bytes(encoded(table, format))


def aligned(table: pl.DataFrame) -> str:
    """Plain columns, numbers to the right. Control characters cannot reach the terminal."""
    columns = []
    for number, column in enumerate(table):
        cells = pl.concat([pl.Series([column.name]), _cells(column)])
        cells = cells.str.replace_all(r"\p{Cc}", " ")
        width = cells.str.len_chars().top_k(1).item()
        pad = cells.str.pad_start if column.dtype.is_numeric() else cells.str.pad_end
        columns.append(pad(width).alias(str(number)))
    lines = pl.DataFrame(columns).select(pl.concat_str(pl.all(), separator="  ")).to_series()
    return lines.str.strip_chars_end().str.join("\n").item()


def _cells(column: pl.Series) -> pl.Series:
    """Three decimals, or more where a column's numbers are all small."""
    if column.dtype.is_float():
        largest = column.abs().fill_nan(None).top_k(1).sum()
        if largest < 1e20:
            column = column.cast(pl.Decimal(38, 6 if 0 < largest < 0.01 else 3), strict=False)
    return column.cast(pl.String).fill_null("")
