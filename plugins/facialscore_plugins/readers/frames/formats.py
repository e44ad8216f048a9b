"""How to recognise each format of table, and what its columns mean.

Recognition runs on every file of a folder, so this module imports nothing heavy.
"""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from attrs import evolve

from facialscore import FacialScoreError, ReadingJob, warn
from facialscore.delimited import Delimited, is_missing, is_number, key

from . import PointOptions
from .columns import (
    ACCOMPANYING,
    FRAME,
    LIKELIHOOD,
    POINT,
    TIME,
    Columns,
    Points,
    choose_signals,
    default_signals,
    find,
    find_points,
    flat_points,
    matching,
    numeric,
    usual_columns,
)
from .table import Table, find_table, open_table

if TYPE_CHECKING:
    from facialscore import Track

_BEGIN, _END = "(begin|start|onset).*", "(end|stop|offset|duration).*"


def _of_table(recognises: Callable[[ReadingJob, Table], bool]) -> Callable[[ReadingJob], bool]:
    @wraps(recognises)
    def of_job(job: ReadingJob) -> bool:
        table = find_table(job)
        return table is not None and recognises(job, table)

    return of_job


def _has(table: Table, *patterns: str) -> bool:
    return all(matching(table.names, pattern) for pattern in patterns)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")


def _read(
    job: ReadingJob, table: Table, columns: Columns, names: list[str] | None = None, **facts: Any
) -> "Track":
    """Read the points if they can be assigned to parts, and signals. `facts` are of `Source`."""
    from .assembly import Source, assemble
    from .rows import load

    names = names or table.names
    found = columns.points
    if found and not (job.layout or found[0].known or columns.point is not None):
        columns = evolve(columns, points=())
    signals = choose_signals(job, table, names, by_default=not columns.points)
    if found and not columns.points and not job.signals:
        unknown = (
            f"The {len(found[0].names)} points of {job.path} are no known face. Give --layout a "
            f"file that assigns them to parts: {_listed(found[0].names)}."
        )
        if not signals:
            raise FacialScoreError(unknown)
        warn(f"Only the signals are scored. {unknown}")
    if not columns.points and not signals:
        offered = _listed([names[n] for n in numeric(table, names)])
        raise FacialScoreError(
            f"{job.path} has no landmarks, action units or blendshapes. "
            + (f"Name its columns to score with --signals: {offered}." if offered else _NO_NUMBERS)
        )
    if not (job.signals or found or find_points(names)):
        extra = {*signals.values(), *matching(names, ACCOMPANYING)}
        if others := [names[n] for n in numeric(table, names) if n not in extra]:
            warn(f"{job.path} also has {_listed(others)}, which only --signals would score.")
    source = Source(**facts)
    return assemble(job, load(job, table, names, columns, signals, source.options), source)


_NO_NUMBERS = "It needs a header row that names its columns, and numbers below it."


def _with_points(names: list[str], points: Points | None) -> Columns:
    return evolve(usual_columns(names), points=(points,) if points else ())


@_of_table
def is_openface(_: ReadingJob, table: Table) -> bool:
    if (points := find_points(table.names)) and points.known and len(points.names) > 68:
        return False
    own = r"posetx|gaze0x|pscale|au\d\d[rc]"
    return _has(table, own) or _has(table, "timestamp", "confidence", "success", "x67")


def read_openface(job: ReadingJob, _: object) -> "Track":
    """`x_` is pixels and `X_` millimetres. The pixels are measured; the rest is a model's fit."""
    table = open_table(job)
    names = table.names
    blocks = {axis: matching(names, axis + r"\d+") for axis in "xyz"}
    if len(blocks["x"]) > len(blocks["z"]):  # with letter case lost, the pixels come first
        upper = not blocks["z"] or names[blocks["z"][0]].isupper()
        pixels = [sorted(blocks[a], key=lambda n: names[n].isupper() == upper)[:68] for a in "xy"]
        kept = {*pixels[0], *pixels[1]}
    else:
        kept = {*blocks["x"], *blocks["y"], *blocks["z"]}
    points = find_points([name if n in kept else "" for n, name in enumerate(names)])
    columns = _with_points(names, points)
    return _read(job, table, columns, first_frame=1, camera=True, exact=True)


@_of_table
def is_pyfeat(_: ReadingJob, table: Table) -> bool:
    return _has(table, "facerectx", "facerectwidth")


def read_pyfeat(job: ReadingJob, _: object) -> "Track":
    """Its `approx_time` is whole seconds, and so is left alone."""
    table = open_table(job)
    columns = _with_points(table.names, find_points(table.names))
    return _read(job, table, columns, first_frame=0, camera=True)


def _levels(table: Table) -> tuple[int, dict[str, int]]:
    """The column that names DeepLabCut's header rows and then counts frames, and those rows."""
    head = table.head[:10] if isinstance(table, Delimited) else []
    column = next((row.index("coords") for row in head if "coords" in row), 0)
    return column, {key(row[column]): n for n, row in enumerate(head) if row[column:]}


@_of_table
def is_deeplabcut(_: ReadingJob, table: Table) -> bool:
    return {"bodyparts", "coords"} <= _levels(table)[1].keys()


def read_deeplabcut(job: ReadingJob, options: PointOptions) -> "Track":
    table = open_table(job)
    index, levels = _levels(table)
    if not isinstance(table, Delimited) or not is_deeplabcut(job):
        raise FacialScoreError(f"{job.path} lacks DeepLabCut's rows `bodyparts` and `coords`.")
    parts, axes = table.head[levels["bodyparts"]], table.head[levels["coords"]]
    names = [f"{part}_{axis}" for part, axis in zip(parts, axes, strict=False)]
    names[index] = "frame"
    owners = table.head[levels["individuals"]] if "individuals" in levels else ["one"] * len(names)
    faces = [
        find_points([name * (owner == each) for name, owner in zip(names, owners, strict=False)])
        for each in dict.fromkeys(owners)
        if each != "single"  # the points that belong to no individual
    ]
    columns = evolve(usual_columns(names), points=tuple(filter(None, faces)))
    if (
        len({(len(each.names), len(each.axes), len(each.likelihoods)) for each in columns.points})
        > 1
    ):
        raise FacialScoreError(f"The individuals of {job.path} differ in their columns. Mend them.")
    table = evolve(table, header=levels["coords"])
    return _read(job, table, columns, names, first_frame=0, camera=True, options=options)


def _long(names: list[str]) -> Columns | None:
    """A table with a row for each point of each frame."""
    axes = [n for axis in "xyz" if (n := find(names, f"(landmark|lm|pos)?{axis}")) is not None]
    point = find(names, *POINT)
    if len(axes) < 2 or point is None:
        return None
    points = Points([""], [[n] for n in axes], matching(names, *LIKELIHOOD)[:1])
    return evolve(_with_points(names, points), point=point, kind=find(names, "(landmark)?type"))


@_of_table
def is_landmarks(job: ReadingJob, table: Table) -> bool:
    if points := find_points(table.names):
        return points.known or bool(job.layout) or not (job.signals or default_signals(table.names))
    return bool(flat_points(table.names) or (_long(table.names) and not job.signals))


def read_landmarks(job: ReadingJob, options: PointOptions) -> "Track":
    table = open_table(job)
    points = find_points(table.names) or flat_points(table.names)
    columns = (None if points else _long(table.names)) or _with_points(table.names, points)
    return _read(job, table, columns, camera=True, options=options)


@_of_table
def is_signals(job: ReadingJob, table: Table) -> bool:
    """Numbers under a header, unless they are intervals."""
    names = table.names
    if _has(table, _BEGIN, _END):
        return False
    if default_signals(names) or any(key(name) in map(key, job.signals) for name in names):
        return True
    if find(names, *FRAME, *TIME) is not None:
        return bool(numeric(table, names))
    cells = [cell for row in table.sample[:20] for cell in row if not is_missing(cell)]
    return bool(cells) and all(map(is_number, cells))


def read_signals(job: ReadingJob, _: object) -> "Track":
    table = open_table(job)
    first = 1 if is_openface(job) else None
    camera = bool(default_signals(table.names))
    return _read(job, table, usual_columns(table.names), first_frame=first, camera=camera)
