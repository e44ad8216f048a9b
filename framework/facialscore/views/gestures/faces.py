"""The face at given moments: from its video, else from its landmarks, else from its score."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...errors import FacialScoreError
from ...model.score import Score
from ...model.study import Study
from ...pipeline.sources import track_of, video_of
from ...synthesis.face import synthesise
from ...tracking.frame import Frame
from ...tracking.track import Track
from ...tracking.video import Video
from ..face import Image, draw_face, portrait
from .exhibit import Moment

_BLANK = 240
_DECODED = 300  # seconds: the stills of a longer video are drawn, to spare decoding it


class Source(NamedTuple):
    """A recording's landmarks, their `times` on the score's clock, and its video if it has one."""

    track: Track
    times: Floats
    video: Path | None

    @classmethod
    def of(cls, score: Score) -> "Source | None":
        if (track := track_of(score)) and track.points is not None:
            fps = score.provenance.get("recipe", {}).get("fps") or track.fps
            return cls(track, track.times * track.fps / fps, video_of(score))
        with suppress(FacialScoreError):
            track = synthesise(score, 30, {}, still_head=False)
            return cls(track, track.times, None)
        return None

    def views(
        self, requests: Iterable[tuple[float, str]], size: int, marked: bool
    ) -> Iterator[Image]:
        """Square pictures of parts, at rising times. `marked` puts landmarks on a video."""
        frames = self._frames()
        reached, frame = -1, None
        with closing(frames):
            for time, part in requests:
                number = max(int(self.times.searchsorted(time + 1e-3, "right")) - 1, 0)
                for _ in range(number - reached if self.video else 0):
                    frame = next(frames, frame)
                reached = number
                yield self._view(number, frame, part, size, marked)

    def _frames(self) -> Generator[Frame, None, None]:
        if self.video:
            yield from Video(self.video).frames()

    def _view(self, number: int, frame: Frame | None, part: str, size: int, marked: bool) -> Image:
        track, layout = self.track, self.track.layout
        assert track.points is not None and layout is not None
        if place := self._place(number, part):
            centre, face = place
        elif frame is not None:
            centre, face = np.array(frame.size) / 2, max(frame.size) / 1.5
        else:
            return blank(size)
        side = max(face, 1e-9) * (0.6 if part in layout.parts else 1.5)
        scale, corner = size / side, centre - side / 2
        points = (track.points[number : number + 1][0, :, :2] - corner) * scale
        if not track.valid[number]:
            points[:] = np.nan
        if frame is None:
            return portrait(points, layout, size, 0.6 * face * scale)
        image = frame.crop(np.column_stack([np.eye(2) / scale, corner]), (size, size))
        x, y = corner[:, None] + np.arange(size) / scale
        image[(y < 0) | (y > frame.size[1])] = image[:, (x < 0) | (x > frame.size[0])] = _BLANK
        if marked:
            draw_face(image, points, layout)
        return image

    def _place(self, number: int, part: str) -> tuple[Floats, float] | None:
        """The part's centre and the face's size, if it is seen.

        For the whole face they are means over a second, so that a nod shows.
        """
        track, layout = self.track, self.track.layout
        assert track.points is not None and layout is not None
        reach = 0 if part in layout.parts else round(track.fps / 2)
        near = slice(max(number - reach, 0), number + reach + 1)
        used = sorted(layout.shape) or slice(None)
        seen = np.ma.masked_invalid(track.points[near][track.valid[near]][..., :2])
        if not seen[:, used].count():
            return None
        usual = seen.mean(0)
        whole, own = usual[used], usual[layout.parts.get(part, used)]
        return ((own.min(0) + own.max(0)) / 2).filled(0), (whole.max(0) - whole.min(0)).max()


def blank(size: int) -> Image:
    return np.full((size, size, 3), _BLANK, np.uint8)


def stills(study: Study, moments: Iterable[Moment], size: int) -> dict[Moment, Image]:
    """None is made for a recording without a face."""
    wanted = defaultdict(list)
    for moment in sorted(set(moments)):
        wanted[moment.recording].append(moment)
    images: dict[Moment, Image] = {}
    for name, own in wanted.items():
        if source := Source.of(study[name]):
            source = source._replace(video=None) if own[-1].time > _DECODED else source
            images |= zip(own, source.views((each[1:] for each in own), size, False), strict=True)
    return images
