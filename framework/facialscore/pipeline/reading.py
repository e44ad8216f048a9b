"""Hands a file, an array or a data frame to the reader that recognises it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve, field, frozen

from ..errors import FacialScoreError, warn
from ..files import StrPath, check_input, path_of, recording_name
from ..model.score import Score
from ..model.study import NO_ROWS, Study
from ..model.tables import SCHEMAS
from ..plugin.kinds import Reader
from ..plugin.options import configure
from ..plugin.registry import all_of, find, stamp
from ..tracking.checks import RATES, find_excess, find_malformation
from ..tracking.track import Track
from .recipe import Names, split_names


@frozen
class ReadingJob:
    """A file, and what the user said about it.

    With `content`, an array or a Polars frame, there is no file: `path` only names it in messages.
    """

    path: Path
    recording: str
    fps: float | None = field(default=None)
    face: int | None = None
    signals: tuple[str, ...] = ()
    layout: Path | None = None
    content: np.ndarray[Any, Any] | pl.DataFrame | None = field(default=None, eq=False)

    @fps.validator
    def _check_fps(self, _: object, fps: float | None) -> None:
        if fps is not None and not RATES[0] <= fps <= RATES[1]:
            raise FacialScoreError(
                f"--fps takes frames per second, from {RATES[0]} to {RATES[1]:,}, not {fps:g}."
            )


def reading_job(
    source: Any,
    recording: str | None = None,
    *,
    fps: float | None = None,
    face: int | None = None,
    signals: Names = (),
    layout: StrPath | None = None,
) -> ReadingJob:
    """The job for a path, a NumPy array, or a Polars or pandas frame or series."""
    if path := path_of(source):
        content = None
        recording = recording or recording_name(path)
    else:
        content = _content(source)
        path = Path("<array>" if isinstance(content, np.ndarray) else "<data frame>")
    own = None if layout is None else Path(layout)
    return ReadingJob(path, recording or "recording", fps, face, split_names(signals), own, content)


def _content(source: Any) -> np.ndarray[Any, Any] | pl.DataFrame:
    if isinstance(source, np.ndarray):
        return source
    if isinstance(source, pl.LazyFrame):
        return source.collect()
    if hasattr(source, "to_frame"):
        source = source.to_frame(source.name or "signal")
    if isinstance(source, pl.DataFrame):
        return source
    if hasattr(source, "iloc"):
        return _from_pandas(source)
    raise FacialScoreError(
        f"A {type(source).__name__} cannot be read. Give a path, a NumPy array or a data frame."
    )


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Needs no PyArrow. The index becomes a column, and levels of names are joined."""
    if "scorer" in frame.columns.names:  # DeepLabCut's
        frame = frame.droplevel("scorer", axis=1)
    levels = [frame.index.get_level_values(n) for n in range(frame.index.nlevels)]
    unnamed = "time" if frame.index.dtype.kind in "mM" else "Unnamed: 0"
    columns = {level.name or unnamed: level for level in levels}
    if frame.columns.has_duplicates:
        raise FacialScoreError("Two columns of the data frame have one name. Rename one of them.")

    def series(name: object, column: Any) -> pl.Series:
        name = "_".join(map(str, name)) if isinstance(name, tuple) else str(name)
        if column.dtype == bool:
            return pl.Series(name, column.to_numpy())
        if column.dtype.kind in "iufb":
            kind = np.float32 if column.dtype == np.float32 else np.float64
            return pl.Series(name, column.to_numpy(kind, na_value=np.nan), nan_to_null=True)
        if column.dtype.kind in "mM":
            return pl.Series(name, column.to_numpy(f"{column.dtype.kind}8[us]"))
        texts = column.astype("string").to_numpy(object, na_value=None)
        return pl.Series(name, texts.tolist(), pl.String)

    return pl.DataFrame([series(*each) for each in (columns | dict(frame.items())).items()])


def choose_reader(job: ReadingJob, name: str | None = None) -> Reader | None:
    """The named reader, or the first that recognises the content. None if no reader does."""
    if job.content is None:
        check_input(job.path)
    if name:
        return find(Reader, name)
    return next((each for each in all_of(Reader) if _recognises(each, job)), None)


def _recognises(reader: Reader, job: ReadingJob) -> bool:
    try:
        return bool(reader.load(reader.recognises)(job))
    except FacialScoreError:  # it knows the format, and reading will say what is wrong
        return True
    except Exception as error:
        if job.content is None:  # else it is a reader of files, and has found none
            warn(f"The reader {reader.name!r} failed on {job.path}, and is passed over: {error!r}")
        return False


def read(job: ReadingJob, reader: Reader, settings: Mapping[str, object]) -> Track | Score | Study:
    """What the reader makes of the job: checked, and stamped with where it came from."""
    options = configure(reader, settings)
    with reader.blamed(f"on {job.path}"):
        content = reader.load()(job, options)
    if not isinstance(content, Track | Score | Study):
        raise FacialScoreError(f"The reader {reader.name!r} returned no track and no score.")
    if isinstance(content, Track):
        if fault := find_malformation(content) or _untimed(content):
            raise FacialScoreError(f"The reader {reader.name!r} returned a faulty track: {fault}.")
        if excess := find_excess(content):
            raise FacialScoreError(f"{job.path} cannot be scored: {excess}. Mend or split it.")
    inputs = [path for path in (job.path if job.content is None else None, job.layout) if path]
    used = stamp(reader, options)

    def stamped(each: Any, **tables: Any) -> Any:
        return evolve(
            each,
            inputs=tuple(dict.fromkeys([*inputs, *each.inputs])),
            provenance=each.provenance | {"reader": used},
            **tables,
        )

    if not isinstance(content, Study):
        return stamped(content)
    headers = [stamped(header, **NO_ROWS) for header in content.headers]
    return Study(headers, {what: content.stack(what) for what in SCHEMAS})


def _untimed(track: Track) -> str | None:
    if len(track.times) < 2:
        return "it has fewer than two frames, and so no timing"
    return "its times must count from the recording's start" if track.times[0] < 0 else None
