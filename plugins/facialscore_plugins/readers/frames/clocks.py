"""Reads a time column: numbers, clock times, dates, durations or timecodes."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from facialscore import FacialScoreError, Floats, ReadingJob
from facialscore.delimited import key

_UNITS = {
    "ms|msecs?|millis|milliseconds?": 1e-3,
    "us|μs|microseconds?": 1e-6,
    "ns|nanoseconds?": 1e-9,
    "s|secs?|seconds?": 1.0,
}
_BASES = (24, 25, 30, 48, 50, 60, 100, 120, 240)
_DECIMAL = r"[0-9]+(?:\.[0-9]+)?"
_TIMECODE = rf"^([0-9]+):([0-9]+):([0-9]+)[:;]({_DECIMAL})$"
_CLOCK = rf"^(?:([0-9]+) days? )?(?:([0-9]+):)?([0-9]+):({_DECIMAL})$"
_DURATION = rf"^P(?:([0-9]+)D)?T?(?:([0-9]+)H)?(?:([0-9]+)M)?(?:({_DECIMAL})S)?$"
DAY = 86400


class Stamps(NamedTuple):
    name: str
    values: Floats
    unit: float | None  # in seconds, where it is known
    of_day: bool = False  # a wall clock's, which does not start with the recording


def _fields(texts: pl.Series, pattern: str) -> Floats | None:
    """The pattern's four numbers, as (4, rows), if every cell has its form."""
    if not texts.str.contains(pattern).all():
        return None
    fields = texts.str.extract_groups(pattern).struct.unnest().cast(pl.Float64).fill_null(0)
    return np.where(texts.is_null().to_numpy(), np.nan, fields.to_numpy().T)


def _past_midnight(seconds: Floats) -> Floats:
    return seconds + DAY * np.cumsum(np.diff(seconds, prepend=np.nan) < 60 - DAY)


def read_stamps(job: ReadingJob, name: str, column: pl.Series) -> Stamps:
    if column.dtype != pl.String:
        stem = re.sub(r"^.*?(time(stamp)?|elapsed|p?ts$|^t)(in)?", "", key(name))
        unit = next((_UNITS[each] for each in _UNITS if re.fullmatch(each, stem)), None)
        return Stamps(name, column.to_numpy(), unit)
    texts = column.str.replace(",", ".", literal=True)
    if (fields := _fields(texts, _TIMECODE)) is not None:
        # The last field counts frames, to a base that need not be the rate of the rows.
        seconds = _past_midnight(np.array([3600, 60, 1]) @ fields[:3])
        base = next((each for each in _BASES if np.nanmax(fields[3]) < each), np.nan)
        base = base if np.nanmax(seconds) > np.nanmin(seconds) else job.fps or np.nan
        return Stamps(name, seconds + fields[3] / base, 1.0, of_day=True)
    for pattern in (_CLOCK, _DURATION):
        if (fields := _fields(texts, pattern)) is not None:
            seconds = _past_midnight(np.array([DAY, 3600, 60, 1]) @ fields)
            return Stamps(name, seconds, 1.0, of_day=bool(np.nanmin(seconds) >= 3600))
    try:
        micros = texts.str.to_datetime(time_unit="us", time_zone="UTC").dt.epoch("us")
    except pl.exceptions.PolarsError:
        known = texts.str.contains(f"{_TIMECODE}|{_CLOCK}")
        if job.fps and not known.any():
            return Stamps(name, np.full(len(column), np.nan), None)
        strange = next(iter(column.filter(~known)), column[0])
        raise FacialScoreError(
            f"{job.path}: {strange!r:.40} in the column {name!r} is not a time. "
            + (
                "Mend that cell."
                if known.any()
                else "Write seconds or HH:MM:SS.sss, or give --fps."
            )
        ) from None
    return Stamps(name, (micros - micros.min()).to_numpy() / 1e6, 1.0, of_day=True)
