"""A part's frames as poses, and the widths of the affinities that suit them."""

from typing import NamedTuple

import numpy as np

from facialscore import Bools, Floats, Part

from .stillness import still_frames

_RESOLUTION = 0.3  # of the least excursion
_LEAST_APPEARANCE = 0.12
_ABOVE_JITTER = 1.5
_ABOVE_NOISE = 2.0
_ABOVE_WOBBLE = 1.75


class Poses(NamedTuple):
    """A row for each frame: its displacement from neutral, then its histogram's."""

    rows: Floats
    resting: Bools  # still, and as near neutral as the part comes
    sigmas: Floats  # of shape, and of appearance


def poses_of(part: Part, appearance: bool) -> Poses:
    rows = part.vectors - part.neutral
    shape = rows / np.sqrt(1 if part.shapes is None else part.shapes.shape[1])
    away = np.where(part.known, np.linalg.norm(shape, axis=1), np.inf)
    sigma = max(_RESOLUTION * part.smallest, _ABOVE_JITTER * _jitter(shape, part.known))
    if part.shapes is None:  # in so few dimensions, many steps are small by chance
        sigma = max(sigma, _ABOVE_NOISE * part.noise)
    near, still = away <= away.min() + sigma / 2, still_frames(shape, part.known)
    wobble = float(np.quantile(away[_level_with(part, near)], 0.25))
    sigma = max(sigma, min(_ABOVE_WOBBLE * wobble, part.smallest))
    resting = near & still if (near & still).any() else near
    looks = _looks(part) if appearance else None
    if looks is None:
        return Poses(rows, resting, np.array([sigma, _LEAST_APPEARANCE]))
    looks -= np.median(looks[resting], axis=0)
    of_looks = max(_LEAST_APPEARANCE, _ABOVE_JITTER * _jitter(looks, part.known))
    return Poses(np.hstack([rows, looks]), resting, np.array([sigma, of_looks]))


def _level_with(part: Part, frames: Bools) -> Bools:
    """These frames, and all in which every curve is at their level. What else changes is wobble."""
    level = [
        abs(each.smooth - np.median(each.smooth[frames])) < each.threshold / 2
        for each in part.channels
    ]
    return frames | part.known & np.all(level, axis=0)


def _looks(part: Part) -> Floats | None:
    if (stored := part.features.get(f"{part.name}.appearance")) is None:
        return None
    looks = np.array(stored[0 : len(part.times)])
    seen = np.flatnonzero(np.isfinite(looks).all(1))
    return (
        looks[seen.take(seen.searchsorted(range(len(looks))), mode="clip")] if len(seen) else None
    )


def _jitter(rows: Floats, known: Bools) -> float:
    """The distance from one frame to the next, in the calmer of them."""
    first = np.flatnonzero(known[1:] & known[:-1])
    first = first[:: len(first) // 2000 + 1]
    steps = np.linalg.norm(rows[first + 1] - rows[first], axis=1)
    return float(np.quantile(steps, 0.25)) if len(steps) else 0.0
