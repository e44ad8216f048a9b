"""A video file as a stream of upright, timed frames."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from queue import Queue
from typing import TypeVar

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ..arrays import Floats
from ..errors import FacialScoreError, warn
from ..files import StrPath, check_input
from .clock import timed
from .frame import Frame

T = TypeVar("T")

_AGAIN = "Copy or export it again."
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as a terminal does
_LISTS = {"concat", "hls", "dash", "imf"}


class Video:
    """Opening checks that the file is a whole video.

    `width` and `height` are those of the picture as a player shows it: upright, and with square
    pixels. `frame_count` and `fps` are as the container states them; frames carry the true times.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        check_input(self.path)
        with self._open() as (container, stream):
            self.fps = float(stream.guessed_rate or stream.average_rate or 25)
            self.frame_count = self._count_frames(container, stream)
        with self._open() as (container, stream):
            first = next((each for each in _decode(container, stream) if each), None)
            if first is None:
                raise FacialScoreError(f"{self.path} is damaged: no frame can be read. {_AGAIN}")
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
        yield from _ahead(self._frames(damaged))
        if damaged and not self._warned:
            self._warned = True
            warn(
                f"{self.path} is damaged, first at about {damaged[0]:.1f} s. Frames that cannot be "
                f"read are left out, and those just after them may be distorted. {_AGAIN}"
            )

    def _frames(self, damaged: list[float]) -> Generator[Frame, None, None]:
        with self._open() as (container, stream):
            stream.thread_type = "AUTO"
            stamped = (
                (None if each is None or each.pts is None else each.time - self._start, each)
                for each in _decode(container, stream)
            )
            for time, picture in timed(stamped, 1 / self.fps):
                if picture is None or picture.is_corrupt:
                    damaged.append(time)
                else:
                    yield Frame(picture, time, (self.width, self.height), self._turn)

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, VideoStream]]:
        try:
            with av.open(
                f"file:{self.path}",
                container_options={"protocol_whitelist": "file", "pattern_type": "none"},
                metadata_errors="replace",
            ) as container:
                yield container, self._stream(container)
        except av.FFmpegError as error:
            raise FacialScoreError(
                f"{self.path} is not a video, or is cut short or damaged ({error.strerror}). "
                f"Check that it plays. {_AGAIN}"
            ) from error

    def _stream(self, container: InputContainer) -> VideoStream:
        """The main moving picture; cover art is none."""
        if container.format.name in _TEXT_FORMATS | _LISTS:
            raise FacialScoreError(f"{self.path} is text, not a video. Give a video file.")
        streams = [
            each
            for each in container.streams.video
            if not each.disposition & Disposition.attached_pic
        ]
        if not streams:
            holds = "only sound" if container.streams.audio else "no pictures"
            raise FacialScoreError(f"{self.path} holds {holds}. Give a video of a face.")
        stream = max(streams, key=lambda each: bool(each.disposition & Disposition.default))
        if stream.codec_context is None:
            raise FacialScoreError(f"{self.path} has an unknown codec. Export it as H.264.")
        return stream

    def _count_frames(self, container: InputContainer, stream: VideoStream) -> int:
        """Go through the file without decoding, and refuse it if it ends before it should."""
        count, ends, broken = 0, dict[int, int](), False
        for packet in container.demux():
            if packet.size:
                index = packet.stream_index
                count += index == stream.index and not packet.is_discard
                end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                ends[index] = max(end, ends.get(index, end))
                broken = packet.is_corrupt
        seconds = {i: float(end * (container.streams[i].time_base or 0)) for i, end in ends.items()}
        reached, stated = max(seconds.values(), default=0), (container.duration or 0) / av.time_base
        if container.format.name == "avi":  # FFmpeg shortens its duration to fit a cut file
            reached, stated = seconds.get(stream.index, 0), stream.frames / self.fps
        if count < stream.frames and "mp4" in container.format.name:
            reached = seconds.get(stream.index, 0)
            stated = float((stream.duration or 0) * (stream.time_base or 0))
        if broken or 0 < reached < stated - max(0.25, 3 / self.fps):
            of = f" of its {stated:.1f} s" if stated > reached else ""
            raise FacialScoreError(
                f"{self.path} is cut short: it breaks off after {reached:.1f} s{of}. {_AGAIN}"
            )
        return count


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


def _ahead(items: Generator[T, None, None], room: int = 4) -> Generator[T, None, None]:
    """Run a generator on a thread of its own, at most `room` items ahead of its reader."""
    queue: Queue[T | Exception | None] = Queue(room)
    unwanted = threading.Event()

    def fill() -> None:
        try:
            with closing(items):
                for item in items:
                    queue.put(item)
                    if unwanted.is_set():
                        return
            queue.put(None)
        except Exception as error:
            queue.put(error)

    thread = threading.Thread(target=fill, name="decoder", daemon=True)
    thread.start()
    try:
        while (item := queue.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        unwanted.set()
        while not queue.empty():
            queue.get()
        thread.join()
