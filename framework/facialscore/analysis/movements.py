"""Times each stroke between frames: it begins at 5% of its way and ends at 95%."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..threads import side_by_side
from .channel import Channel
from .crossings import Fitted
from .sigmoid import Shapes
from .tempo import shared_tempo
from .timeline import Timeline, statuses
from .windows import Pool

_TEACHERS = 600  # movements from which the shapes are learnt
_BATCH = 1024
_RESOLUTION = 0.05  # of a frame: what is left of a time's deviation without any noise
_UNMODELLED = 1.25  # variances grow by this, for what the fit takes as known: noise and shapes


class Movement(NamedTuple):
    begin: float
    end: float
    start: float  # the level that it leaves
    stop: float  # the level that it reaches
    travel: float
    speed: float
    begin_sd: float
    end_sd: float
    begin_status: str
    end_status: str


def time_strokes(channels: Sequence[Channel]) -> list[list[Movement]]:
    """The movements of each channel. They are fitted together, so that each helps the others."""
    counts = [len(channel.strokes[0]) for channel in channels]
    if not sum(counts):
        return [[] for _ in channels]
    pool = Pool.of(channels)
    shapes, everything = Shapes.first_guess(), np.arange(sum(counts))
    teachers = everything[:: len(everything) // _TEACHERS + 1]
    rest = np.delete(everything, teachers)
    rest = rest[(pool.high - pool.low)[rest].argsort()]
    found = np.empty((8, len(everything)))
    taught = Fitted(pool.windows(teachers), shapes, learn=True)
    departure = taught.departure()
    found[:, teachers] = taught.read_off(departure)

    def fit(rows: Ints) -> None:
        found[:, rows] = Fitted(pool.windows(rows), shapes).read_off(departure)

    batches = (rest[n : n + _BATCH] for n in range(0, len(rest), _BATCH))
    side_by_side(fit, batches, len(pool.timeline.times))
    begin, end, *deviations = _ends(pool, found[0], found[1], found[5:])
    start, stop = pool.start + pool.travel * found[2:4]
    speed = found[4] * abs(pool.travel) / pool.half
    columns = np.vstack(
        [begin, end, start, stop, stop - start, speed, *deviations, pool.first, pool.last]
    )
    parts = np.split(columns, np.cumsum(counts)[:-1], axis=1)
    return [_movements(part, c.timeline) for part, c in zip(parts, channels, strict=True)]


def _ends(pool: Pool, begin: Floats, end: Floats, covariance: Floats) -> list[Floats]:
    """Begin, end and their deviations in seconds, from the windows' units."""
    times, step = pool.timeline.times, pool.timeline.step
    begin, end = pool.middle + pool.half * begin, pool.middle + pool.half * end
    of_middle, of_half, shared = _UNMODELLED * pool.half**2 * covariance
    half = np.maximum(end - begin, step / 2) / 2
    change, left = shared_tempo(begin + half, half, of_half / half**2, pool.family, pool.owner)
    ends, deviations = [], []
    for time, way in ((begin, -1), (end, 1)):
        along = shared / of_half + way  # how far this end goes as the half grows
        ends.append(time + along * half * np.expm1(change))
        variance = abs(of_middle - shared**2 / of_half) + along**2 * of_half * left
        deviations.append(np.sqrt(variance + (_RESOLUTION * step) ** 2))
    begin = ends[0].clip(times[pool.low], times[pool.high] - step / 4)
    return [begin, ends[1].clip(begin + step / 4, times[pool.high]), *deviations]


def _movements(found: Floats, timeline: Timeline) -> list[Movement]:
    """An end is cut unless known frames show the curve on both sides of it."""
    begin, end, *measured, first, last = found
    meeting = (end[:-1] + begin[1:]) / 2
    crossed = np.flatnonzero(end[:-1] > begin[1:])
    end[crossed] = begin[crossed + 1] = meeting[crossed]
    end = np.maximum(end, begin)
    known = np.concatenate([[False], timeline.known, [False]])
    cuts = []
    for time, frame, way in ((begin, first, -1), (end, last, 1)):
        # Still moving in the last frame that is known, it must show a whole frame of stillness.
        at_edge = ~known[frame.astype(int) + 1 + way]
        after = np.searchsorted(
            timeline.times, time + way * np.where(at_edge, 1, 0.1) * timeline.step
        )
        cuts.append(~(known[after] & known[after + 1]))
    starts, stops = timeline.stretches
    stretch = np.searchsorted(starts, first, "right") - 1
    begin = np.where(cuts[0] & (first == starts[stretch]), timeline.edges[starts[stretch]], begin)
    end = np.where(cuts[1] & (last == stops[stretch] - 1), timeline.edges[stops[stretch]], end)
    columns = [begin.round(6), end.round(6), *measured, *map(statuses, cuts)]
    return list(map(Movement._make, zip(*(column.tolist() for column in columns), strict=True)))
