"""Writes pictures as a video."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

import av

from ..arrays import Floats
from ..errors import FacialScoreError
from ..files import StrPath, writing
from .face import Image

SUFFIXES = (".mp4", ".mov", ".mkv")
_TICK = Fraction(1, 90_000)


def check_movie_name(path: StrPath) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise FacialScoreError(f"{path} names no video format. End it in {', '.join(SUFFIXES)}.")


def write_movie(
    path: StrPath,
    frames: Iterable[Image],
    fps: float,
    times: Floats | Sequence[float] | None = None,
    inputs: Iterable[Path] = (),
) -> None:
    """H.264 from RGB images of one size: evenly spaced, or at their own `times` in seconds."""
    check_movie_name(path)
    with writing(path, inputs) as scratch, av.open(scratch, "w") as container:
        rate, how = Fraction(fps).limit_denominator(1001), {"crf": "18", "preset": "veryfast"}
        stream = container.add_stream("libx264", rate, how)
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", _TICK
        for number, image in enumerate(frames):
            if not number:
                stream.height, stream.width = (side - side % 2 for side in image.shape[:2])
            frame = av.VideoFrame.from_ndarray(image[: stream.height, : stream.width], "rgb24")
            frame.pts = round((number / fps if times is None else times[number]) / _TICK)
            frame.time_base = _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
