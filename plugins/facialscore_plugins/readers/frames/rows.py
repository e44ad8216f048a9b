"""Loads a table's columns as arrays."""

import difflib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from attrs import Factory, define

from facialscore import Bools, FacialScoreError, Floats, Ints, ReadingJob
from facialscore.delimited import key

from . import PointOptions
from .clocks import Stamps, read_stamps
from .columns import INDEX, Columns, find
from .table import Table, holds_numbers


@define(kw_only=True)
class Rows:
    """A source's values in its own order. Every array's last axis is the row: one face, once."""

    count: int
    points: Floats | None = None  # (2 or 3, points, rows)
    names: list[str] = Factory(list)  # of the points
    places: list[int] | None = None  # the column that each axis of each point came from
    named: bool = True  # whether the source claims to know that
    signals: dict[str, Floats] = Factory(dict)
    frames: Floats | None = None
    stamps: Stamps | None = None
    faces: Floats | None = None
    faces_are_fixed: bool = False  # or else a face's number may change when it is lost
    success: Bools | None = None


def _fetch(
    table: Table, bulk: list[int], others: list[int], counted: bool
) -> tuple[Floats, pl.DataFrame]:
    """`bulk` as one (columns, rows) array, and the other columns as numbers or text."""
    types = dict.fromkeys(bulk, pl.Float32) | {
        n: pl.Float64 if holds_numbers(table, n) else pl.String for n in others
    }

    def block_of(batch: pl.DataFrame) -> Floats:
        block = np.empty((len(bulk), batch.height), np.float32)
        for row, n in zip(block, bulk, strict=True):
            row[:] = batch[str(n)].to_numpy()
        return block

    copied, rest = [], []
    with ThreadPoolExecutor(1) as background:  # while the next batch is read
        for batch in table.batches(types, counted):
            copied.append(background.submit(block_of, batch))
            rest.append(batch[[str(n) for n in others]].rechunk())
    blocks = [copied.pop(0).result() for _ in range(len(copied))]
    values = np.empty((len(bulk), sum(block.shape[1] for block in blocks)), np.float32)
    end = values.shape[1]
    while blocks:  # each is let go once it is copied, so that nothing is held twice
        block = blocks.pop()
        values[:, end - block.shape[1] : end] = block
        end -= block.shape[1]
    return values, pl.concat(rest)


def _flags(column: pl.Series) -> Bools:
    if column.dtype == pl.String:
        yes = column.str.to_lowercase().is_in(["true", "yes", "1", "wahr", "vrai", "verdadero"])
        return yes.fill_null(False).to_numpy()
    return column.to_numpy() > 0


def _whole_numbers(job: ReadingJob, name: str, column: pl.Series) -> Floats:
    """Also out of text, such as `frame_12.jpg`."""
    if column.dtype == pl.String:
        numbers = column.str.extract(r"([0-9]+)\D*$").cast(pl.Float64)
        wrong = column.filter(numbers.is_null() & column.is_not_null())
    else:
        numbers, wrong = column, column.filter(column.fill_nan(None) % 1 != 0)
    wrong = pl.concat([wrong, column.filter(numbers.fill_nan(None).abs() > 2**53)])
    if len(wrong):
        raise FacialScoreError(
            f"{job.path}: {wrong[0]!r:.40} in the column {name!r} is not a whole number. "
            "Mend it, or rename the column if it holds something else."
        )
    return numbers.to_numpy()


def _numbered(column: pl.Series) -> Floats:
    """Numbers as they are; names in order of appearance."""
    if column.dtype == pl.String:
        column = column.cast(pl.Enum(column.drop_nulls().unique(maintain_order=True))).to_physical()
    return column.cast(pl.Int64, strict=False).fill_null(0).cast(pl.Float64).to_numpy()


def load(
    job: ReadingJob,
    table: Table,
    names: list[str],
    columns: Columns,
    signals: dict[str, int],
    options: PointOptions,
) -> Rows:
    faces = columns.points
    bulk = [n for face in faces for axis in (*face.axes, face.likelihoods) for n in axis]
    wide = columns.point is None and 0 not in bulk
    index = find(names[:1], INDEX) if columns.frame is None and wide else None
    masks = {name: _mask(names, name) for name in signals}
    keys = [columns.frame, columns.time, columns.face, columns.success, columns.point, columns.kind]
    others = [*keys, index, *signals.values(), *masks.values()]
    counted = columns.frame is None and columns.time is None and index is None
    values, rest = _fetch(table, bulk, [n for n in dict.fromkeys(others) if n is not None], counted)
    rows = Rows(count=values.shape[1] if bulk else rest.height)
    if not rows.count:
        raise FacialScoreError(f"{job.path} has a header but no rows. Export it again.")

    if faces:
        size, axes = len(faces[0].names), len(faces[0].axes)
        each = values.reshape(len(faces), -1, size, rows.count)
        values = each[0] if len(faces) == 1 else np.concatenate(each, axis=-1)
        rows.points, rows.names = values[:axes], faces[0].names
        if faces[0].likelihoods:
            rows.points[:, values[axes] < options.likelihood] = np.nan
        if columns.point is not None:
            rest = _widen(job, rows, rest, columns)
        elif len(faces) == 1:
            rows.places, rows.named = bulk[: axes * size], faces[0].named
        else:
            rows.faces = np.arange(len(faces), dtype=float).repeat(rows.count)
            rows.faces_are_fixed, rows.count = True, rows.count * len(faces)
            rest = pl.concat([rest] * len(faces))

    if columns.frame is not None:
        rows.frames = _whole_numbers(job, names[columns.frame], rest[str(columns.frame)])
    if columns.time is not None:
        rows.stamps = read_stamps(job, names[columns.time], rest[str(columns.time)])
    elif index is not None and rest[str(index)].dtype.is_numeric():
        kept = rest[str(index)].to_numpy()  # pandas' index shows which rows were filtered out
        rows.frames = kept if (np.diff(kept) > 0).all() and not (kept % 1).any() else None
    if columns.face is not None:
        rows.faces = _numbered(rest[str(columns.face)])
    if columns.success is not None:
        rows.success = _flags(rest[str(columns.success)])
    for name, n in signals.items():
        signal = _signal(job, name, rest[str(n)])
        mask = masks[name]
        rows.signals[name] = (
            signal if mask is None else np.where(_flags(rest[str(mask)]), signal, np.nan)
        )
    return rows


def _mask(names: list[str], signal: str) -> int | None:
    """The column that says when a signal holds: `EAR_valid` for `EAR` or `EAR_left`."""
    stems = {key(signal), key(signal.rpartition("_")[0])} - {""}
    return find(names, f"({'|'.join(stems)})valid") if stems else None


def _signal(job: ReadingJob, name: str, column: pl.Series) -> Floats:
    if column.dtype != pl.String:
        return column.to_numpy()
    if column.str.to_lowercase().is_in(["true", "false"]).all():
        return np.where(column.is_null().to_numpy(), np.nan, _flags(column))
    raise FacialScoreError(f"The column {name!r} of {job.path} holds text. A signal needs numbers.")


def _widen(job: ReadingJob, rows: Rows, rest: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Gather a long table's points into `rows`. Returns the other columns, once for each face."""
    assert rows.points is not None
    when = columns.time if columns.frame is None else columns.frame
    if when is None:
        raise FacialScoreError(f"{job.path} has a row for each point. Add a column `frame`.")
    same = [str(n) for n in (when, columns.face) if n is not None]
    first = rest.with_row_index().select(pl.first("index").over(same)).to_series().to_numpy()
    starts = first == np.arange(len(first))
    point = rest[str(columns.point)]
    kept = point.is_not_null()
    if columns.kind is not None:
        on_face = rest[str(columns.kind)].cast(pl.String).str.contains("(?i)face").fill_null(False)
        kept = kept & on_face if on_face.any() else kept
    point, chosen = point.filter(kept), kept.to_numpy()
    if point.dtype == pl.String and point.str.contains(r"[0-9]$").all():
        digits = point.str.extract(r"([0-9]+)$").cast(pl.Float64)
        point = digits if digits.n_unique() == point.n_unique() >= 68 else point
    labels = (
        point.unique(maintain_order=True) if point.dtype == pl.String else point.unique().sort()
    )
    number = point.replace_strict(labels, range(len(labels)), return_dtype=pl.Int64).to_numpy()
    rows.count = int(starts.sum())
    cell = number * rows.count + (starts.cumsum() - 1)[first[chosen]]
    if not len(cell) or len(labels) * rows.count > 20 * len(first) or np.bincount(cell).max() > 1:
        raise FacialScoreError(
            f"{job.path} does not hold each point once in each frame. "
            "If it has several faces, tell them apart in a column `face_id`."
        )
    if point.dtype == pl.String:
        _check_spelling(job, labels.to_list(), cell, rows.count)
    points = np.full((len(rows.points), len(labels) * rows.count), np.nan, np.float32)
    points[:, cell] = rows.points[:, 0, chosen]
    rows.points = points.reshape(len(points), len(labels), rows.count)
    if point.dtype != pl.String:
        from_one = labels[0] == 1 and labels[-1] == len(labels) >= 68
        labels = labels.cast(pl.Int64) - int(from_one)
    rows.names = list(map(str, labels))
    return rest.filter(starts)


def _check_spelling(job: ReadingJob, names: list[str], cells: Ints, count: int) -> None:
    """A rare point that only ever stands in for a usual one of nearly its name is a slip."""
    seen = np.zeros((len(names), count), bool)
    seen.flat[cells] = True
    shares = seen.mean(axis=1)
    for rare in np.flatnonzero(shares <= max(0.05, 1 / count))[:100]:
        absent = np.flatnonzero((shares > 0.5) & ~seen[:, seen[rare]].any(axis=1))
        usual = {names[n].casefold(): names[n] for n in absent}
        for near in difflib.get_close_matches(names[rare].casefold(), usual, 1):
            raise FacialScoreError(
                f"{job.path} has the point {names[rare]!r} only where it lacks {usual[near]!r}. "
                "Spell them alike if they are one, or else remove the rare one's rows."
            )
