"""An array that grows on disk, so that a long recording takes no memory."""

import math
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..arrays import Floats
from ..errors import FacialScoreError
from .track import Frames

_BLOCK_BYTES = 8 << 20


class Spool:
    """`Frames` in a temporary file. It is read, not mapped: mapped pages count as memory."""

    def __init__(self, row: tuple[int, ...], dtype: DTypeLike = np.float32) -> None:
        self.shape = (0, *row)
        self._dtype = np.dtype(dtype)
        self._row_bytes = math.prod(row) * self._dtype.itemsize
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_BLOCK_BYTES)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)

    def extend(self, rows: ArrayLike) -> None:
        rows = np.asarray(rows, self._dtype)
        if rows.shape[1:] != self.shape[1:]:
            raise ValueError(f"expected the shape {self.shape[1:]}, found {rows.shape[1:]}")
        with self._lock:
            try:
                self._file.seek(len(self) * self._row_bytes)
                self._file.write(rows.tobytes())
                self._file.flush()
            except OSError as error:
                raise FacialScoreError(
                    f"The temporary folder {tempfile.gettempdir()} cannot hold the landmarks: "
                    f"{error.strerror}. Free some space, or set TMPDIR to another folder."
                ) from error
            self.shape = (len(self) + len(rows), *self.shape[1:])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, frames: slice, /) -> Floats:
        if not isinstance(frames, slice):
            raise TypeError("Frames on disk are read by slices: [a:b], or [:] for all.")
        wanted = range(len(self))[frames]
        rows = np.empty((len(wanted), *self.shape[1:]), self._dtype)
        runs = [rows] if wanted.step == 1 else rows[:, None]
        with self._lock:
            for first, run in zip(wanted, runs, strict=False):
                self._file.seek(first * self._row_bytes)
                self._file.readinto(run.data)
        return rows


def _discard(file: "tempfile.SpooledTemporaryFile[bytes]") -> None:
    with suppress(OSError):  # a full disk was reported when it was met
        file.close()


def blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Slices that cover an array of this shape, each of a few megabytes."""
    step = max(1, _BLOCK_BYTES // (4 * max(1, math.prod(shape[1:]))))
    return (slice(first, min(first + step, shape[0])) for first in range(0, shape[0], step))


def rows_of(frames: Frames) -> Iterator[Floats]:
    return (row for block in blocks(frames.shape) for row in frames[block])
