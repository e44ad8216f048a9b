"""A video with a track's points drawn on it, to check the tracker by eye."""

from collections.abc import Iterator
from pathlib import Path

import cv2
from attrs import evolve

from ..errors import FacialScoreError
from ..files import StrPath
from ..terminal import progress
from ..tracking.track import Track
from ..tracking.video import Video
from .face import Image, draw_face
from .movie import write_movie

_ALARM = (255, 90, 70)


def write_overlay(source: Path, track: Track, path: StrPath) -> None:
    """Every frame at its own time. One that the track lacks, or has without a face, says so."""
    if track.points is None or track.layout is None:
        raise FacialScoreError("The tracker gives no points to draw. Leave out --overlay.")
    video, points, layout = Video(source), track.points, track.layout
    drawn = {point for line in layout.outlines for point in line}
    lone = [[point] for part in layout.parts.values() for point in part if point not in drawn]
    layout = evolve(layout, outlines=[*layout.outlines, *lone])
    half = 0.5 / track.fps
    middles = (track.times[1:] + track.times[:-1]) / 2
    times: list[float] = []  # each is known by the time its image is written

    def images() -> Iterator[Image]:
        with progress(f"Drawing {Path(path).name}", video.frame_count) as advance:
            for frame in video.frames():
                image, row = frame.image(), int(middles.searchsorted(frame.time))
                if track.valid[row] and abs(track.times[row] - frame.time) <= half:
                    draw_face(image, points[row : row + 1][0], layout)
                else:
                    size = video.height / 400
                    corner, pen = (round(12 * size), round(32 * size)), round(1 + size)
                    cv2.putText(
                        image, "no face", corner, cv2.FONT_HERSHEY_SIMPLEX, size, _ALARM, pen
                    )
                times.append(frame.time)
                yield image
                advance(1)

    write_movie(path, images(), video.fps, times, track.inputs)
