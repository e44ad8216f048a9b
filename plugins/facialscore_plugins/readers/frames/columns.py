"""What a table's columns mean, told from their names."""

import fnmatch
import re
from collections import defaultdict
from functools import lru_cache

from attrs import Factory, frozen

from facialscore import FacialScoreError, ReadingJob, unknown_name
from facialscore.delimited import key

from .table import Table, holds_numbers

# Patterns for `key(name)`. Of several, the earlier wins.
_COUNT = "(id|idx|index|number|num|no|nr|count)?"
_UNIT = "(in)?(s|secs?|seconds?|ms|msecs?|millis|milliseconds?|us|μs|microseconds?|ns|nanoseconds?)"
_TIME = "(frame|video|elapsed|relative)?(time|timestamp|timecode|t|ts|pts|elapsed)"
FRAME = (f"frames?{_COUNT}", f"sample{_COUNT}")
TIME = (_TIME + _UNIT, "(milli)?seconds|m?secs?|ms", _TIME, "datetime")
FACE = (f"face{_COUNT}", "(person|track)(id|idx|index)")
SUCCESS = ("success", "(is|has|face)?(valid|detected|found|tracked)|hasface")
POINT = (f"(landmark|lm|point|keypoint|bodypart)s?({_COUNT}|name)", "id|idx|index")
INDEX = "|unnamed0"  # pandas' own
LIKELIHOOD = ("likelihood",)

ACTION_UNIT = r"au\d\d?r?"
BLENDSHAPE = (
    "(bs|blendshapes?)?(brow(down|innerup|outerup)|cheek(puff|squint)|nosesneer|tongueout"
    "|eye(blink|look(down|in|out|up)|squint|wide)|jaw(forward|left|right|open)"
    "|mouth(close|dimple|frown|funnel|left|right|lowerdown|press|pucker|(roll|shrug)(low|upp)er"
    "|smile|stretch|upperup))(left|right|l|r)?"
)
# What trackers write beside action units and blendshapes.
ACCOMPANYING = (
    r"confidence|au\d+c|(gaze|eyelmk|pose[tr]|facerect).*|p(scale|[rt][xyz]|\d+)|facescore|.*valid"
    r"|blendshapecount|(head|(left|right)eye)?(yaw|pitch|roll)|neutral"
)
_IDENTITY = re.compile(r"identity\d*")  # Py-Feat's: they would tell who the person is
_COORDINATE = re.compile(
    r"(?:(.*?)(?:[\W_]+|(?<=\d)|(?<=[a-z])(?=[XYZ])))??((?i:[xyz]|likelihood))"
    r"(?:(?:[\W_]+|(?=\d))(.*))?"
)
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")
_LONGEST_NAME = 200  # of a point: these patterns take time with the square of it

FACE_SIZES = (58, 68, 468, 478)
HOLISTIC_SIZES = {501: 468, 543: 468, 511: 478, 553: 478}  # with body and hands: the face's share
FLAT_SIZES = {size * axes: size for size in FACE_SIZES for axes in (2, 3)}


def is_numbered(points: list[str]) -> bool:
    return points == [str(n) for n in range(len(points))]


@frozen
class Points:
    """The names of some points, and their columns: a list for each axis."""

    names: list[str]
    axes: list[list[int]]
    likelihoods: list[int] = Factory(list)
    named: bool = True  # or else the columns' order is a guess

    @property
    def known(self) -> bool:
        return is_numbered(self.names) and len(self.names) in (*FACE_SIZES, *HOLISTIC_SIZES)


@frozen(kw_only=True)
class Columns:
    """Which columns to read as what."""

    frame: int | None
    time: int | None
    face: int | None
    success: int | None
    points: tuple[Points, ...] = ()  # several where faces stand side by side
    point: int | None = None  # in a long table: which point a row holds
    kind: int | None = None  # in a long table: whether that is on the face, a hand or the body


@lru_cache(maxsize=4)
def _keys(names: tuple[str, ...]) -> list[str]:
    return [key(name) for name in names]


def matching(names: list[str], pattern: str) -> list[int]:
    matches = re.compile(pattern).fullmatch
    return [n for n, each in enumerate(_keys(tuple(names))) if matches(each)]


def find(names: list[str], *patterns: str) -> int | None:
    return next((n for pattern in patterns for n in matching(names, pattern)), None)


def usual_columns(names: list[str]) -> Columns:
    return Columns(
        frame=find(names, *FRAME),
        time=find(names, *TIME),
        face=find(names, *FACE),
        success=find(names, *SUCCESS),
    )


@lru_cache(maxsize=4)
def _coordinates(names: tuple[str, ...]) -> dict[str, dict[str, int]]:
    """For each point, the column of each axis: `lm_3_x` is the x of `lm_3`."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for n, name in enumerate(names):
        if len(name) < _LONGEST_NAME and (match := _COORDINATE.fullmatch(name)):
            before, axis, after = match.groups()
            point = "_".join(filter(None, (before, after)))
            found[point].setdefault(axis.lower(), n)
    return {point: axes for point, axes in found.items() if point and {"x", "y"} <= axes.keys()}


def _points(found: dict[str, dict[str, int]]) -> Points:
    def columns(axis: str) -> list[int]:
        complete = all(axis in each for each in found.values())
        return [each[axis] for each in found.values()] if complete else []

    return Points(list(found), list(filter(None, map(columns, "xyz"))), columns("likelihood"))


def find_points(names: list[str]) -> Points | None:
    """The largest numbered set that is a known face; or else every point, by its name."""
    found = _coordinates(tuple(names))
    sets: dict[str, dict[int, dict[str, int]]] = defaultdict(dict)
    for point, axes in found.items():
        if match := _NUMBERED.fullmatch(point):
            sets[match[1] + match[3]][int(match[2])] = axes
    for each in sorted(sets.values(), key=len, reverse=True):
        first = min(each) if min(each) <= 1 else 0
        points = _points({str(n - first): each[n] for n in sorted(each)})
        if points.known:
            return points
    return _points(found) if len(found) >= 3 else None


def flat_points(names: list[str]) -> Points | None:
    """A face's worth of columns that are only counted (`0`, `1`, ...), or have no names at all."""
    runs: dict[str, list[int]] = defaultdict(list)
    for n, name in enumerate(names):
        runs[re.sub(r"(?<!\d)\d+$", "#", name)].append(n)
    for stem, run in runs.items():
        if len(run) in FLAT_SIZES and (stem[-1:] in ("", "#")):
            size = FLAT_SIZES[len(run)]
            axes = len(run) // size
            return Points(
                list(map(str, range(size))), [run[n::axes] for n in range(axes)], named=False
            )
    return None


def numeric(table: Table, names: list[str]) -> list[int]:
    """The columns that could be signals."""
    usual = usual_columns(names)
    taken = (usual.frame, usual.time, usual.face, usual.success, find(names, INDEX))
    return [
        n
        for n, each in enumerate(_keys(tuple(names)))
        if each and n not in taken and not _IDENTITY.fullmatch(each) and holds_numbers(table, n)
    ]


def default_signals(names: list[str]) -> list[int]:
    return matching(names, ACTION_UNIT) or matching(names, BLENDSHAPE)


def _tier(name: str) -> str:
    """Action units are spelled alike in every file, so that one query serves them all."""
    unit = re.fullmatch(r"au(\d+)([rc]?)", key(name))
    return f"AU{unit[1]}_{unit[2]}".rstrip("_") if unit else name


def choose_signals(
    job: ReadingJob, table: Table, names: list[str], *, by_default: bool
) -> dict[str, int]:
    """The column of each signal that the job names; if it names none, perhaps the usual ones."""
    chosen = [(names[n], n) for n in default_signals(names) if by_default and not job.signals]
    for wanted in job.signals:
        if _IDENTITY.fullmatch(key(wanted)):
            raise FacialScoreError(f"{wanted} tells who a person is, and never enters a score.")
        same = [n for n, name in enumerate(names) if name == wanted]
        if not same and not re.search(r"[*?\[]", wanted):
            same = matching(names, re.escape(key(wanted))) if key(wanted) else []
        if same:
            chosen += [(wanted, n) for n in same]
            continue
        offered = numeric(table, names)
        alike = [n for n in offered if fnmatch.fnmatchcase(names[n].lower(), wanted.lower())]
        if not alike:
            unknown = unknown_name("column", wanted, (names[n] for n in offered))
            raise FacialScoreError(f"{job.path}: {unknown}")
        chosen += [(names[n], n) for n in alike]
    signals: dict[str, int] = {}
    for name, n in chosen:
        if n not in signals.values() and signals.setdefault(_tier(name), n) != n:
            raise FacialScoreError(f"{job.path} has two columns named {name!r}. Rename one.")
    return signals
