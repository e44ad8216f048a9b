"""Opening a video's container, and checking that it is whole, before any frame is tracked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ..errors import FacialScoreError

AGAIN = "Copy or export it again."

# FFmpeg would draw text as a terminal does, and follow a playlist to other files.
_TEXT = {"tty", "bin", "xbin", "adf", "idf", "concat", "hls", "dash", "imf"}
_STATES_DURATION = {"mov", "matroska", "flv", "mxf"}  # for others FFmpeg estimates it
_TS_PACKET_BYTES = (188, 192, 204)
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


@contextmanager
def open_video(path: Path, **options: str) -> Iterator[tuple[InputContainer, VideoStream]]:
    options |= {"protocol_whitelist": "file", "pattern_type": "none"}
    try:
        with av.open(f"file:{path}", container_options=options, metadata_errors="replace") as file:
            yield file, _main_stream(path, file)
    except av.FFmpegError as error:
        raise FacialScoreError(
            f"{path} is not a video, or is cut short or damaged ({error.strerror}). "
            f"Check that it plays. {AGAIN}"
        ) from error


def _main_stream(path: Path, container: InputContainer) -> VideoStream:
    """The moving picture that a player shows; cover art is none."""
    if container.format.name in _TEXT:
        raise FacialScoreError(f"{path} is text, not a video. Give a video file.")
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams:
        holds = "only sound" if container.streams.audio else "no pictures"
        raise FacialScoreError(f"{path} holds {holds}. Give a video of a face.")
    stream = max(streams, key=lambda each: bool(each.disposition & Disposition.default))
    if stream.codec_context is None:
        raise FacialScoreError(f"{path} has an unknown codec. Export it as H.264.")
    return stream


def inspect(
    path: Path, container: InputContainer, stream: VideoStream, fps: float
) -> tuple[int, float]:
    """The number of frames and the last one's timestamp, found without decoding.

    A file that ends before it should is refused.
    """
    count, last, ends, broken = 0, 0, dict[int, int](), False
    for packet in container.demux():
        if packet.size:
            index, stamp = packet.stream_index, packet.pts or packet.dts or 0
            if index == stream.index and not packet.is_discard:
                count += 1
                last = stamp
            ends[index] = max(stamp + (packet.duration or 0), ends.get(index, 0))
            broken = packet.is_corrupt
    seconds = {i: float(end * (container.streams[i].time_base or 0)) for i, end in ends.items()}
    kind, tick = container.format.name.split(",")[0], float(stream.time_base or 0)
    reached, stated = seconds.get(stream.index, 0), 0.0
    if kind == "avi":
        stated = stream.frames * tick
    elif kind == "mov" and count < stream.frames:
        stated = (stream.duration or 0) * tick
    elif kind in _STATES_DURATION:
        reached, stated = max(seconds.values(), default=0), (container.duration or 0) / av.time_base
    elif kind == "mpeg":
        broken = _ends_within_a_packet(path)
    elif kind == "mpegts":
        broken = all(path.stat().st_size % size for size in _TS_PACKET_BYTES)
    elif kind == "asf":
        broken = path.stat().st_size < _stated_size(path)
    if broken or 0 < reached < stated - slack(fps):
        start = (container.start_time or 0) / av.time_base
        raise cut_short(path, reached - start, stated - start)
    return count, last * tick


def slack(fps: float) -> float:
    """The seconds by which a whole file may fall short of what it states."""
    return max(0.25, 3 / fps)


def cut_short(path: Path, reached: float, stated: float) -> FacialScoreError:
    of = f" of its {stated:.1f} s" if stated > reached + 0.1 else ""
    return FacialScoreError(
        f"{path} is cut short: it breaks off after {reached:.1f} s{of}. {AGAIN}"
    )


def _ends_within_a_packet(path: Path) -> bool:
    """Only the raw packets of an MPEG program stream show it."""
    broken = False
    with open_video(path, fflags="+noparse+nofillin") as (container, _):
        for packet in container.demux():
            broken = packet.is_corrupt if packet.size else broken
    return broken


def _stated_size(path: Path) -> int:
    """A WMV file's size by its own header, which FFmpeg does not pass on."""
    with path.open("rb") as file:
        _, _, properties = file.read(1 << 16).partition(_ASF_PROPERTIES)
    return int.from_bytes(properties[24:32], "little")
