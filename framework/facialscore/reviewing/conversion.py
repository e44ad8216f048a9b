"""Video as a browser needs it, on the clock that tracking used."""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from fractions import Fraction
from typing import IO

import av
import numpy as np

from ..arrays import Floats
from ..tracking.container import open_video
from ..tracking.video import Video

_PLAYED = {"mov": ("h264", "hevc", "vp9", "av1"), "matroska": ("h264", "vp8", "vp9", "av1")}
_SOUNDS = ("aac", "mp3", "mp3float", "opus", "vorbis", "flac")
_LONGEST_SIDE = 1280
_TICKS = 90_000


def played_times(video: Video) -> Floats | None:
    """Each frame's time, if browsers play the file and a seek to a frame's middle shows it."""
    with open_video(video.path) as (container, stream):
        codec, kind = stream.codec_context, container.format.name.split(",")[0]
        usual = (
            codec.codec.canonical_name in _PLAYED.get(kind, ())
            and codec.pix_fmt in ("yuv420p", "yuvj420p")
            and len(container.streams.video) == 1
            and all(each.name in _SOUNDS for each in container.streams.audio[:1])
            and not container.start_time
        )
        if not usual:
            return None
        packets = (each for each in container.demux(stream) if each.size and not each.is_discard)
        stamps = np.array([(each.pts, each.duration or 0) for each in packets], float)
        times, lengths = (stamps[stamps[:, 0].argsort()] * float(stream.time_base or 0)).T
    # Matroska gives each frame the usual length, which can hide a frame that follows early.
    hidden = kind == "matroska" and ((times + lengths)[:-2] > (times[1:-1] + times[2:]) / 2).any()
    return times if times[0] >= 0 and (np.diff(times) > 0).all() and not hidden else None


def convert(video: Video, file: IO[bytes], report: Callable[[float], None]) -> Floats:
    """Write upright H.264 that is quick to seek in, and return its frames' times."""
    scale = max(1, max(video.width, video.height) / _LONGEST_SIDE)
    width, height = (max(2, round(side / scale / 2) * 2) for side in (video.width, video.height))
    steps = np.array([video.width / width, video.height / height])
    place = np.column_stack([np.diag(steps), (steps - 1) / 2])
    times: list[float] = []
    with av.open(file, "w", "mp4") as output, closing(video.frames()) as frames:
        settings = {"crf": "19", "preset": "superfast", "g": "12", "bf": "0"}
        stream = output.add_stream("libx264", max(1, round(video.fps)), settings)
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        stream.codec_context.time_base = stream.time_base = Fraction(1, _TICKS)
        sound = _sound(video, output)
        heard = next(sound, np.inf)
        for frame in frames:
            picture = av.VideoFrame.from_ndarray(frame.crop(place, (width, height)), "rgb24")
            picture.pts = round(frame.time * _TICKS) if times else 0
            picture.time_base = stream.codec_context.time_base
            output.mux(stream.encode(picture))
            times.append(frame.time)
            while heard < frame.time:
                heard = next(sound, np.inf)
            report(len(times) / video.frame_count)
        sound.close()
        output.mux(stream.encode())
    return np.array(times)


def _sound(video: Video, output: av.container.OutputContainer) -> Generator[float, None, None]:
    """Adds a sound track, and copies a little more of it at each step. Yields the time reached."""
    with open_video(video.path) as (container, _):
        if not container.streams.audio or not container.streams.audio[0].codec_context:
            return
        stream = output.add_stream("aac", 48_000, layout="stereo")
        yield 0
        graph = None
        with suppress(av.FFmpegError):  # damaged sound ends there, and the picture goes on
            for frame in container.decode(audio=0):
                if graph is None:
                    graph = _steady(frame, max(container.start_time or 0, 0) / av.time_base)
                graph.push(frame)
                with suppress(av.BlockingIOError):
                    while isinstance(piece := graph.pull(), av.AudioFrame):
                        output.mux(stream.encode(piece))
                        yield piece.time or 0


def _steady(first: av.AudioFrame, start: float) -> av.filter.Graph:
    """Sound from time zero, with silence wherever the source has a gap."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(
        sample_rate=first.sample_rate,
        format=first.format.name,
        layout=first.layout.name,
        time_base=first.time_base,
    )
    graph.link_nodes(
        source,
        graph.add("asetpts", f"PTS-{start}/TB"),
        graph.add("aresample", "48000:async=1:first_pts=0"),
        graph.add("abuffersink"),
    ).configure()
    return graph
