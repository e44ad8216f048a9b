"""A video file as a stream of upright, timed frames."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from queue import Queue
from typing import TypeVar

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from ..arrays import Floats
from ..errors import FacialScoreError, warn
from ..files import StrPath, check_input
from ..threads import cores
from .clock import timed
from .container import AGAIN, cut_short, inspect, open_video, slack
from .frame import Frame

T = TypeVar("T")
_BATCH_FRAMES, _BATCH_PIXELS = 16, 4_000_000  # handed over at once, as waking a thread is costly


class Video:
    """Opening checks that the file is a whole video.

    `width` and `height` are those of the picture as a player shows it: upright, and with square
    pixels. `frame_count` and `fps` are as the container states them; frames carry the true times.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        check_input(self.path)
        with open_video(self.path) as (container, stream):
            self.fps = float(stream.guessed_rate or stream.average_rate or 25)
            self.frame_count, self._end = inspect(self.path, container, stream, self.fps)
        with open_video(self.path) as (container, stream):
            first = next((each for each in _decode(container, stream) if each), None)
            if first is None:
                raise FacialScoreError(f"{self.path} is damaged: no frame can be read. {AGAIN}")
            if self.frame_count < 2:
                raise FacialScoreError(
                    f"{self.path} is a single picture, which shows no movement. Give a video."
                )
            self._start = _start(container, stream, first)
            self._turn = _turn(first)
            aspect = float(stream.sample_aspect_ratio or 1)
            stored = first.width * max(aspect, 1), first.height / min(aspect, 1)
            self.width, self.height = (round(side) for side in stored @ abs(self._turn))
        self._warned = False

    def frames(self) -> Generator[Frame, None, None]:
        """Every frame in order. Another thread decodes a few frames ahead."""
        damaged: list[float] = []
        batch = min(_BATCH_FRAMES, _BATCH_PIXELS // (self.width * self.height) + 1)
        yield from _ahead(self._frames(damaged), batch)
        if damaged and not self._warned:
            self._warned = True
            warn(
                f"{self.path} is damaged, first at about {damaged[0]:.1f} s. Frames that cannot be "
                f"read are left out, and those just after them may be distorted. {AGAIN}"
            )

    def _frames(self, damaged: list[float]) -> Generator[Frame, None, None]:
        with open_video(self.path) as (container, stream):
            stream.thread_type, stream.thread_count = "AUTO", self._decoding_threads()
            stamped = (
                (None if each is None or each.pts is None else each.time - self._start, each)
                for each in _decode(container, stream)
            )
            reached = 0.0
            for time, picture in timed(stamped, 1 / self.fps):
                if picture is None or picture.is_corrupt:
                    damaged.append(time)
                else:
                    reached = time + 1 / self.fps
                    yield Frame(picture, time, (self.width, self.height), self._turn)
        stated, margin = self._end - self._start, slack(self.fps)
        if reached < stated - margin or (damaged and damaged[-1] > reached - margin):
            raise cut_short(self.path, reached, stated)

    def _decoding_threads(self) -> int:
        """Sharing a decoder between threads costs a third more work: do it only if it is slow."""
        light = self.width * self.height <= 1280 * 720
        light &= self.path.stat().st_size / self.frame_count < 16_000
        return 1 if light and cores() <= 2 else min(cores() + 1, 4)


def _decode(container: InputContainer, stream: VideoStream) -> Iterator[av.VideoFrame | None]:
    """Pictures in the order shown, and None for each that cannot be decoded."""
    begun = False
    for packet in container.demux(stream):
        try:
            for picture in stream.decode(packet):
                begun = True
                yield picture
        except av.InvalidDataError:
            if begun:  # a broadcast may start between key frames
                yield None


def _start(container: InputContainer, stream: VideoStream, first: av.VideoFrame) -> float:
    """The timestamp at which a player's clock shows zero: where sound or picture begins."""
    if first.pts is None:
        return 0
    if container.format.name == "avi":  # its timestamps include the decoder's delay
        return first.time - float((stream.start_time or 0) * (stream.time_base or 0))
    return min(first.time, max(container.start_time or 0, 0) / av.time_base)


def _turn(picture: av.VideoFrame) -> Floats:
    """The display matrix, to the nearest quarter turn. It may also mirror."""
    if (stated := picture.side_data.get("DISPLAYMATRIX")) is None:
        return np.eye(2)
    matrix = np.frombuffer(bytes(stated), np.int32).reshape(3, 3)[:2, :2]
    straight = abs(matrix[0, 0]) >= abs(matrix[0, 1])
    return np.where(matrix < 0, -1, 1) * (np.eye(2) if straight else 1 - np.eye(2))


def _ahead(items: Generator[T, None, None], size: int) -> Generator[T, None, None]:
    """Run a generator on a thread of its own, two batches of this size ahead of its reader."""
    queue: Queue[list[T] | Exception | None] = Queue(2)
    unwanted = threading.Event()

    def fill() -> None:
        try:
            with closing(items):
                while batch := list(islice(items, size)):
                    queue.put(batch)
                    if unwanted.is_set():
                        return
            queue.put(None)
        except Exception as error:
            queue.put(error)

    thread = threading.Thread(target=fill, name="decoder", daemon=True)
    thread.start()
    try:
        while (batch := queue.get()) is not None:
            if isinstance(batch, Exception):
                raise batch
            yield from batch
    finally:
        unwanted.set()
        while not queue.empty():
            queue.get()
        thread.join()
