"""One face for delimited text, Parquet files and data frames."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from attrs import frozen

from facialscore import FacialScoreError, ReadingJob
from facialscore.delimited import Delimited, is_missing, is_number, peek

if TYPE_CHECKING:
    import polars as pl


class Table(Protocol):
    @property
    def names(self) -> list[str]: ...

    @property
    def sample(self) -> list[list[str]]:
        """The first rows, as text."""

    def batches(self, types: Mapping[int, Any], counted: bool) -> Iterator["pl.DataFrame"]:
        """These columns, named by their numbers, some rows at a time. See `Delimited`."""


@frozen(slots=False, eq=False)
class _Typed:
    """A table whose columns have types already."""

    path: Path
    open: Callable[[], "pl.LazyFrame"]
    names: list[str]

    @cached_property
    def rows(self) -> "pl.LazyFrame":
        return self.open()

    def _selected(self, types: Mapping[int, Any]) -> "pl.LazyFrame":
        import polars as pl

        dtypes = self.rows.collect_schema().dtypes()

        def column(n: int) -> pl.Expr:
            cells = pl.nth(n)
            if dtypes[n].is_nested() or dtypes[n] in (pl.Object, pl.Binary):
                return pl.when(cells.is_not_null()).then(pl.lit("[]"))
            if dtypes[n] == pl.String:  # Polars leaves numbers after a space as text
                return cells.str.strip_chars().replace("", None)
            if dtypes[n] == pl.Duration:
                return cells.dt.to_string("iso")
            return cells.dt.replace_time_zone(None) if dtypes[n] == pl.Datetime else cells

        return self.rows.select(column(n).cast(kind).alias(str(n)) for n, kind in types.items())

    @cached_property
    def sample(self) -> list[list[str]]:
        import polars as pl

        with self._reading() as collected:
            head = _Typed(self.path, collected(self.rows.head(20)).lazy, self.names)
            texts = head._selected(dict.fromkeys(range(len(self.names)), pl.String)).collect()
        return [[cell or "" for cell in row] for row in texts.rows()]

    def batches(self, types: Mapping[int, Any], counted: bool) -> Iterator["pl.DataFrame"]:
        import polars as pl

        size = 1 + 8_000_000 // len(types)
        with self._reading() as collected:
            for start in range(0, 1 + collected(self.rows.select(pl.len())).item(), size):
                yield collected(self._selected(types).slice(start, size))

    @contextmanager
    def _reading(self) -> Iterator[Callable[["pl.LazyFrame"], "pl.DataFrame"]]:
        from ..parquet import PARQUET_DAMAGE, collected

        try:
            yield collected
        except PARQUET_DAMAGE as error:
            cause = str(error).partition("\n")[0]
            raise FacialScoreError(
                f"{self.path} cannot be read as numbers: {cause}. Mend that, or copy it again."
            ) from error


@lru_cache(maxsize=1)
def _parquet(path: Path, *_version: int) -> Table | None:
    from ..parquet import column_names, open_parquet

    names = column_names(path)
    return _Typed(path, lambda: open_parquet(path), names) if names else None


def find_table(job: ReadingJob) -> Table | None:
    content: Any = job.content
    if content is not None:
        if not hasattr(content, "lazy"):
            return None
        return _Typed(job.path, content.lazy, [name.strip() for name in content.columns])
    with job.path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return peek(job.path)
    status = job.path.stat()
    return _parquet(job.path, status.st_ino, status.st_mtime_ns, status.st_size)


def open_table(job: ReadingJob) -> Table:
    table = find_table(job)
    if table is None:
        raise FacialScoreError(
            f"{job.path} is not a table. Give CSV or Parquet, or leave out --reader."
        )
    if isinstance(table, Delimited) and table.header is not None:
        width = len(table.head[table.header])
        for row, line in zip(table.sample, table.ends[table.header + 1 :], strict=True):
            if any(row[width:]):  # the names may then belong to other columns
                raise table.too_long(line)
    return table


def holds_numbers(table: Table, column: int) -> bool:
    """Judged by the first rows, where a column may still be empty."""
    cells = [row[column] for row in table.sample[:20] if not is_missing(row[column])]
    return not cells or any(map(is_number, cells))
