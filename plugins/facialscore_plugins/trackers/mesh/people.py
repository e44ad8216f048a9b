"""Who is who. People are told apart by where they are, not by how they look."""

import math
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from facialscore import FacialScoreError, Video, progress

from .square import Square

if TYPE_CHECKING:
    from .following import Follower

_LOOK_EVERY = 0.25  # seconds
_LOOK_ON = 0.5  # seconds after the first sight, for someone whom that frame missed
SAME_PLACE = 0.3  # of a crop's side: two heads cannot be nearer
_DOUBT = 0.5  # of a side: the others' head start for a face, once the subject is out of view


class People(NamedTuple):
    """Where the subject and the others were last seen, and whether the subject still is."""

    subject: Square
    others: tuple[Square, ...] = ()
    in_view: bool = False

    def recognise(self, faces: Sequence[Square]) -> tuple[int | None, "People"]:
        """Which of the faces is the subject, if any, and everyone's new places.

        The nearest pairs of a person and a face are matched first. So a face is the subject's
        only if no one else who is unaccounted for was last seen nearer to it.
        """
        places = [self.subject, *self.others]
        doubt = 0 if self.in_view else _DOUBT
        pairs = sorted(
            (_unlikeness(place, face) + (0 if person else doubt), person, number)
            for person, place in enumerate(places)
            for number, face in enumerate(faces)
        )
        matched: dict[int, int] = {}
        for _, person, number in pairs:
            if person not in matched and number not in matched.values():
                matched[person] = number
        if 0 in matched and self.others and not self._may_be_subject(faces[matched[0]]):
            del matched[0]
        for person, number in matched.items():
            places[person] = faces[number]
        places += [face for number, face in enumerate(faces) if number not in matched.values()]
        return matched.get(0), People(places[0], tuple(places[1:]), 0 in matched)

    def _may_be_subject(self, face: Square) -> bool:
        """In company, a face that turns up nearer to someone else's place is a newcomer."""
        distance = self.subject.distance(face)
        return distance < 1 or all(distance < other.distance(face) for other in self.others)

    def agrees(self, other: "People", tolerance: float) -> bool:
        """Whether tracking goes on alike from both."""
        return (
            self.in_view == other.in_view
            and self.subject.difference(other.subject) < tolerance
            and len(self.others) == len(other.others)
            and all(map(lambda a, b: a.distance(b) < SAME_PLACE, self.others, other.others))
        )


def _unlikeness(place: Square, face: Square) -> float:
    return place.distance(face) + abs(math.log(place.side / face.side))


def choose_subject(video: Video, follower: "Follower", face: int | None) -> People | None:
    """The largest face when faces first show, or the numbered one when several first do."""
    enough = 1 if face is None else max(2, face + 1)
    faces = sorted(_first_company(video, follower, enough))
    if not faces:
        return None
    if face is None:
        face = max(range(len(faces)), key=lambda number: faces[number].side)
    if face >= len(faces):
        shown = "one face" if len(faces) == 1 else f"at most {len(faces)} faces at once"
        raise FacialScoreError(
            f"There is no face {face}: {video.path} shows {shown}. "
            "Faces are numbered from 0, left to right."
        )
    return People(faces[face], (*faces[:face], *faces[face + 1 :]))


def _first_company(video: Video, follower: "Follower", enough: int) -> list[Square]:
    """The most faces seen at once, looking until shortly after there are enough."""
    most: list[Square] = []
    due, until = 0.0, math.inf
    title = f"Looking for faces in {video.path.name}"
    with closing(video.frames()) as frames, progress(title, video.frame_count) as advance:
        for frame in frames:
            advance(1)
            if frame.time < due:
                continue
            due = frame.time + _LOOK_EVERY
            most = max(most, [fit.crop for fit in follower.survey(frame)], key=len)
            if len(most) >= enough:
                until = min(until, frame.time + _LOOK_ON)
            if frame.time >= until:
                break
    return most
