from collections.abc import Sequence
from typing import Any

import polars as pl

from ...arrays import Ints


def sorting(keys: Sequence[Any], descending: Sequence[bool] | bool = False) -> Ints:
    """The stable order of rows by each key in turn, with missing values last."""
    table = pl.DataFrame({str(number): key for number, key in enumerate(keys)})
    order = pl.arg_sort_by(
        table.columns, descending=descending, nulls_last=True, maintain_order=True
    )
    return table.select(order).to_series().to_numpy()
