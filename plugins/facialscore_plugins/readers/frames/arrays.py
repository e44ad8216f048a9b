"""NumPy arrays, in memory or in .npy files, and .pts files."""

import io
import math
import re
from tokenize import TokenError
from typing import TYPE_CHECKING, Any, NoReturn

from facialscore import FacialScoreError, ReadingJob
from facialscore.delimited import head, unpacked

from . import PointOptions
from .columns import FACE_SIZES, FLAT_SIZES, HOLISTIC_SIZES

if TYPE_CHECKING:
    from facialscore import Track

_PTS = re.compile(rb"version:\s*\d+\s+n_points:\s*(\d+)")


def is_numpy(job: ReadingJob) -> bool:
    if job.content is not None:
        return not hasattr(job.content, "lazy")
    return head(job.path, 200).startswith(b"\x93NUMPY")


def _stored(job: ReadingJob) -> Any:
    """Memory is taken for the bytes that are there, not for the shape that the header claims."""
    import numpy as np
    from numpy.lib import format as npy

    with unpacked(job.path) as file:
        first = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
        shape, by_column, kind = read_header(file)
        if isinstance(getattr(file, "raw", None), io.FileIO):
            values: Any = np.memmap(file, np.uint8, "r", file.tell())
        else:
            values = file.read()
    return np.frombuffer(values, kind, math.prod(shape)).reshape(
        shape, order="F" if by_column else "C"
    )


def _numbers(job: ReadingJob) -> Any:
    import numpy as np

    array: Any = job.content
    if array is None:
        try:
            array = _stored(job)
        except (ValueError, TypeError, OverflowError, EOFError, SyntaxError, TokenError) as error:
            raise FacialScoreError(
                f"{job.path} is cut short, or is no plain array of numbers. Save it again as "
                "floats, with NaN for a frame without a face."
            ) from error
    if np.asarray(array).dtype.kind not in "iufb" or not array.size:
        raise FacialScoreError(f"{job.path} holds no numbers. Give an array of floats.")
    return array.astype(float).filled(np.nan) if hasattr(array, "filled") else np.asarray(array)


def read_numpy(job: ReadingJob, options: PointOptions) -> "Track":
    """(frames, points, 2 or 3), the same flattened, (frames,), or (frames, len(job.signals))."""
    import numpy as np

    from .assembly import Source, assemble
    from .rows import Rows

    array = _numbers(job)
    faces = (*FACE_SIZES, *HOLISTIC_SIZES)
    if array.ndim == 2 and array.shape[0] in faces and array.shape[1] in (2, 3) and not job.signals:
        array = array[None]
    if array.ndim == 3 and array.shape[1] in (2, 3) and array.shape[2] > 3:
        array = array.swapaxes(1, 2)
    rows = Rows(count=len(np.atleast_1d(array)), named=False)
    if array.ndim == 2 and array.shape[1] in FLAT_SIZES and not job.signals:
        array = array.reshape(len(array), FLAT_SIZES[array.shape[1]], -1)
        rows.places = np.arange(array[0].size).reshape(array[0].shape).T.ravel().tolist()
    if array.ndim == 3 and array.shape[2] in (2, 3):
        rows.points = np.empty(array.shape[::-1], np.float32)
        for start in range(0, len(array), 512):  # in blocks that stay in the processor's cache
            rows.points[..., start : start + 512] = array[start : start + 512].T
    elif array.ndim in (1, 2) and array.size == len(array) * (len(set(job.signals)) or 1):
        columns = array.reshape(len(array), -1).T.astype(float)
        rows.signals = dict(zip(dict.fromkeys(job.signals) or ["signal"], columns, strict=True))
    else:
        raise FacialScoreError(
            f"{job.path} has the shape {array.shape}. Give landmarks as (frames, points, 2 or 3), "
            "one signal as (frames,), or several as columns, with a name for each in --signals."
        )
    if rows.points is not None:
        rows.names = [str(n) for n in range(rows.points.shape[1])]
        if job.signals:
            raise FacialScoreError(f"{job.path} holds only points. Leave out --signals.")
    return assemble(job, rows, Source(options=options))


def is_pts(job: ReadingJob) -> bool:
    return job.content is None and _PTS.search(head(job.path, 200)) is not None


def read_pts(job: ReadingJob, _: object) -> NoReturn:
    found = _PTS.search(head(job.path, 200))
    if not found:
        raise FacialScoreError(f"{job.path} is not a .pts file. Leave out --reader.")
    size = int(found[1])
    unknown = f", and its {size} points are no known face" if size not in FACE_SIZES else ""
    layout = " Give --layout a file that assigns the points to parts." if unknown else ""
    raise FacialScoreError(
        f"{job.path} holds one frame, and one frame has no timing{unknown}. Stack a recording's "
        f"frames in one table or .npy array, and give --fps.{layout}"
    )
