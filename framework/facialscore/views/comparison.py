"""Several segmenters' cuts of one recording, one above another, and their agreement."""

import math
from collections.abc import Mapping

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..errors import FacialScoreError
from ..model.score import Score
from .canvas import POINTS_PER_MM, Canvas, figures_of
from .lettering import one_line
from .style import FAINT, INK, LARGE, MUTED, NORMAL, styled

_WIDTH, _LEFT = 180 * POINTS_PER_MM, 86.0
_CURVE, _LANE, _ROW = 16.0, 13.0, 10.0
_MODES = [to_hex(colour) for colour in colormaps["Set3"](range(12))]
_MEASURES = {
    "change_f1": "Changes of mode, F1",
    "mode_ari": "Modes, adjusted Rand",
    "event_f1": "Events, F1",
    "kappa": "Frames in events, kappa",
}


def comparison_figure(
    scores: Mapping[str, Score], table: pl.DataFrame, begin: float | None, end: float | None
) -> Figure:
    first = next(iter(scores.values()))
    start = min(tier.begin for tier in first.tiers.values())
    window = max(start, begin or start), min(first.duration, math.inf if end is None else end)
    if not window[0] < window[1]:
        raise FacialScoreError(
            f"Nothing was recorded in that time. Keep --from and --to within {start:g} to "
            f"{first.duration:g} s."
        )
    with styled():
        title = Canvas(26)
        title.text(0, 5, _short(first.recording, 80), size=LARGE, bold=True)
        title.note(0, 16, "Colours are each segmenter's own modes. Black bars are its events.")
        staves = [_stave(scores, tier, window) for tier in first.tiers]
        pairs = [_measures(rows) for rows in table.partition_by("a", "b")]
        return figures_of([title, *staves, _ruler(window), *pairs], _WIDTH)[0]


def _short(text: str, most: int) -> str:
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most - 1]}\u2026"


def _place(times: object, window: tuple[float, float]) -> np.ndarray:
    return np.interp(np.asarray(times, float), window, (_LEFT, _WIDTH))


def _stave(scores: Mapping[str, Score], tier: str, window: tuple[float, float]) -> Canvas:
    canvas, first = Canvas(_CURVE + _LANE * len(scores) + 8), next(iter(scores.values()))
    canvas.text(0, _CURVE / 2, _short(tier, 20), size=NORMAL, bold=True)
    _draw_curves(canvas, first, tier, window)
    visible = pl.col("tier") == tier, pl.col("end") > window[0], pl.col("begin") < window[1]
    for number, (name, score) in enumerate(scores.items()):
        top = _CURVE + number * _LANE
        canvas.note(_LEFT - 4, top + 4, _short(name, 26), "right")
        runs = score.mode_runs.filter(*visible).drop_nulls("mode")
        for rows in runs.partition_by("mode"):
            colour = _MODES[rows["mode"][0] % len(_MODES)]
            canvas.boxes(*_edges(rows, window), top, top + 8, colour)
        canvas.boxes(*_edges(score.events.filter(*visible), window), top + 8.8, top + 10.8, INK)
    return canvas


def _draw_curves(canvas: Canvas, score: Score, tier: str, window: tuple[float, float]) -> None:
    """Those in the tier's unit, each about its median, on one scale."""
    lines = []
    for name, curve in score.curves.items():
        if tier in (name, name.rpartition(".")[0]) and curve.unit == score.tiers[tier].unit:
            shown = (window[0] <= curve.times) & (curve.times <= window[1])
            if np.isfinite(values := curve.values[shown]).any():
                lines.append((_place(curve.times[shown], window), values - np.nanmedian(values)))
    for x, values in lines:
        scale = min(np.nanmin(y) for _, y in lines), max(np.nanmax(y) for _, y in lines)
        canvas.curve(x, np.interp(values, scale, (_CURVE - 2, 0)), MUTED, 0.4)


def _edges(rows: pl.DataFrame, window: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    return _place(rows["begin"], window), _place(rows["end"], window)


def _ruler(window: tuple[float, float]) -> Canvas:
    canvas = Canvas(20)
    ticks = np.asarray(MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(*window))
    ticks = ticks[(window[0] <= ticks) & (ticks <= window[1])]
    places = _place(ticks, window)
    canvas.strokes([_LEFT, _WIDTH], [0, 0], MUTED)
    canvas.strokes([places, places], [0, 3], MUTED)
    canvas.note(_LEFT - 10, 8, "Seconds", "right")
    for tick, x in zip(ticks, places, strict=True):
        canvas.note(x, 8, f"{tick:g}", "right" if x > _WIDTH - 8 else "center")
    return canvas


def _measures(rows: pl.DataFrame) -> Canvas:
    """One pair's agreement over the whole recording, as bars from 0 to 1."""
    canvas, column = Canvas(_ROW * (len(rows) + 3.5)), (_WIDTH - _LEFT) / len(_MEASURES)
    pair = " and ".join(_short(rows[side][0], 40) for side in "ab")
    canvas.text(0, 6, f"Agreement of {pair}, over the whole recording", size=NORMAL, bold=True)
    middles = _ROW * (np.arange(len(rows)) + 2.8)
    for tier, y in zip(rows["tier"], middles, strict=True):
        canvas.text(_LEFT - 4, y, _short(tier, 24), "right")
    for number, (name, title) in enumerate(_MEASURES.items()):
        left, full = _LEFT + number * column, column - 28
        lengths = rows[name].fill_null(0).clip(0).to_numpy() * full
        canvas.note(left, _ROW * 1.8, title)
        canvas.boxes(left, left + full, middles - 3, middles + 3, FAINT)
        canvas.boxes(left, left + lengths, middles - 3, middles + 3, MUTED)
        for value, y in zip(rows[name], middles, strict=True):
            canvas.text(left + full + 3, y, "none" if value is None else f"{value:.2f}")
    return canvas
