"""Makes one face's track out of a source's rows."""

from typing import Any

import numpy as np
from attrs import Factory, frozen

from facialscore import Bools, FacialScoreError, Floats, Ints, Layout, ReadingJob, Track, warn

from . import PointOptions, geometry
from .columns import FACE_SIZES, HOLISTIC_SIZES, is_numbered
from .faces import Sightings, choose_face
from .rows import Rows
from .timing import timeline

_LARGEST = 1e15  # some trackers write a huge number where they have none


@frozen(kw_only=True)
class Source:
    """What is known of a format."""

    first_frame: int | None = None  # the number of a video's first frame
    camera: bool = False  # its rate is a camera's
    exact: bool = False  # its points are as their names say: pixels, or millimetres from the lens
    options: PointOptions = Factory(PointOptions)


def assemble(job: ReadingJob, rows: Rows, source: Source) -> Track:
    layout = _layout(job, rows)
    typical = None if source.exact or layout is None else _typical(layout, rows.names)
    times, slots = timeline(job, rows, source.first_frame, source.camera)
    provenance: dict[str, Any] = {"fps": job.fps} if job.fps else {}

    found = slots >= 0 if rows.success is None else (slots >= 0) & rows.success
    centres = sizes = None
    if rows.points is not None and layout is not None:
        if rows.places and typical:
            _untangle(job, rows, typical)
        centres, sizes = _boxes(rows.points, from_lens=source.exact)
        found &= (sizes > 0) & (sizes < _LARGEST)  # a lost face is often written as zeros
    else:
        found &= np.any([np.isfinite(each) for each in rows.signals.values()], axis=0)
    if not found.any():
        raise FacialScoreError(f"No row of {job.path} holds a face or a value. Track it again.")

    ids, centres, sizes = (
        each if each is None else each[found] for each in (rows.faces, centres, sizes)
    )
    face, own = choose_face(job, Sightings(slots[found], ids, centres, sizes, rows.faces_are_fixed))
    if len(own) < found.sum():
        provenance["face"] = face
    own = np.flatnonzero(found)[own]
    taken = np.full(len(times), -1)
    taken[slots[own]] = own
    valid = taken >= 0

    points = None
    if rows.points is not None and layout is not None:
        points = _by_frame(rows.points, taken, valid)
        if typical:
            points, aspect = geometry.in_one_unit(points, typical, source.options.aspect)
            provenance |= {"aspect": round(aspect, 3)} if aspect != 1 else {}
    signals = {
        name: np.where(valid & np.isfinite(each[taken]), each[taken], np.nan)
        for name, each in rows.signals.items()
    }
    return Track(
        times=times,
        valid=valid,
        points=None if points is None else points.T,
        layout=layout,
        signals=signals,
        provenance=provenance,
    )


def _layout(job: ReadingJob, rows: Rows) -> Layout | None:
    if rows.points is None:
        if job.layout:
            raise FacialScoreError(
                f"{job.path} has no points for --layout to assign. Leave it out."
            )
        return None
    if job.layout:
        return Layout.read(job.layout, rows.names)
    if not is_numbered(rows.names):
        raise FacialScoreError(
            f"The {len(rows.names)} points of {job.path} are no known face. Give --layout a file "
            f"that assigns them to parts: {', '.join(rows.names[:30])}."
        )
    if len(rows.names) in HOLISTIC_SIZES:
        rows.points, rows.places = geometry.face_of_holistic(rows.points), None
    return Layout.for_size(rows.points.shape[1])


def _typical(layout: Layout, names: list[str]) -> Layout:
    """The layout to take a typical face from: a user's may only regroup a known one's points."""
    known = layout.size in FACE_SIZES and is_numbered(names)
    return Layout.for_size(layout.size) if known and not layout.shape else layout


def _untangle(job: ReadingJob, rows: Rows, layout: Layout) -> None:
    assert rows.points is not None and rows.places
    if (points := geometry.untangled(rows.points, layout, rows.places)) is not None:
        rows.points = points
        if rows.named:
            warn(
                f"The header of {job.path} misnames its points. They are read as they form a face."
            )


def _boxes(points: Floats, from_lens: bool) -> tuple[Floats, Floats]:
    """Each row's centre, as (rows, 2), and its size in the image."""
    with np.errstate(all="ignore"):
        low, high = np.fmin.reduce(points, axis=1), np.fmax.reduce(points, axis=1)
        centres, sizes = (low + high) / 2, (high - low)[:2].max(axis=0)
        far = from_lens and len(points) == 3 and centres[2] > sizes
        distance = np.where(far, centres[-1], 1)
        return (centres[:2] / distance).T, sizes / distance


def _by_frame(points: Floats, taken: Ints, valid: Bools) -> Floats:
    """Copies only if rows and frames differ."""
    if points.shape[2] != len(taken) or (taken != np.arange(len(taken)))[valid].any():
        points = points.take(taken, axis=2)
    points[..., np.flatnonzero(~valid)] = np.nan
    return points
