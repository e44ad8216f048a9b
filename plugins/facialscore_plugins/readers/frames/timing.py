"""Gives each row its frame, and each frame its time. A row's number alone is never a time."""

from typing import NamedTuple

import numpy as np

from facialscore import FacialScoreError, Floats, Ints, ReadingJob, warn

from .clocks import DAY, Stamps
from .rows import Rows

_CAMERA_RATES, _SENSOR_RATES = (1, 500), (0.1, 100_000)
_TOLERATED = 0.1  # the share of frames whose time may repeat, fall back or be missing


class Timeline(NamedTuple):
    times: Floats
    slots: Ints  # for each row, its frame's place in `times`, or -1


class _NoTimeError(Exception):
    """Why the source's own time will not do."""


def timeline(job: ReadingJob, rows: Rows, first_frame: int | None, camera: bool) -> Timeline:
    order = _order(rows)
    if np.isnan(order).all():
        raise FacialScoreError(f"{job.path} has no frame with a number or a time. Export it again.")
    keys, first, slots = np.unique(order, return_index=True, return_inverse=True)
    keys, first = keys[~np.isnan(keys)], first[~np.isnan(keys)]
    if len(keys) < 2:
        raise FacialScoreError(
            f"{job.path} holds one frame, and one frame has no timing. Give a whole recording."
        )
    _check_one_recording(job, rows, slots, len(keys))

    stamps = rows.stamps and rows.stamps._replace(values=rows.stamps.values[first])
    if job.fps and rows.frames is not None:
        start = first_frame if first_frame is not None else int(keys[0] == 1)
        times = _from_start(job, (keys - min(start, max(keys[0], 0))) / job.fps)
    else:
        try:
            times = _own_times(job, stamps, camera)
        except _NoTimeError as reason:
            if not job.fps:
                raise FacialScoreError(
                    f"{job.path} {reason}. Give its frame rate with --fps."
                ) from None
            times = _counted(job, stamps, len(keys)) / job.fps

    kept = np.append(~np.isnan(times), False)  # the last is for rows without a frame
    if lost := int((~kept[slots]).sum()):
        warn(f"{job.path}: {lost} rows are left out: their time is missing, repeats or falls back.")
    return Timeline(times[kept[:-1]], np.where(kept, kept.cumsum() - 1, -1)[slots])


def _order(rows: Rows) -> Floats:
    """What to sort the rows by. Rows with the same value are of one frame."""
    if rows.frames is not None and not np.isnan(rows.frames).all():
        return rows.frames
    rows.frames = None
    faces = np.zeros(1) if rows.faces is None else rows.faces
    if rows.stamps is not None:
        values = rows.stamps.values
        steps = np.diff(values)
        if np.ptp(faces) and (steps == 0).any() | (steps < 0).any():
            return values
        if (steps < 0).any():  # sorted as text or backwards, unless sorting mingles two recordings
            usual, ordered = np.nanmedian(abs(steps)), np.diff(np.sort(values))
            if np.nanmin(ordered) > 0 and np.nanmedian(ordered) > 0.8 * usual:
                return values
    return np.arange(rows.count, dtype=float)


def _check_one_recording(job: ReadingJob, rows: Rows, slots: Ints, frames: int) -> None:
    """A frame may recur for another face, or in the next row, but not further on."""
    if frames == rows.count:
        return
    faces = np.zeros(rows.count) if rows.faces is None else rows.faces
    order = np.lexsort((slots, faces))
    again = (
        (np.diff(slots[order]) == 0) & (np.diff(faces[order]) == 0) & (slots[order[1:]] < frames)
    )
    apart = again & (np.diff(order) > 1)
    unowned = rows.points is None and again.sum() > _TOLERATED * frames
    if apart.sum() > 1 or unowned:
        raise FacialScoreError(
            f"The frames of {job.path} repeat, as if it held several recordings or faces. "
            "Save each recording as its own file, or number the faces in a column `face_id`."
        )


def _rising(values: Floats) -> Floats:
    """The values, with NaN for each that does not exceed all before it."""
    finite = np.where(np.isfinite(values), values, -np.inf)
    highest = np.append(-np.inf, np.maximum.accumulate(finite)[:-1])
    return np.where(finite > highest, values, np.nan)


def _own_times(job: ReadingJob, stamps: Stamps | None, camera: bool) -> Floats:
    if stamps is None:
        raise _NoTimeError("has no time")
    values = _rising(stamps.values)
    usable = values[~np.isnan(values)]
    if len(usable) < max(2, (1 - _TOLERATED) * len(values) - 1):
        raise _NoTimeError(f"has no usable time: {stamps.name!r} does not rise from frame to frame")
    steps = np.diff(usable)
    step = float(steps[steps < 1.5 * np.median(steps)].mean())
    unit = stamps.unit or _unit(stamps.name, step)
    rate, (least, most) = 1 / (step * unit), _CAMERA_RATES if camera else _SENSOR_RATES
    if not least <= rate <= most:
        raise _NoTimeError(f"would have {rate:,.6g} frames a second, which is not plausible")
    if job.fps and abs(rate / job.fps - 1) > 0.05:
        warn(
            f"{job.path} has its own times, {rate:.4g} a second, and no frames: --fps is not used."
        )
    return _from_start(job, (values - usable[0] * stamps.of_day) * unit)


def _unit(name: str, step: float) -> float:
    """The one unit in which this step is a usual one."""
    if step <= 0.26:
        return 1.0
    for unit in (1e-3, 1e-6, 1e-9):
        if 1 / 260 <= step * unit <= 0.26:
            return unit
    raise _NoTimeError(
        f"does not say whether {name!r}, which rises by {step:.4g}, is in seconds, milliseconds "
        "or frames (a column `time_s` or `time_ms` would)"
    )


def _counted(job: ReadingJob, stamps: Stamps | None, count: int) -> Floats:
    """Frame numbers for rows that have none. Times that are wrong in scale still show the gaps."""
    steps = np.ones(count - 1) if stamps is None else np.diff(stamps.values)
    if (steps < 0).any():
        raise FacialScoreError(
            f"The time in {job.path} runs backwards. Sort its rows, or if it holds several "
            "recordings, save each as its own file."
        )
    if not (steps > 0).all():
        return np.arange(count, dtype=float)
    return np.append(0, np.maximum(1, np.round(steps / np.median(steps))).cumsum())


def _from_start(job: ReadingJob, times: Floats) -> Floats:
    """A late start is kept, since the face may enter late, unless it is a computer's clock."""
    start = np.nanmin(times)
    if start < 0:
        warn(f"{job.path} starts at {start:g} s. Its score counts from there, as 0 s.")
    return times if 0 <= start < DAY else np.round(times - start, 6)
