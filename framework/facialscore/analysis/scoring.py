"""The steps from a track to a score."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl
from attrs import evolve

from ..arrays import Floats
from ..errors import FacialScoreError, unknown_name
from ..model.curves import Curve, Packed, clock
from ..model.score import Score
from ..model.tiers import Modes, Neutral, Tier
from ..threads import side_by_side
from ..tracking.track import Track
from .channel import Channel
from .labels import find_events
from .measures import excursion
from .movements import Movement, time_strokes
from .neutral import Reference, Rest, find_rest
from .part import Part, cut_at
from .parts import divide
from .segmentation import Segmentation
from .tables import event_table, interval_table, mode_table, with_modes
from .vocabulary import FACE_UNIT, HEAD_UNITS, labels_of


class Prepared(NamedTuple):
    """A track's parts, ready for a segmenter, with their neutrals and the head's rotation."""

    track: Track
    parts: list[Part]
    rests: list[Rest]
    rotation: Floats | None


def prepare(
    track: Track,
    parts: Sequence[str],
    neutral: Reference,
    mirrored: bool,
    smallest: Mapping[str, float],
) -> Prepared:
    if not track.valid.any():
        raise FacialScoreError("No frame has a face or a value. Check the tracker's output.")
    divided, rotation = divide(track, parts, mirrored)
    _set_smallest(divided, smallest)
    rests = side_by_side(partial(find_rest, reference=neutral), divided, len(track.times))
    ready = [_at_rest(part, rest) for part, rest in zip(divided, rests, strict=True)]
    return Prepared(track, ready, rests, rotation)


def score_parts(
    prepared: Prepared, recording: str, segment: Callable[[Part], Segmentation], segmenter: str
) -> Score:
    track, divided, rests, rotation = prepared
    channels = [channel for part in divided for channel in part.channels]
    with ThreadPoolExecutor(1) as background:
        timed = background.submit(time_strokes, channels)
        curves = background.submit(_curves, divided)
        cuts = [segment(p) if p.known.sum() > 1 else Segmentation([0], [0]) for p in divided]
        movements = dict(zip(channels, timed.result(), strict=True))
        events = {}
        for part, cut, rest in zip(divided, cuts, rests, strict=True):
            noticed = [_noticed(each, movements[each], cut) for each in part.channels]
            events[part.name] = find_events(part, noticed, rest.levels, rotation)

    tiers, tables, number = [], [], 0
    for part, cut, rest in zip(divided, cuts, rests, strict=True):
        own, runs = events[part.name], mode_table(cut, part.timeline)
        intervals = with_modes(interval_table(own, number, part.timeline), runs)
        named = (intervals, event_table(own, number), runs)
        tables.append([table.with_columns(tier=pl.lit(part.name)) for table in named])
        tiers.append(_tier(part, track, rest, _modes(cut, segmenter)))
        number += len(own)
    intervals, all_events, runs = (pl.concat(each) for each in zip(*tables, strict=True))
    origin = track.metadata, track.provenance, track.inputs
    return Score(recording, tiers, intervals, all_events, runs, curves.result(), *origin)


def _set_smallest(parts: list[Part], smallest: Mapping[str, float]) -> None:
    """Put the user's least excursions in place of the vocabulary's."""
    places = {
        _curve_name(part, channel.action.curve): (part, number)
        for part in parts
        for number, channel in enumerate(part.channels)
    }
    for name, size in smallest.items():
        if name not in places:
            raise unknown_name("curve with events named", name, places)
        part, number = places[name]
        old = part.channels[number]
        part.channels[number] = evolve(old, action=evolve(old.action, smallest=size))


def _curve_name(part: Part, curve: str) -> str:
    return f"{part.name}.{curve}" if curve else part.name


def _curves(parts: list[Part]) -> dict[str, Curve]:
    times = clock(parts[0].times)
    return {
        _curve_name(part, name): Curve(
            _unit(part, name), times, Packed.of(np.where(part.known, values, np.nan))
        )
        for part in parts
        for name, values in part.curves.items()
    }


def _at_rest(part: Part, rest: Rest) -> Part:
    """The part with its neutral, and the curves that are measured from there."""
    if part.shapes is None or rest.shape is None:
        return evolve(part, neutral=np.array([level.mean() for level in rest.levels]))
    curves = dict(part.curves)
    for side, outward in (("left", 1), ("right", -1)) if part.name == "mouth" else ():
        corner = (outward * rest.shape[:, 0]).argmax()
        path = excursion(part.shapes[:, corner].T, rest.shape[corner], outward)
        curves[f"{side}_excursion"] = path
    return evolve(part, curves=curves, neutral=rest.shape.T.ravel())


def _noticed(channel: Channel, movements: list[Movement], cut: Segmentation) -> list[Movement]:
    """Those in which, or next to which, the segmenter changes from one run to another."""
    first, last = channel.strokes
    return list(compress(movements, cut_at(cut.starts[1:], first, last, channel.timeline)))


def _modes(cut: Segmentation, segmenter: str) -> Modes:
    parameters = {name: np.asarray(each).tolist() for name, each in cut.parameters.items()}
    merges, leaves = np.asarray(cut.dendrogram).tolist(), np.asarray(cut.leaves).tolist()
    return Modes(segmenter, max(cut.count, int(cut.modes.max()) + 1), parameters, merges, leaves)


def _tier(part: Part, track: Track, rest: Rest, modes: Modes) -> Tier:
    neutral = None
    if part.known.any():
        levels = {name: float(np.median(c[rest.frames])) for name, c in part.curves.items()}
        shape = [] if rest.shape is None else rest.shape.astype(float).round(5).tolist()
        neutral = Neutral(rest.source, levels | rest.given, shape)
    return Tier(
        part.name,
        begin=part.timeline.edges[0],
        end=part.timeline.edges[-1],
        tracked=True,
        subject=track.metadata.get("subject"),
        fps=track.fps,
        unit=_unit(part, part.channels[0].action.curve),
        neutral=neutral,
        modes=modes if part.known.any() else None,
        labels=labels_of(part.name, tuple(channel.action for channel in part.channels)),
    )


def _unit(part: Part, curve: str) -> str:
    if part.shapes is not None:
        return FACE_UNIT
    return HEAD_UNITS.get(curve, "degrees") if curve else ""
