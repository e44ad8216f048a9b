"""Picks the rows of one person from a table that holds several faces."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from facialscore import FacialScoreError, Floats, Ints, ReadingJob, warn

_NEAR = 0.6  # of a face's size: further than it moves unseen, nearer than its neighbour sits
_AS_LARGE = 0.9  # of the largest size: leaning forward changes it by as much
_BRIEF = 0.25  # of the longest stay: a face seen less is a passer-by, however large
_MOST_FACES = 1000


class Sightings(NamedTuple):
    """One for each row that holds a face."""

    slots: Ints
    ids: Floats | None
    centres: Floats | None  # (rows, 2)
    sizes: Floats | None
    fixed: bool  # whether an id always means the same person


def choose_face(job: ReadingJob, seen: Sightings) -> tuple[int, Ints]:
    """The number of the face that the job names, or of the largest, and its sightings."""
    people = _people(job, seen)
    if job.face is not None:
        face = job.face
        if face not in people and seen.ids is not None:  # an id that a face got after a loss
            face = next((f for f, own in people.items() if (seen.ids[own] == face).any()), face)
        if face not in people:
            known = ", ".join(map(str, sorted(people)[:20]))
            raise FacialScoreError(f"{job.path} has no face {face}. --face takes: {known}.")
        return face, people[face]
    if len(people) == 1:
        return next(iter(people.items()))
    longest = max(map(len, people.values()))
    sizes = {
        face: 1 if seen.sizes is None else np.median(seen.sizes[own])
        for face, own in sorted(people.items())
        if len(own) >= _BRIEF * longest
    }
    largest = [face for face in sizes if sizes[face] >= _AS_LARGE * max(sizes.values())]
    face = max(largest, key=lambda each: (len(people[each]), sizes[each]))
    why = "the largest" if len(largest) == 1 else "of the largest the one seen longest"
    why = "the one seen longest" if seen.sizes is None else why
    stays = ", ".join(f"face {f} in {len(people[f])} frames" for f in sorted(people)[:10])
    warn(
        f"{job.path} has {len(people)} faces: {stays}. "
        f"Face {face} is used, {why}; --face chooses another."
    )
    return face, people[face]


def _check_count(job: ReadingJob, count: int) -> None:
    if count > _MOST_FACES:
        raise FacialScoreError(
            f"{job.path} has over {_MOST_FACES:,} faces. Keep the rows of the one to score."
        )


def _people(job: ReadingJob, seen: Sightings) -> dict[int, Ints]:
    ids = np.zeros(len(seen.slots), int) if seen.ids is None else seen.ids.astype(int)
    crowded = not np.ptp(ids) and np.bincount(seen.slots).max() > 1
    if seen.centres is None or seen.sizes is None or seen.fixed or not (np.ptp(ids) or crowded):
        _check_count(job, len(distinct := np.unique(ids)))
        return {int(each): np.flatnonzero(ids == each) for each in distinct}
    if crowded:  # faces without ids are numbered from the left, frame by frame
        order = np.lexsort((seen.centres[:, 0], seen.slots))
        ids[order] = np.arange(len(ids)) - np.searchsorted(seen.slots[order], seen.slots[order])
    return _link(job, _stays(seen.slots, ids, seen.centres, seen.sizes), seen, ids)


def _stays(slots: Ints, ids: Ints, centres: Floats, sizes: Floats) -> list[Ints]:
    """Runs of sightings under one id, with no loss and no leap, in order of their start."""
    order = np.lexsort((slots, ids))
    leaps = np.hypot(*np.diff(centres[order], axis=0).T) > _NEAR * sizes[order[1:]]
    breaks = (np.diff(ids[order]) != 0) | (np.diff(slots[order]) > 1) | leaps
    return sorted(np.split(order, 1 + np.flatnonzero(breaks)), key=lambda stay: slots[stay[0]])


def _link(job: ReadingJob, stays: list[Ints], seen: Sightings, ids: Ints) -> dict[int, Ints]:
    """A stay continues the absent person who was last seen nearest, whatever id it was given."""
    slots, _, centres, sizes, _ = seen
    assert centres is not None and sizes is not None
    people: dict[int, list[Ints]] = {}
    last: dict[int, int] = {}
    highest = int(ids.max())

    def candidates(starting: list[Ints]) -> Iterator[tuple[float, int, int]]:
        faces, rows = np.array(list(last), int), np.array(list(last.values()), int)
        for n, stay in enumerate(starting):
            size = np.minimum(sizes[rows], sizes[stay[0]])
            distance = np.hypot(*(centres[rows] - centres[stay[0]]).T) / size
            near = (distance < _NEAR) & (slots[rows] < slots[stay[0]])
            yield from ((d, n, face) for d, face in zip(distance[near], faces[near], strict=True))

    for _, group in groupby(stays, key=lambda stay: slots[stay[0]]):
        starting = list(group)
        owners: dict[int, int] = {}
        for _, n, face in sorted(candidates(starting)):
            if n not in owners and face not in owners.values():
                owners[n] = int(face)
        for n, stay in enumerate(starting):
            own = int(ids[stay[0]])
            face = owners.get(n, max(*people, highest) + 1 if own in people else own)
            people.setdefault(face, []).append(stay)
            last[face] = stay[-1]
        _check_count(job, len(people))
    return {face: np.concatenate(each) for face, each in people.items()}
