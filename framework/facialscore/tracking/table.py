"""A track as a plain wide table, for other programs."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from ..spreadsheet import write_csv
from .spool import blocks
from .track import Track


def write_table(track: Track, path: Path) -> None:
    """CSV or Parquet, by the extension. Only one block of rows is in memory at a time."""
    if path.suffix.lower() == ".csv":
        with path.open("wb") as file:
            for table in _tables(track):
                if file.tell():
                    table.write_csv(file, include_header=False)
                else:
                    write_csv(table, file)
        return
    with TemporaryDirectory() as folder:
        pieces: list[Path] = []
        for table in _tables(track):
            pieces.append(Path(folder, f"{len(pieces)}.arrow"))
            table.write_ipc(pieces[-1])
        pl.scan_ipc(pieces, glob=False).sink_parquet(path, statistics=False, row_group_size=4096)


def _tables(track: Track) -> Iterator[pl.DataFrame]:
    shape = track.times.shape if track.points is None else track.points.shape
    for block in blocks(shape):
        valid = track.valid[block]
        columns = {
            "frame": np.arange(block.start, block.stop),
            "timestamp": track.times[block].round(6),
            "success": valid.astype(np.int8),
        }
        if track.points is not None:
            points = np.where(valid[:, None, None], track.points[block], np.nan).T
            for axis, places in zip("xyz", points, strict=False):
                columns |= {f"{axis}_{point}": values for point, values in enumerate(places)}
        for name, values in track.signals.items():
            columns[f"signal_{name}" if name in columns else name] = values[block]
        yield pl.DataFrame(columns, nan_to_null=True)
