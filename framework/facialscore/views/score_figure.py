"""The figure of one score: heading, systems of staves, key and dendrograms."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from ..errors import FacialScoreError
from ..model.score import Score
from .canvas import MARGIN, PAGE_HEIGHT, POINTS_PER_MM, Canvas, figures_of
from .dendrograms import draw_dendrograms
from .lanes import EVENT, draw_cuts, draw_points
from .lettering import fitted, width_of
from .ruler import Ruler, duration_text
from .staves import Stave, View, staves_of
from .style import INK, LARGE, MUTED, NORMAL, PHASE_COLOURS, SMALL, styled
from .system import System, scale_ticks

_LEAST_SCALE = 8.0  # points per second, below which phases cannot be told apart
_MOST_SYSTEMS, _MOST_WRAPS = 4, 200
_MOST_STAVES = 40  # in all the systems of an image, which has no pages

Symbol = Callable[[Canvas, float, float], None]


def score_figures(score: Score, view: View, paged: bool = False) -> list[Figure]:
    """One figure or, if `paged`, its pages."""
    return stave_figures(score, staves_of(score, view), view, paged)


def stave_figures(score: Score, staves: list[Stave], view: View, paged: bool) -> list[Figure]:
    width, window = view.width * POINTS_PER_MM - 2 * MARGIN, view.window(score)
    with styled():
        systems = _systems(staves, window, width, view.wrap, paged)
        blocks = [_heading(score, window, width), _key(staves, width, systems[0].ruler.overview)]
        tallest = PAGE_HEIGHT - 60 if paged else math.inf
        blocks += [block for system in systems for block in system.draw(staves, tallest)]
        if view.dendrograms:
            blocks += draw_dendrograms([stave.tier for stave in staves], width)
        return figures_of(blocks, width, paged)


def _systems(
    staves: list[Stave], window: tuple[float, float], width: float, wrap: float | None, paged: bool
) -> list[System]:
    """One system; a few, if that makes the phases legible; or else one overview."""
    names = [width_of(stave.tier.name[:80], NORMAL, bold=True) + 6 for stave in staves]
    names += [width_of(line.title, SMALL) + 16 for each in staves for line in each.lines]
    left = min(max([50, *names]), 0.3 * width)
    band, row = (64, 6.5) if len(staves) <= 2 else (42, 3.2) if len(staves) <= 4 else (30, 2.1)
    labels = (t for stave in staves if stave.lines for t in scale_ticks(stave, band).values())
    room = width - left - max([10, *(width_of(label, SMALL) + 3 for label in labels)])
    begin, end = window
    length = end - begin
    if wrap is None:
        needed = math.ceil(length * _LEAST_SCALE / room)
        most = _MOST_SYSTEMS if paged else min(_MOST_SYSTEMS, _MOST_STAVES // len(staves))
        wrap = 5 * math.ceil(length / needed / 5) if 1 < needed <= most else length
    wrap = min(wrap, length)
    count = math.ceil(min(length / wrap, 1e9) - 0.02)  # a sliver left over joins the last system
    if count > _MOST_WRAPS:
        raise FacialScoreError(
            f"--wrap {wrap:g} makes {count} systems, and the most is {_MOST_WRAPS}. "
            "Wrap later, or choose a window with --from and --to."
        )
    edges = [*(begin + wrap * np.arange(count)), end]
    return [
        System(Ruler(first, last, left, left + room * min((last - first) / wrap, 1)), band, row)
        for first, last in pairwise(edges)
    ]


def _heading(score: Score, window: tuple[float, float], width: float) -> Canvas:
    canvas = Canvas(14)
    facts = duration_text(score.duration)
    if window != View().window(score):
        facts = f"{window[0]:g} to {window[1]:g} s of {facts}"
    room = width - width_of(facts, SMALL) - 10
    title = fitted(score.recording, room, LARGE, bold=True, tail=0.6)
    canvas.text(0, 5, title, size=LARGE, bold=True)
    canvas.note(width, 5.5, facts, "right")
    return canvas


def _key(staves: list[Stave], width: float, overview: bool) -> Canvas:
    canvas, x, y = Canvas(), 0.0, 4.0
    for symbol, text in _entries(staves, overview):
        indent = 12 if symbol else 0
        needed = indent + width_of(text, SMALL)
        if x and x + needed > width:
            x, y = 0, y + 9
        if symbol:
            symbol(canvas, x, y)
        canvas.note(x + indent, y, text)
        x += needed + 8
    canvas.height = y + 8 if x else 0
    return canvas


def _entries(staves: list[Stave], overview: bool) -> Iterator[tuple[Symbol | None, str]]:
    """Only what the picture holds is explained."""
    phases = {phase for stave in staves for phase in stave.intervals["phase"].unique()}
    for phase in PHASE_COLOURS:
        if phase in phases:
            yield partial(_swatch, phase), phase
    marks = [stave.events for stave in staves]
    if any(map(len, marks)) and not overview:
        yield _event, "event"
    marks += [stave.intervals for stave in staves if not stave.tier.tracked]
    statuses = {
        each
        for rows in marks
        for end in ("begin", "end")
        for each in rows[f"{end}_status"].unique()
    }
    if "cut" in statuses:
        yield lambda canvas, x, y: draw_cuts(canvas, np.array(x + 5), np.array(y), 1), "cut end"
    if "interpolated" in statuses:
        yield lambda canvas, x, y: canvas.dots(x + 7, y, 1.4, "white", edge=INK), "interpolated end"
    if any((rows["begin"] == rows["end"]).any() for rows in marks):
        yield lambda canvas, x, y: draw_points(canvas, np.array(x + 7), np.array(y)), "point"
    if any(stave.lines and stave.neutral is not None for stave in staves):
        yield lambda canvas, x, y: canvas.strokes([x, x + 10], [y, y], MUTED, 0.35), "neutral"
    if any(line.unit == "eye distances" for stave in staves for line in stave.lines):
        yield None, "e.d.: eye distances"
    if overview:
        yield None, "Overview: crowded events are counted in columns, up to the number at right."
        if any(stave.tier.tracked for stave in staves):
            yield None, "Curves: range and mean. Phases and modes: share of time."


def _swatch(phase: str, canvas: Canvas, x: float, y: float) -> None:
    hatch = "//////" if phase == "unknown" else None
    canvas.boxes(
        x, x + 10, y - 3, y + 3, PHASE_COLOURS[phase], edge=MUTED, hatch=hatch, linewidth=0.3
    )


def _event(canvas: Canvas, x: float, y: float) -> None:
    canvas.polygons([x, x + 3, x + 7, x + 10], [y + 1.5, y - 1.5, y - 1.5, y + 1.5], EVENT)
