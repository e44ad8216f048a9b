"""A row for each cluster or gesture: its prototype, other occurrences, and their curves."""

import textwrap

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ..face import Image
from ..lettering import families, fitted, one_line
from ..style import LARGE, MUTED, NORMAL, PALETTE, RULE, SMALL
from .exhibit import STEPS, Exhibit, Kind, Moment
from .faces import stills

_MOST = 48  # rows
_SHARES = (0.05, 0.35, 0.65, 0.95)  # of the prototype's length
_OTHERS, _LINES = 4, 30
_PIXELS = 160
_TILE, _ROW, _TOP, _WORDS, _PLOT, _KEY = 40, 54, 36, 130, 110, 80  # points
_LEFTS = [_WORDS + (_TILE + 2) * n + 8 * (n >= len(_SHARES)) for n in range(len(_SHARES) + _OTHERS)]


def label(
    axes: Axes, x: float, y: float, text: str, room: float, size: float, **how: object
) -> None:
    """Users' text on one line, shortened to its room."""
    text = fitted(text, room, size, tail=0.4)
    axes.text(x, y, text, {"size": size, "family": families(text), "va": "top", **how})


def sheet(width: float, height: float) -> tuple[Figure, Axes]:
    """A figure on which places are points from the top left."""
    page = Figure(figsize=(width / 72, height / 72), dpi=72)
    axes = page.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), autoscale_on=False)
    axes.set_axis_off()
    return page, axes


def figure(exhibit: Exhibit, table: pl.DataFrame, what: str) -> Figure:
    kinds = exhibit.kinds(table, _MOST)
    moments = [
        [kind.at(0, share) for share in _SHARES] + [kind.at(row) for row in _others(kind)]
        for kind in kinds
    ]
    images = stills(exhibit.study, (each for row in moments for each in row), _PIXELS)
    plot = _LEFTS[-1] + _TILE + 10 if images else _WORDS
    page, axes = sheet(plot + _PLOT + _KEY, _TOP + _ROW * len(kinds))
    total = table.select("part", "label").n_unique()
    title = f"{len(kinds)} of {total} {what}" if len(kinds) < total else f"{total} {what}"
    label(axes, 6, 6, title, 200, LARGE, weight="bold")
    headings = {plot: "Curves, in least excursions from neutral"}
    if images:
        headings[_LEFTS[0]] = "Prototype, from begin to end"
        headings[_LEFTS[len(_SHARES)]] = "Other occurrences, at their peak"
    for left, heading in headings.items():
        label(axes, left, _TOP - 12, heading, 200, SMALL, color=MUTED)
    for number, (kind, row) in enumerate(zip(kinds, moments, strict=True)):
        top = _TOP + _ROW * number
        _words(axes, kind, f"{kind.part} {kind.label}" if what == "clusters" else kind.label, top)
        _tiles(axes, row, images, top)
        _curves(axes, kind, plot, top)
    return page


def _words(axes: Axes, kind: Kind, name: str, top: float) -> None:
    label(axes, 6, top, name, _WORDS - 20, NORMAL, weight="bold")
    count = f"{kind.total} occurrence{'s' * (kind.total != 1)}"
    for line, text in enumerate([count, *textwrap.wrap(one_line(kind.note), 40, max_lines=4)]):
        label(axes, 6, top + 10 + 7.5 * line, text, _WORDS - 10, SMALL, color=MUTED)


def _tiles(axes: Axes, moments: list[Moment], images: dict[Moment, Image], top: float) -> None:
    """The prototype's stills share one caption."""
    rooms = [_TILE * len(_SHARES)] + [0] * (len(_SHARES) - 1) + [_TILE] * _OTHERS
    for moment, left, room in zip(moments, _LEFTS, rooms, strict=False):
        if moment in images:
            extent = left, left + _TILE, top + _TILE, top
            axes.imshow(images[moment], extent=extent, aspect="auto", interpolation="none")
            if room:
                caption = f"{moment.recording} {moment.time:.1f}s"
                label(axes, left, top + _TILE + 2, caption, room, 4.5, color=MUTED)


def _others(kind: Kind) -> list[int]:
    """From the most typical to the least, so that the gallery hides no scatter."""
    count = min(_OTHERS, len(kind.rows) - 1)
    return np.linspace(1, len(kind.rows) - 1, count).round().astype(int).tolist()


def _curves(axes: Axes, kind: Kind, left: float, top: float) -> None:
    """The three curves that depart most. The prototype's are bold."""
    curves = kind.curves[:: len(kind.curves) // _LINES + 1]
    sizes = np.median(abs(curves).mean(1), axis=0)
    shown = [each for each in np.argsort(-sizes)[:3] if sizes[each] >= sizes.max() / 4]
    low, high = curves[..., shown].min(initial=-1), curves[..., shown].max(initial=1)
    heights = top + _TILE * (high - curves) / (high - low)
    across = np.broadcast_to(left + np.linspace(0, _PLOT - 16, STEPS), curves.shape[:2])
    for level in {0, int(low), int(high)}:
        y = top + _TILE * (high - level) / (high - low)
        axes.plot(across[0, [0, -1]], [y, y], color=RULE, linewidth=0.2 if level else 0.5)
        if not level or abs(level) > (high - low) / 8:
            label(axes, left + _PLOT - 14, y, str(level), 16, 4.5, color=MUTED, va="center")
    for line, (number, colour) in enumerate(zip(shown, PALETTE, strict=False)):
        lines = np.stack([across, heights[..., number]], axis=2)
        axes.add_collection(LineCollection(list(lines), colors=colour, linewidths=0.3, alpha=0.35))
        axes.plot(*lines[0].T, color=colour, linewidth=1.1)
        name = kind.measures[number].name
        label(axes, left + _PLOT, top + 8 * line, name, _KEY - 4, SMALL, color=colour)
