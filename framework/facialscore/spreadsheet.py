"""CSV whose text stays text in a spreadsheet."""

from pathlib import Path
from typing import IO

import polars as pl

_FORMULA = r"'*[=+\-@\t\r]"


def _guard(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^({_FORMULA})", "'${1}")


def unguard(text: pl.Expr) -> pl.Expr:
    """Take off the apostrophe that `write_csv` put on."""
    return text.str.replace(f"^'({_FORMULA})", "${1}")


def write_csv(table: pl.DataFrame, file: Path | IO[str] | IO[bytes]) -> None:
    """Write a table, with an apostrophe before any text that a spreadsheet would run."""
    names = pl.DataFrame({"name": table.columns}).select(_guard(pl.col("name")))["name"]
    texts = pl.selectors.by_dtype(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    guarded = table.with_columns(_guard(texts))
    guarded.rename(dict(zip(table.columns, names, strict=True))).write_csv(file)
