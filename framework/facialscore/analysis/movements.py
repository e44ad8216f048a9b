"""Times each stroke between frames: it begins at 5% of its way and ends at 95%."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .channel import Channel
from .sigmoid import HALF, MIDDLE, START, TRAVEL, Shapes, Windows, fit_windows, profile
from .timeline import Timeline

_SAMPLES = 48  # in a window; more frames than this are averaged in groups
_BATCH = 1024
_LEVEL_ERROR = 0.012  # of a stroke's travel: margins are long enough to find its levels this well,
_MARGIN = 0.35  # up to this many seconds
_CORRELATION = 1.25  # trackers' jitter drifts, so frames tell less than independent ones would


class Movement(NamedTuple):
    begin: float
    end: float
    start: float  # the level that it leaves
    stop: float  # the level that it reaches
    speed: float
    begin_sd: float
    end_sd: float
    begin_cut: bool
    end_cut: bool

    @property
    def travel(self) -> float:
        return self.stop - self.start


def time_strokes(
    channels: Sequence[Channel], strokes: Sequence[tuple[Ints, Ints]]
) -> list[list[Movement]]:
    """The movements of each channel. They are fitted together, so that each helps the others."""
    counts = [len(first) for first, _ in strokes]
    if not sum(counts):
        return [[] for _ in channels]
    timeline = channels[0].timeline
    times = timeline.times
    owner = np.arange(len(channels)).repeat(counts)
    first, last = np.concatenate(strokes, axis=1)
    low, high = np.hstack([_extent(c, *s) for c, s in zip(channels, strokes, strict=True)])
    start, stop = np.hstack([c.smooth[np.array(s)] for c, s in zip(channels, strokes, strict=True)])
    noise, width, usual = np.array([(c.noise, c.width, c.action.usual) for c in channels])[owner].T
    travel, middle = stop - start, (times[first] + times[last]) / 2
    blurred = (times[last] - times[first]) ** 2 - (3.5 * width * timeline.step) ** 2
    half = np.maximum(0.4 * np.sqrt(blurred.clip(0)), timeline.step)
    values = np.stack([channel.values for channel in channels])
    known = np.stack([channel.timeline.known for channel in channels])

    def windows(rows: Ints) -> Windows:
        size = high[rows] - low[rows] + 1
        group = -(-size // _SAMPLES)[:, None]
        frames = low[rows, None] + group * np.arange(min(size.max(), _SAMPLES))
        x, y, weight = np.zeros((3, *frames.shape))
        for offset in range(group.max()):
            frame = np.minimum(frames + offset, high[rows, None])
            seen = (frames + offset == frame) & (offset < group) & known[owner[rows, None], frame]
            x += seen * (times[frame] - middle[rows, None])
            y += seen * (values[owner[rows, None], frame] - start[rows, None])
            weight += seen
        some = np.maximum(weight, 1)
        x = np.where(
            weight > 0, x / some, times[np.minimum(frames, high[rows, None])] - middle[rows, None]
        )
        scaled = np.stack([x / half[rows, None], y / some / travel[rows, None], weight])
        family = (1 + usual[rows] * np.sign(travel[rows])).astype(int)
        jitter = (noise[rows] / travel[rows]) ** 2
        return Windows(*scaled.astype(np.float32), jitter, 0.4 * timeline.step / half[rows], family)

    shapes, everything = Shapes.first_guess(3), np.arange(len(first))
    teachers = everything[:: len(first) // _BATCH + 1]
    rest = np.setdiff1d(everything, teachers)
    rest = rest[(high - low)[rest].argsort()]
    found = np.empty((7, len(first)))
    for rows in [teachers, *(rest[n : n + _BATCH] for n in range(0, len(rest), _BATCH))]:
        batch = windows(rows)
        found[:, rows] = _read_off(batch, *fit_windows(batch, shapes, learn=rows is teachers))
    found[:2] = middle + half * found[:2]
    found[2:4] = start + travel * found[2:4]
    found[4] *= abs(travel) / half
    found[5:] *= half
    bounds = np.vstack([times[low], times[high], first, last])
    parts = np.split(np.vstack([found, bounds]), np.cumsum(counts)[:-1], axis=1)
    return [_movements(part, c.timeline) for part, c in zip(parts, channels, strict=True)]


def _extent(channel: Channel, first: Ints, last: Ints) -> Ints:
    """Each stroke's window: its margins stop short of its neighbours, and of long gaps."""
    begins, stops = channel.timeline.stretches
    stretch = np.searchsorted(begins, first, "right") - 1
    travel = channel.smooth[last] - channel.smooth[first]
    needed = np.maximum((channel.noise / (_LEVEL_ERROR * travel)) ** 2, 1 + 0.4 * (last - first))
    margin = np.minimum(needed, channel.timeline.frames(_MARGIN)).round().astype(int)
    low = np.maximum(first - margin, begins[stretch])
    high = np.minimum(last + margin, stops[stretch] - 1)
    low[1:] = np.maximum(low[1:], np.minimum(last[:-1], first[1:]))
    high[:-1] = np.minimum(high[:-1], np.maximum(first[1:], last[:-1]))
    return np.stack([low, high])


def _read_off(windows: Windows, fit: Floats, covariance: Floats) -> Floats:
    """Begin, end, start, stop, top speed and the ends' deviations, in the windows' units.

    Where the data depart from the fitted curve by more than their noise, the data have their say:
    a clear movement of any shape is timed by its own crossings.
    """
    start, travel, middle, half = fit.T[[START, TRAVEL, MIDDLE, HALF]]
    model = profile(windows.x, fit)
    seen = windows.weight > 0
    residual = seen * ((windows.y - start[:, None]) / travel[:, None] - model)
    scatter = (windows.weight * residual**2).sum(1) / np.maximum(seen.sum(1) - 4, 1)
    trust = (1 - 4 * windows.noise / travel**2 / (scatter + 1e-12)).clip(0, 1)
    level = model + trust[:, None] * residual
    begin = middle - half + _crossing(windows.x, level, 0.05) - _crossing(windows.x, model, 0.05)
    end = middle + half + _crossing(windows.x, level, 0.95) - _crossing(windows.x, model, 0.95)
    steps = np.diff(windows.x, axis=1)
    speed = travel * (np.diff(level, axis=1) / np.where(steps > 0, steps, np.inf)).max(1)
    both = covariance[:, MIDDLE, MIDDLE] + covariance[:, HALF, HALF]
    spreads = [both + sign * 2 * covariance[:, MIDDLE, HALF] for sign in (-1, 1)]
    deviations = _CORRELATION * np.sqrt(np.abs(spreads))
    return np.vstack([begin, end, start, start + travel, speed, deviations])


def _crossing(x: Floats, level: Floats, share: float) -> Floats:
    """When each row passes `share`: of several crossings, the one nearest the row's half way."""
    columns, rows = np.arange(level.shape[1]), np.arange(len(level))
    halfway = (level < 0.5).sum(1, keepdims=True)
    if share < 0.5:
        before = np.where((level <= share) & (columns < halfway), columns, 0).max(1)
    else:
        beyond = (level >= share) & (columns >= halfway)
        before = np.where(beyond, columns, len(columns)).min(1) - 1
    before = before.clip(0, len(columns) - 2)
    low, high = level[rows, before], level[rows, before + 1]
    part = ((share - low) / np.maximum(high - low, 1e-6)).clip(0, 1)
    return x[rows, before] + part * (x[rows, before + 1] - x[rows, before])


def _movements(found: Floats, timeline: Timeline) -> list[Movement]:
    """An end is cut unless known frames show the curve on both sides of it."""
    begin, end, *measured, earliest, latest, first, last = found
    begin = begin.clip(earliest, latest - timeline.step / 4)
    end = end.clip(begin + timeline.step / 4, latest)
    meeting = (end[:-1] + begin[1:]) / 2
    crossed = np.flatnonzero(end[:-1] > begin[1:])
    end[crossed] = begin[crossed + 1] = meeting[crossed]
    end = np.maximum(end, begin)
    known = np.concatenate([[False], timeline.known, [False]])
    cuts = []
    for time, frame, way in ((begin, first, -1), (end, last, 1)):
        # Still moving in the last frame that is known, it must show a whole frame of stillness.
        at_edge = ~known[frame.astype(int) + 1 + way]
        after = np.searchsorted(timeline.times, time + way * np.where(at_edge, 1, 0.1) * timeline.step)
        cuts.append(~(known[after] & known[after + 1]))
    starts, stops = timeline.stretches
    stretch = np.searchsorted(starts, first, "right") - 1
    begin = np.where(cuts[0] & (first == starts[stretch]), timeline.edges[starts[stretch]], begin)
    end = np.where(cuts[1] & (last == stops[stretch] - 1), timeline.edges[stops[stretch]], end)
    columns = [begin.round(6), end.round(6), *measured, *cuts]
    return list(map(Movement._make, zip(*(column.tolist() for column in columns), strict=True)))
