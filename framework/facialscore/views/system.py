"""One system of a score: its staves, one below the other, over a stretch of time."""

import math

import numpy as np
import polars as pl
from attrs import frozen

from ..arrays import Floats
from .bands import Line
from .canvas import Canvas
from .lanes import draw_lanes
from .lettering import fitted
from .ruler import Ruler, round_step
from .staves import Stave, mode_count, touching
from .style import CURVE_COLOURS, CURVE_DASHES, FAINT, MUTED, NORMAL, PHASE_COLOURS, RULE, SMALL

MODE = "#44546a"
_NAME, _KEY = 9.0, 7.0  # heights of a tier's name, and of a curve's
_STRIP = 10.0  # the height of phases without a curve
_SHADES = 4


@frozen
class System:
    """`band` is the height of a stave's curves, and `row` that of one mode."""

    ruler: Ruler
    band: float
    row: float

    def draw(self, staves: list[Stave], tallest: float) -> list[Canvas]:
        """One block or, where the staves are too tall, several with a time axis each."""
        blocks = [Canvas()]
        for drawn in map(self._stave, staves):
            if blocks[-1].height and blocks[-1].height + drawn.height > tallest:
                blocks.append(Canvas())
            blocks[-1].append(drawn)
        for block in blocks:
            block.append(self.ruler.axis())
        return blocks

    def _stave(self, stave: Stave) -> Canvas:
        ruler, tier, canvas = self.ruler, stave.tier, Canvas()
        intervals, events, runs = (
            rows.filter(touching(ruler.begin, ruler.end))
            for rows in (stave.intervals, stave.events, stave.runs)
        )
        canvas.strokes([0, ruler.right], [0, 0], RULE, 0.3)
        name = fitted(tier.name, ruler.left - 5, NORMAL, bold=True, tail=0.4)
        canvas.text(0, 7, name, size=NORMAL, bold=True)
        named = 2 + _NAME
        y = draw_lanes(canvas, events, True, ruler, 2, named)
        if not tier.tracked:
            y = draw_lanes(canvas, intervals, False, ruler, y, named)
            intervals = intervals.clear()
        if tier.tracked or stave.lines:
            y += 1
            height = self.band + self.ruler.overview * _STRIP if stave.lines else _STRIP
            self._band(canvas, stave, intervals, y, y + height)
            y = max(y + height, self._key(canvas, stave, max(y, named), y + height))
        if count := mode_count(tier, stave.runs["mode"].unique()):
            y = self._modes(canvas, runs, count, y + 2)
        canvas.height = max(y, named + 1) + (4 if tier.tracked else 1)
        if not tier.tracked:
            canvas.grid(ruler.x(list(ruler.ticks())), FAINT)
        return canvas

    def _band(
        self, canvas: Canvas, stave: Stave, intervals: pl.DataFrame, top: float, bottom: float
    ) -> None:
        ruler = self.ruler
        phases = {phase: rows for (phase,), rows in intervals.group_by("phase")}
        if self.ruler.overview and len(intervals):
            whole, bottom = bottom, bottom - _STRIP
            self._phase_shares(canvas, phases, bottom, whole)
        for phase, colour in PHASE_COLOURS.items():
            if phase == "unknown" and phase in phases:
                spans = ruler.spans(phases[phase], least=0 if self.ruler.overview else 0.4)
                canvas.boxes(*spans, top, bottom, colour, edge=MUTED, hatch="//////", linewidth=0)
            elif phase in phases and phase != "rest" and not self.ruler.overview:
                canvas.boxes(*ruler.spans(phases[phase]), top, bottom, colour)
        if ruler.scale > 40:  # two intervals of one phase may meet
            xs = ruler.x(intervals["begin"])
            canvas.strokes([xs, xs], [top, bottom], "white", 0.3)
        observed = ruler.x([stave.tier.begin, stave.tier.end])
        canvas.boxes(observed[0], observed[1], top, bottom, "none", edge=RULE)
        if any(np.isfinite(line.values).any() for line in stave.lines):
            self._curves(canvas, stave, top, bottom)

    def _phase_shares(
        self, canvas: Canvas, phases: dict[str, pl.DataFrame], top: float, bottom: float
    ) -> None:
        xs = self.ruler.x(self.ruler.columns())
        base = np.full(len(xs) - 1, bottom)
        for phase, colour in PHASE_COLOURS.items():
            if phase in phases and phase != "rest":
                reach = base - (bottom - top) * self.ruler.shares(phases[phase])
                hatch = {"edge": MUTED, "hatch": "//////"} if phase == "unknown" else {}
                canvas.boxes(xs[:-1], xs[1:], reach, base, colour, linewidth=0, **hatch)
                base = reach
        canvas.boxes(xs[0], xs[-1], top, bottom, "none", edge=RULE)

    def _curves(self, canvas: Canvas, stave: Stave, top: float, bottom: float) -> None:
        ruler = self.ruler

        def y(values: Floats | float) -> Floats:
            return np.asarray(np.interp(values, [stave.low, stave.high], [bottom, top]))

        if stave.neutral is not None:
            level = y(stave.neutral)
            canvas.strokes([ruler.left, ruler.right], [level, level], MUTED, 0.35)
        for number, line in reversed(list(enumerate(self._shown(stave)))):
            if self.ruler.overview:
                x0, x1, low, mean, high = _envelope(line, ruler)
                known = np.isfinite(mean)
                canvas.boxes(x0[known], x1[known], y(high[known]), y(low[known]), RULE, alpha=0.6)
                canvas.curve((x0 + x1) / 2, y(mean), *_look(0))
            else:
                times, values = _within(line, ruler)
                canvas.curve(ruler.x(times), y(values), *_look(number))
        ticks = scale_ticks(stave, bottom - top)
        levels = y(np.array(list(ticks)))
        canvas.strokes([ruler.right, ruler.right + 1.5], [levels, levels], MUTED)
        for level, label in zip(levels, ticks.values(), strict=True):
            canvas.note(ruler.right + 3, level, label)

    def _shown(self, stave: Stave) -> list[Line]:
        return stave.lines[:1] if self.ruler.overview else stave.lines

    def _key(self, canvas: Canvas, stave: Stave, top: float, bottom: float) -> float:
        """The curves' names, in the margin. Returns where they end."""
        lines, right = [line for line in self._shown(stave) if line.name], self.ruler.left - 4
        y = max(top, (top + bottom - _KEY * len(lines)) / 2)
        for number, line in enumerate(lines):
            canvas.strokes([right - 9, right], [y + _KEY / 2] * 2, *_look(number))
            canvas.note(right - 11, y + _KEY / 2, fitted(line.title, right - 11, SMALL), "right")
            y += _KEY
        return y

    def _modes(self, canvas: Canvas, runs: pl.DataFrame, count: int, top: float) -> float:
        """The paper's score: a row for each mode, with mode 0 lowest."""
        ruler = self.ruler
        height = min(count * max(self.row, min(9 / count, 4.5)), 16 * self.row)
        row, bottom = height / count, top + height
        stripes = bottom - row * np.arange(0, min(count, 64), 2)
        canvas.boxes(ruler.left, ruler.right, stripes - row, stripes, FAINT)
        if self.ruler.overview:
            xs = ruler.x(ruler.columns())
            for (mode,), own in runs.sort("mode").group_by("mode", maintain_order=True):
                shades, base = np.ceil(ruler.shares(own) * _SHADES - 0.1), bottom - row * mode
                for shade in range(1, _SHADES + 1):
                    x0, x1 = xs[:-1][shades == shade], xs[1:][shades == shade]
                    canvas.boxes(x0, x1, base - row, base, MODE, alpha=shade / _SHADES)
        else:
            bases = bottom - row * runs["mode"].to_numpy()
            x0, x1 = ruler.spans(runs, least=0.2)
            parted = np.where(x1 - x0 > 2, x1 - 0.4, x1)  # two runs of one mode may meet
            canvas.boxes(x0, parted, bases - row, bases, MODE)
        for mode in range(count) if row >= 5.5 else sorted({0, count - 1}):
            middle = bottom - row * (mode + 0.5)
            canvas.note(
                ruler.left - 2, middle + (count == 2) * (0.8 - 1.6 * mode), str(mode), "right"
            )
        canvas.note(ruler.left - 15, (top + bottom) / 2, "mode", "right")
        return bottom


def scale_ticks(stave: Stave, height: float) -> dict[float, str]:
    """Round values, at least two where their labels have room."""
    low, high = stave.low, stave.high
    for gap in (max(9, height / 5), 6.2):
        step = round_step((high - low) * gap / height)
        ticks = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
        if len(ticks) > 1:
            break
    return {tick: f"{tick:.10g}".replace("-", "\N{MINUS SIGN}") for tick in ticks}


def _look(number: int) -> tuple[str, float, tuple[float, ...]]:
    """The colour, width and dashes of a stave's first, second, ... line."""
    return CURVE_COLOURS[number], 0.55 if number else 0.75, CURVE_DASHES[number]


def _within(line: Line, ruler: Ruler) -> tuple[Floats, Floats]:
    """The line's samples on this ruler, carried on to its edges."""
    if not len(line.times):
        return line.times, line.values
    inside = line.times[(line.times > ruler.begin) & (line.times < ruler.end)]
    edges = np.clip([ruler.begin, ruler.end], line.times[0], line.times[-1])
    times = np.concatenate([edges[:1], inside, edges[1:]])
    return times, np.interp(times, line.times, line.values)


def _envelope(line: Line, ruler: Ruler) -> tuple[Floats, ...]:
    """Each column's edges, and its least, mean and greatest value: NaN if it has none."""
    edges = ruler.columns()
    cuts = line.times.searchsorted(edges)
    filled, values = np.flatnonzero(np.diff(cuts)), line.values[: cuts[-1]]
    low, high = (each.reduceat(values, cuts[filled]) for each in (np.fmin, np.fmax))
    total, count = (
        np.add.reduceat(each, cuts[filled])
        for each in (np.nan_to_num(values), 1.0 * np.isfinite(values))
    )
    xs = ruler.x(edges)
    return xs[filled], xs[filled + 1], low, total / np.where(count, count, np.nan), high
