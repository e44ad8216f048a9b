"""Writes a part's events as the score's three tables."""

from typing import Any

import numpy as np
import polars as pl

from ..arrays import Floats, Ints
from ..model.tables import EVENTS, INTERVALS
from .events import Event
from .segmentation import Segmentation
from .timeline import Timeline, statuses


def event_table(events: list[Event], first_number: int) -> pl.DataFrame:
    rows = [_event_row(event, number) for number, event in enumerate(events, first_number)]
    return _frame(rows, [name for name in EVENTS if name != "tier"], EVENTS)


def _event_row(event: Event, number: int) -> tuple[Any, ...]:
    """In the order of the columns of EVENTS."""
    channel, onset, offset, frames = event.channel, event.onset, event.offset, event.frames
    deepest = frames.start + (event.sign * channel.smooth[frames]).argmax()
    earliest = onset.end if onset else event.begin
    latest = max(offset.begin if offset else event.end, earliest)
    directions = None if event.cycles and event.cycles > 1 else channel.action.directions
    return (
        event.begin,
        event.end,
        number,
        event.label,
        min(max(float(channel.timeline.times[deepest]), earliest), latest),
        onset and onset.end,
        offset and offset.begin,
        event.amplitude,
        max((movement.speed for movement, _ in event.steps), default=None),
        event.side,
        directions and directions[event.sign < 0],
        event.cycles,
        event.begin_status,
        event.end_status,
        onset and onset.end_status,
        offset and offset.begin_status,
        onset and event.steps[0][0].begin_sd,
        offset and event.steps[-1][0].end_sd,
        onset and onset.end_sd,
        offset and offset.begin_sd,
    )


def _frame(rows: list[tuple[Any, ...]], names: list[str], schema: pl.Schema) -> pl.DataFrame:
    columns = list(zip(*rows, strict=True))
    return pl.DataFrame(columns, {name: schema[name] for name in names}, orient="col")


def interval_table(events: list[Event], first_number: int, timeline: Timeline) -> pl.DataFrame:
    """Paints rest, then each event from the longest to the shortest, then what is unknown."""
    edges, plain = timeline.edges, (None,) * 4
    layers: list[tuple[Any, ...]] = [
        (edges[0], edges[-1], "rest", None, None, *plain, "measured", "measured")
    ]
    numbered = sorted(enumerate(events, first_number), key=lambda e: e[1].begin - e[1].end)
    for number, event in numbered:
        statuses = event.begin_status, event.end_status
        layers.append((event.begin, event.end, "apex", number, event.label, *plain, *statuses))
        for move, phase in event.steps:
            size = abs(move.travel), move.speed, move.begin_sd, move.end_sd
            statuses = move.begin_status, move.end_status
            layers.append((move.begin, move.end, phase, number, event.label, *size, *statuses))
    for begin, end in zip(*(edges[frames].tolist() for frames in timeline.gaps), strict=True):
        layers.append((begin, end, "unknown", None, None, *plain, "cut", "cut"))
    names = ["begin", "end", "phase", "event", "label", "amplitude", "peak_speed"]
    names += ["begin_sd", "end_sd", "begin_status", "end_status"]
    table = _frame(layers, names, INTERVALS)
    times, on_top = _paint(table["begin"].to_numpy(), table["end"].to_numpy())
    return _settle_ends(table[on_top], times)


def _paint(begins: Floats, ends: Floats) -> tuple[Floats, Ints]:
    """The times at which the topmost span changes, and that span between each two of them."""
    times, places = np.unique(np.concatenate([begins, ends]).round(6), return_inverse=True)
    on_top = np.zeros(len(times) - 1, int)
    for number, (first, stop) in enumerate(places.reshape(2, -1).T.tolist()):
        on_top[first:stop] = number
    changes = np.flatnonzero(np.diff(on_top, prepend=-1))
    return times[np.append(changes, -1)], on_top[changes]


def _settle_ends(spans: pl.DataFrame, times: Floats) -> pl.DataFrame:
    """A hold's end is as sure as its neighbour's; an end that is painted over is not measured."""
    moving = pl.col("amplitude").is_not_null()
    columns = []
    for end, other, step in (("begin", "end", 1), ("end", "begin", -1)):
        time = pl.lit(pl.Series(times[:-1] if step > 0 else times[1:]))
        own, theirs = (
            (pl.col(end) - time).abs() < 1e-6,
            (pl.col(other).shift(step) - time).abs() < 1e-6,
        )
        lost = (pl.col("phase").shift(step) == "unknown").fill_null(True)
        status = (
            pl.when(lost)
            .then(pl.lit("cut"))
            .when(own)
            .then(pl.col(f"{end}_status"))
            .when(theirs & ~moving)
            .then(pl.col(f"{other}_status").shift(step))
            .otherwise(pl.lit("interpolated"))
        )
        deviation = pl.when(moving).then(f"{end}_sd").otherwise(pl.col(f"{other}_sd").shift(step))
        columns += [
            time.alias(end),
            status.alias(f"{end}_status"),
            pl.when(status == "measured").then(deviation).alias(f"{end}_sd"),
        ]
    return spans.with_columns(columns)


def mode_table(cut: Segmentation, timeline: Timeline) -> pl.DataFrame:
    """The segmenter's runs, less what is unknown."""
    frames = len(timeline.times)
    bounds = np.unique(np.concatenate([cut.starts, *timeline.gaps, [frames]]))
    seen = timeline.known[bounds[:-1]]
    first, stop = bounds[:-1][seen], bounds[1:][seen]
    known = np.append(timeline.known, False)
    return pl.DataFrame(
        {
            "begin": timeline.edges[first],
            "end": timeline.edges[stop],
            "mode": cut.modes[np.searchsorted(cut.starts, first, "right") - 1].astype(np.int64),
            "begin_status": pl.Series(statuses(~known[first - 1]).tolist(), dtype=pl.String),
            "end_status": pl.Series(statuses(~known[stop]).tolist(), dtype=pl.String),
        }
    )


def with_modes(intervals: pl.DataFrame, runs: pl.DataFrame) -> pl.DataFrame:
    """Give each interval the mode that covers most of it."""
    if runs.is_empty():
        return intervals.with_columns(mode=pl.lit(None, pl.Int64))
    edges = np.append(intervals["begin"].to_numpy(), intervals["end"][-1])
    starts, modes = runs["begin"].to_numpy(), runs["mode"].to_numpy()
    times = np.union1d(edges, starts)
    owner = np.searchsorted(edges, times[:-1], "right") - 1
    mode = modes[(np.searchsorted(starts, times[:-1], "right") - 1).clip(0)]
    pairs, pair = np.unique(owner * (modes.max() + 1) + mode, return_inverse=True)
    owner, mode = np.divmod(pairs, modes.max() + 1)
    order = np.lexsort([np.bincount(pair, np.diff(times)), owner])
    longest = mode[order][np.diff(owner, append=-1) != 0]
    return intervals.with_columns(
        mode=pl.when(pl.col("phase") != "unknown").then(pl.Series(longest))
    )
