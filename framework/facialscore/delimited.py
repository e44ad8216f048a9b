"""Opens delimited text as people save it.

`peek` looks at a file's head once, with the standard library alone, so that every reader can
afford it. Polars loads only when the rows are read.
"""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from attrs import evolve, frozen

from .errors import FacialScoreError, warn
from .unpacking import head, unpacked

__all__ = ["Delimited", "head", "is_missing", "is_number", "key", "peek", "unpacked"]

if TYPE_CHECKING:
    import polars as pl

_HEAD_LINES, _HEAD_BYTES, _BATCH_BYTES = 60, 1 << 18, 1 << 23
_MOST_COLUMNS, _MOST_CELLS = 10_000, 20_000_000  # the cells of a batch, which short rows multiply
_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_MISSING = re.compile(r"(?i)^(|-+|\.|-?nan(\(ind\))?|#?n/?a|<na>|null|none)$")


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Begin Time (s)` is `begintimes`."""
    return re.sub(r"[\W_]", "", name.casefold())


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return _MISSING.match(cell) is not None


@contextmanager
def _utf8(path: Path, at_least: int = -1) -> Iterator[IO[bytes]]:
    """The text as UTF-8 whose lines end in a line feed. Most files are that, and are streamed."""
    with unpacked(path) as file:
        start = file.read(_HEAD_BYTES)
        wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        file.seek(0)
        if wide or (b"\n" not in start and b"\r" in start):
            text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="replace")
            yield io.BytesIO(text.read(at_least).encode())
        else:
            file.read(3 * start.startswith(codecs.BOM_UTF8))
            yield file


@frozen(slots=False)
class Delimited:
    """A table's head. Use `attrs.evolve` for another `header` row, or `None` if it has none."""

    path: Path
    separator: str
    head: list[list[str]]  # the first rows that are not empty, titles included, as stripped cells
    ends: list[int]  # the line on which each of them ends
    header: int | None  # the row of `head` that names the columns
    quote: str | None = '"'

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows below the header, as wide as `names`."""
        rows = self.head[0 if self.header is None else self.header + 1 :]
        return [row + [""] * (len(self.names) - len(row)) for row in rows]

    @cached_property
    def names(self) -> list[str]:
        """A name for every column; empty where it has none."""
        named = [] if self.header is None else self.head[self.header]
        return named + [""] * (max(map(len, self.head[self.header or 0 :])) - len(named))

    @cached_property
    def decimal_comma(self) -> bool:
        """Not if a column has both marks: then one groups thousands, and its cells are refused."""
        commas = {n for row in self.sample for n, c in enumerate(row) if "," in c and is_number(c)}
        if any("." in row[n] for row in self.sample for n in commas):
            return False
        return bool(commas) or self.separator == ";"

    def cells(self) -> "pl.DataFrame":
        """Every row as stripped text or null, in columns "0", "1", ..., with its `line`."""
        import polars as pl

        return pl.concat(self.batches(dict.fromkeys(range(len(self.names)), pl.String)))

    def whole(self) -> "pl.DataFrame":
        """Like `cells`, with the header and any titles as rows too."""
        return evolve(self, header=None).cells()

    def batches(self, types: Mapping[int, Any], counted: bool = False) -> Iterator["pl.DataFrame"]:
        """Like `cells`, a few megabytes at a time: only these columns, as String or a float.

        Where rows are `counted`, a row of empty cells is one too, though a blank line is not.
        """
        import polars as pl

        line = 1 + (0 if self.header is None else self.ends[self.header])
        header = self.separator.join([*map(str, range(len(self.names))), "spare\n"]).encode()
        with _utf8(self.path) as file:
            for _ in range(line - 1):
                file.readline()
            while True:
                text = b"".join((header, file.read(_BATCH_BYTES), file.readline()))
                if self.quote and (mark := self.quote.encode()) in text and text.count(mark) % 2:
                    text += file.read()  # a quoted cell runs over the batch's end
                self._check_size(text, len(types))
                batch = self._parse(text, types, line)
                line += batch.height
                if not text.endswith(b"\n") and set(types.values()) != {pl.String}:
                    batch = self._without_cut_row(batch, text[text.rindex(b"\n") :])
                if all(batch[str(n)].has_nulls() for n in types):
                    filled = pl.any_horizontal(pl.exclude("line").is_not_null())
                    batch = batch.filter(self._written(text, batch.height) if counted else filled)
                yield batch
                if len(text) < _BATCH_BYTES:
                    return

    def _check_size(self, text: bytes, width: int) -> None:
        import numpy as np

        if len(self.names) > _MOST_COLUMNS:
            raise FacialScoreError(
                f"{self.path} has over {_MOST_COLUMNS:,} columns. Keep those that you need."
            )
        octets = np.frombuffer(text, np.uint8)
        pages = octets[: len(text) & -4096].reshape(-1, 4096)
        lines = 16 * np.count_nonzero(pages[:, :256] == ord("\n"))  # a sample, to save time
        if width * lines > max(_MOST_CELLS, 2 * len(text)):
            raise FacialScoreError(
                f"{self.path} has a great many lines that are blank, or far shorter than its "
                "header. Remove them."
            )

    def _written(self, text: bytes, count: int) -> list[bool]:
        lines = text.rstrip(b"\r\n").split(b"\n")[1:]
        written = [len(self.names) == 1 or bool(line.strip()) for line in lines]
        return (written + [False] * count)[:count]

    def too_long(self, line: int) -> FacialScoreError:
        return FacialScoreError(
            f"{self.path}, line {line}, has more cells than the header has names. Name every "
            "column; with decimal commas, separate the cells by semicolons."
        )

    def _without_cut_row(self, batch: "pl.DataFrame", last: bytes) -> "pl.DataFrame":
        if not last.strip() or last.count(self.separator.encode()) + 1 >= len(
            self.head[self.header or 0]
        ):
            return batch
        warn(f"The last row of {self.path} is incomplete, and is left out.")
        return batch.head(-1)

    def _parse(self, text: bytes, types: Mapping[int, Any], line: int) -> "pl.DataFrame":
        import polars as pl

        def parse(typed: Mapping[int, Any]) -> pl.DataFrame:
            schema = {str(n): typed.get(n, pl.String) for n in range(len(self.names))}
            rows = pl.scan_csv(
                text,
                schema=schema | {"spare": pl.String},
                separator=self.separator,
                quote_char=self.quote,
                encoding="utf8-lossy",
                decimal_comma=self.decimal_comma,
            )
            texts = pl.col(pl.String).str.strip_chars().replace("", None)
            return rows.select(*map(str, types), "spare").with_columns(texts).collect()

        try:
            batch = parse(types)
        except pl.exceptions.PolarsError:  # such as NA, True, or a space after a number
            try:
                batch = parse({})
            except pl.exceptions.PolarsError as error:
                raise FacialScoreError(
                    f"{self.path} has a row with more cells than its header, or an unclosed "
                    "quotation mark. Mend that row."
                ) from error
            batch = self._numbers(batch, [n for n in types if types[n] != pl.String], line)
            batch = batch.cast({str(n): kind for n, kind in types.items()})
        if (spare := batch.drop_in_place("spare")).count():
            raise self.too_long(line + spare.is_not_null().arg_true()[0])
        texts = (batch[str(n)] for n, kind in types.items() if kind == pl.String)
        if any(each.str.contains("\ufffd").any() for each in texts):
            raise FacialScoreError(f"{self.path} is not Unicode text. Save it as UTF-8.")
        return batch.with_row_index("line", line)

    def _numbers(self, texts: "pl.DataFrame", columns: list[int], line: int) -> "pl.DataFrame":
        import polars as pl

        spellings = {"true": "1", "false": "0", "\u2212": "-"}
        spellings |= {",": "."} if self.decimal_comma else {}
        cells = pl.col(map(str, columns))
        spelled = cells.str.replace_many(spellings, ascii_case_insensitive=True)
        number = spelled.cast(pl.Float64, strict=False)
        faults = texts.select(number.is_null() & ~cells.str.contains(_MISSING.pattern))
        if found := [(fault.arg_true()[0], fault.name) for fault in faults if fault.any()]:
            row, column = min(found)
            raise FacialScoreError(
                f"{self.path}, line {line + row}: {texts[row, column][:40]!r} in the column "
                f"{self.names[int(column)]!r} is not a number. Mend or empty that cell."
            )
        return texts.with_columns(number)


def peek(path: Path) -> Delimited | None:
    """The head of a table, or None if the file is not text."""
    status = path.stat()
    return _peek(path, status.st_ino, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _peek(path: Path, *_version: int) -> Delimited | None:
    try:
        with _utf8(path, _HEAD_BYTES + 1) as file:
            start = file.read(_HEAD_BYTES + 1)
        if b"\0" in start[:1024]:
            return None
        whole = start.split(b"\n", _HEAD_LINES)[: _HEAD_LINES if len(start) <= _HEAD_BYTES else -1]
        whole = whole[: 20 if sum(map(len, whole[:20])) > 20_000 else None]  # wide rows are slow
        lines = [line.decode(errors="replace").rstrip("\r") + "\n" for line in whole]
        separator = max("\t;,|", key=lambda each: _regularity(lines, each))
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        found = [([cell.strip() for cell in row], rows.line_num) for row in rows]
    except (FacialScoreError, csv.Error):
        return None
    top, ends = [row for row, _ in found if any(row)], [end for row, end in found if any(row)]
    if not top:
        return None
    words = [sum(map(_is_word, row[:40])) for row in top]
    numbered = [cell for cell in top[0] if cell]  # as pandas names columns that have no names
    named = max(words) or numbered == [str(n) for n in range(max(2, len(numbered)))]
    return Delimited(path, separator, top, ends, words.index(max(words)) if named else None)


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not is_number(cell) and not is_missing(cell)


def _regularity(lines: list[str], separator: str) -> int:
    """How many lines the separator cuts into the same number of cells."""
    unquoted = (re.sub(r'"[^"]*"', "", line) if '"' in line else line for line in lines)
    widths = Counter(line.count(separator) for line in unquoted)
    return max((count for width, count in widths.items() if width), default=0)
