"""Tracks a video in short stretches, several at once.

Each frame's crop comes from the frame before, which would leave one core to do all the work. So a
stretch starts from a guess, and is done again if the stretch before it turns out to end elsewhere.
Stretches and guesses depend on the video alone, so any number of cores gives the same result.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from facialscore import FacialScoreError, Floats, Layout, Track, TrackingJob, cores, warn

from . import MeshOptions
from .attention import POINTS
from .following import Follower
from .people import SAME_PLACE, People, choose_subject
from .square import Picture
from .weights import load_weights

_AT_ONCE = 4  # stretches
_HUGE_FRAME = 10 << 20  # bytes; two stretches of such frames keep up with their decoder
_FEWEST_FRAMES, _MOST_FRAMES, _MOST_BYTES = 24, 128, 96 << 20  # of a stretch
_RUN_UP = 3  # frames before a stretch, in which its guess improves
_GOOD_GUESS = 0.01  # of a crop's side; crops change as much from frame to frame
_COUNT_EVERY = 20  # seconds between looks for people who came later


class _Stretch(NamedTuple):
    before: list[Picture]
    pictures: list[Picture]


class _Result(NamedTuple):
    start: People
    points: list[Floats | None]
    end: People


def run(job: TrackingJob, options: MeshOptions) -> Track:
    follower = Follower(load_weights(options.weights))
    people = choose_subject(job.video, follower, job.face)
    if people is None:
        raise FacialScoreError(
            f"No face was found in {job.video.path}. "
            "Check that it shows one, upright, well lit and at least 40 pixels wide."
        )
    relay = Relay(follower, people)
    with closing(job.video.frames()) as frames:
        track = job.collect(relay.track(frames, job.video.frame_count), Layout.for_size(POINTS))
    warn_of_company(job, people, relay)
    return track


def warn_of_company(job: TrackingJob, people: People, relay: "Relay") -> None:
    if job.face is None and people.others:
        number = sum(other < people.subject for other in people.others)
        warn(
            f"{job.video.path} shows {len(people.others) + 1} faces. The largest is tracked: "
            f"face {number}, counting from 0 at the left. Choose another with --face."
        )
    elif job.face is None and relay.met_others:
        warn(
            f"More faces appear later in {job.video.path}. The first is tracked. "
            "Choose another with --face, counting from 0 at the left."
        )


class Relay:
    def __init__(self, follower: Follower, people: People) -> None:
        self._follower, self._people = follower, people
        self.met_others = bool(people.others)
        self._counted = 0.0

    def track(
        self, pictures: Iterable[Picture], expected: int
    ) -> Iterator[tuple[float, Floats | None]]:
        running: deque[tuple[_Stretch, Future[_Result]]] = deque()
        with ThreadPoolExecutor(min(self._follower.threads, cores()), "mesh") as pool:
            for stretch in _stretches(pictures, expected):
                running.append((stretch, pool.submit(self._attempt, stretch, self._people)))
                huge = stretch.pictures[0].nbytes > _HUGE_FRAME
                while len(running) >= (2 if huge else _AT_ONCE):
                    yield from self._finish(*running.popleft())
            while running:
                yield from self._finish(*running.popleft(), final=not running)

    def _attempt(self, stretch: _Stretch, earlier: People) -> _Result:
        start = self._follower.guess(stretch.before, earlier) if stretch.before else earlier
        return _Result(start, *self._follower.follow(*stretch, start))

    def _finish(
        self, stretch: _Stretch, attempt: Future[_Result], final: bool = False
    ) -> Iterator[tuple[float, Floats | None]]:
        start, points, end = attempt.result()
        if not start.agrees(self._people, _GOOD_GUESS):
            points, end = self._follower.follow(*stretch, self._people)
        self._people = end
        self.met_others |= bool(end.others)
        last = stretch.pictures[-1]
        if final or last.time > self._counted + _COUNT_EVERY:
            self._counted = last.time
            self.met_others = self.met_others or self._has_company(last)
        return zip((picture.time for picture in stretch.pictures), points, strict=True)

    def _has_company(self, picture: Picture) -> bool:
        crops = [fit.crop for fit in self._follower.survey(picture)]
        return any(crop.distance(self._people.subject) > SAME_PLACE for crop in crops)


def _stretches(pictures: Iterable[Picture], expected: int) -> Iterator[_Stretch]:
    """Short near both ends, so that all cores start and finish together."""
    stretch = _Stretch([], [])
    for number, picture in enumerate(pictures):
        stretch.pictures.append(picture)
        tapered = max(_FEWEST_FRAMES, min(number, abs(expected - number)) / 2)
        if len(stretch.pictures) >= min(tapered, _MOST_FRAMES, _MOST_BYTES / picture.nbytes):
            yield stretch
            stretch = _Stretch(stretch.pictures[-_RUN_UP:], [])
    if stretch.pictures:
        yield stretch
