"""A recording's video and landmarks, made ready when they are first asked for.

A score may come from anyone. So a file that it names is served only if it has the recorded hash
and is a video or a track, and the page is never told what any other file holds.
"""

import tempfile
import threading
import weakref
from contextlib import suppress
from functools import cached_property
from typing import IO, Any

import numpy as np

from ..errors import FacialScoreError, warn
from ..model.score import Score
from ..pipeline.sources import track_of, video_of
from ..tracking.track import Track

_CONVERTERS = threading.Semaphore(2)
_MOST_FRAMES = 5000


class Footage:
    def __init__(self, score: Score, convert: bool = False) -> None:
        self._score = score
        self.converts = convert
        self._offset = next((tier.offset for tier in score.tiers.values() if tier.tracked), 0.0)
        self._state: dict[str, Any] = {"state": "opening"}
        self._file: IO[bytes] | None = None
        self._reading, self._tracking = threading.Lock(), threading.Lock()
        self._unwanted = False
        self._opener = threading.Thread(target=self._open, name="footage", daemon=True)
        self._opener.start()

    def state(self) -> dict[str, Any]:
        """`opening`, `converting` with its `share`, `none` with a `why`, or `ready`."""
        self._opener.join(0.25)
        return self._state

    def read(self, first: int, count: int) -> tuple[bytes, int]:
        """Some bytes of the video, and its whole size."""
        if self._file is None:
            raise FacialScoreError("There is no video to play.")
        with self._reading:
            size = self._file.seek(0, 2)
            self._file.seek(min(first, size))
            return self._file.read(count), size

    def points(self, begin: float, end: float) -> dict[str, Any] | None:
        """The outlines' points in these frames and the one before, as (frames, points, 2)."""
        with self._tracking:
            track = self._track
        if track is None or track.points is None or track.layout is None:
            return None
        first, last = np.searchsorted(track.times, np.array([begin, end]) - self._offset).tolist()
        frames = slice(max(first - 1, 0), min(last + 1, first + _MOST_FRAMES))
        used = sorted({point for line in track.layout.outlines for point in line})
        points = track.points[frames][:, used, :2].astype(np.float32)
        points[~track.valid[frames]] = np.nan
        return {
            "times": track.times[frames] + self._offset,
            "points": np.ascontiguousarray(points),
            "outlines": [[used.index(point) for point in line] for line in track.layout.outlines],
        }

    def close(self, wait: bool = False) -> None:
        self._unwanted = True
        if wait:
            self._opener.join()

    @cached_property
    def _track(self) -> Track | None:
        with suppress(FacialScoreError, OSError, TypeError, ValueError, AttributeError):
            return track_of(self._score)  # those last are what a forged recipe would raise
        return None

    def _open(self) -> None:
        try:
            self._state = self._ready()
        except Exception as error:  # whatever went wrong, the page must not wait for ever
            if not self._unwanted:
                warn(f"The video of {self._score.recording} cannot be shown: {error}")
            why = "The video cannot be read, or the temporary folder cannot hold its conversion."
            self._state = {"state": "none", "why": why}

    def _ready(self) -> dict[str, Any]:
        if (path := video_of(self._score)) is None:
            why = "The video was moved or changed. Put it beside the score."
            return {"state": "none", "why": why if "video" in self._score.provenance else ""}
        from ..tracking.video import Video
        from .conversion import convert, played_times

        video = Video(path)
        times = None if self.converts else played_times(video)
        self.converts = times is None
        # The conversion has no name on disk, so that not even a crash leaves a face behind.
        file = tempfile.TemporaryFile() if self.converts else path.open("rb")  # noqa: SIM115
        weakref.finalize(self, file.close)
        if times is None:
            with _CONVERTERS:
                times = convert(video, file, self._report)
        self._file = file
        scale = float(self._score.provenance.get("time_scale", 1))  # of slow motion, by --fps
        return {
            "state": "ready",
            "converted": self.converts,
            "size": (video.width, video.height),
            "offset": self._offset,
            "scale": scale,
            "times": (times * scale + self._offset).round(6),
        }

    def _report(self, share: float) -> None:
        if self._unwanted:
            raise InterruptedError
        self._state = {"state": "converting", "share": share}
