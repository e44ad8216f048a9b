"""Figure 9 of De la Torre and others: the face, the clusters and the gestures, as a video."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import polars as pl
from matplotlib.axes import Axes

from ...arrays import Floats
from ...mining.alphabet import FACE, REST
from ...pipeline.sources import video_of
from ...terminal import progress
from ..face import Image
from ..movie import write_movie
from ..style import FAINT, MUTED, render
from .excerpt import Excerpt
from .exhibit import Exhibit, colours
from .faces import Source, blank, stills
from .gallery import label, sheet

Box = tuple[int, int, int]  # left, top and side

_WIDTH, _HEIGHT, _MARGIN, _TOP, _SIDE, _COLUMN = 1280, 720, 20, 80, 520, 340  # pixels
_STRIPS = 630
_MOST = 24  # prototypes in a column
_MARK = (213, 94, 0)


def write(exhibit: Exhibit, excerpt: Excerpt, path: Path) -> None:
    fps = min(next((t.fps for t in excerpt.starts[0][0].tiers.values() if t.fps), 25), 60)
    times = np.arange(excerpt.begin, excerpt.end, 1 / fps)
    videos = map(video_of, exhibit.study.headers if path.exists() else [])
    inputs = [*exhibit.study.inputs, *filter(None, videos)]
    write_movie(path, _frames(exhibit, excerpt, times), fps, inputs=inputs)


def _frames(exhibit: Exhibit, excerpt: Excerpt, times: Floats) -> Iterator[Image]:
    backdrop, marks = _backdrop(exhibit, excerpt)
    spans = np.array([span for span, _ in marks]).reshape(-1, 2)
    with progress("Drawing", len(times)) as advance:
        for time, face in zip(times, _faces(excerpt, times), strict=True):
            image = backdrop.copy()
            image[_TOP : _TOP + _SIDE, _MARGIN : _MARGIN + _SIDE] = face
            for row in np.flatnonzero((spans[:, 0] <= time) & (time < spans[:, 1])):
                left, top, side = marks[row][1]
                cv2.rectangle(image, (left, top), (left + side, top + side), _MARK, 4)
            x = int(_across(excerpt, time))
            cv2.line(image, (x, _STRIPS - 6), (x, _STRIPS + 66), (0, 0, 0), 2)
            advance(1)
            yield image


def _faces(excerpt: Excerpt, times: Floats) -> Iterator[Image]:
    cuts = times.searchsorted([zero for _, zero in excerpt.starts[1:]])
    for (score, zero), own in zip(excerpt.starts, np.split(times, cuts), strict=True):
        if source := Source.of(score):
            yield from source.views(((time - zero, FACE) for time in own), _SIDE, marked=True)
        else:
            yield from [blank(_SIDE)] * len(own)


def _backdrop(exhibit: Exhibit, excerpt: Excerpt) -> tuple[Image, list[tuple[list[float], Box]]]:
    """All that stands still; and for each occurrence, its span and its prototype's place."""
    page, axes = sheet(_WIDTH, _HEIGHT)
    label(axes, _MARGIN, 16, excerpt.title, _WIDTH - 2 * _MARGIN, 18)
    marks = []
    columns = {
        "Clusters": (exhibit.clusters_of(excerpt.part), excerpt.clusters),
        "Gestures": (exhibit.gestures_of(excerpt.part), excerpt.gestures),
    }
    for number, (title, (whole, shown)) in enumerate(columns.items()):
        left, strip = 2 * _MARGIN + _SIDE + number * (_COLUMN + _MARGIN), _STRIPS + 34 * number
        label(axes, left, _TOP - 24, title, _COLUMN, 16, weight="bold")
        label(axes, _MARGIN, strip + 7, title, 80, 14, color=MUTED)
        if whole["label"].n_unique() > _MOST:
            whole = whole.filter(pl.col("label").is_in(shown["label"].implode()))
        paints = colours(whole["label"]) | {REST: FAINT}
        boxes = _prototypes(axes, exhibit, whole, paints, left)
        rows = shown.select("label", "begin", "end").rows()
        marks += [(span, boxes[name]) for name, *span in rows if name in boxes]
        edges = _across(excerpt, shown.select("begin", "end").to_numpy())
        bars = [(first, last - first) for first, last in edges]
        fills = [paints[name] for name, *_ in rows]
        axes.broken_barh(bars, (strip, 26), facecolors=fills, edgecolors="white", linewidths=0.7)
    pixels = np.frombuffer(render(page, ".rgba", dpi=72), np.uint8).reshape(_HEIGHT, _WIDTH, 4)
    return pixels[..., :3].copy(), marks


def _prototypes(
    axes: Axes, exhibit: Exhibit, table: pl.DataFrame, paints: dict[str, str], left: int
) -> dict[str, Box]:
    kinds = exhibit.kinds(table, _MOST)
    across = next(
        n for n in (2, 3, 4, 5) if math.ceil(len(kinds) / n) * (_COLUMN // n + 20) < _SIDE + 20
    )
    side = _COLUMN // across - 10
    images = stills(exhibit.study, [kind.at(0) for kind in kinds], side)
    boxes = {}
    for number, kind in enumerate(kinds):
        x, y = left + number % across * (side + 10), _TOP + number // across * (side + 30)
        image = images.get(kind.at(0), blank(side))
        axes.imshow(image, extent=(x, x + side, y + side, y), aspect="auto")
        axes.broken_barh([(x, 10)], (y + side + 7, 10), facecolors=paints[kind.label])
        label(axes, x + 14, y + side + 7, kind.label, side - 8, 12 if across < 4 else 10)
        boxes[kind.label] = x, y, side
    return boxes


def _across(excerpt: Excerpt, times: Floats) -> Floats:
    return np.interp(times, [excerpt.begin, excerpt.end], [100, _WIDTH - _MARGIN])
