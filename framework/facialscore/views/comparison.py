"""Several segmenters' cuts of one recording, one above another, and their agreement."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ..model.score import Score
from .canvas import POINTS_PER_MM, Canvas, figures_of
from .lettering import fitted
from .ruler import Ruler
from .staves import View, touching
from .style import FAINT, INK, LARGE, MUTED, NORMAL, SMALL, styled

_WIDTH, _LEFT = 180 * POINTS_PER_MM, 86.0
_OVERHANG = 10.0  # of the last tick's label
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
    view = View(begin, end)
    view.check_shows([first])
    ruler = Ruler(*view.window(first), _LEFT, _WIDTH - _OVERHANG)
    with styled():
        title = Canvas(26)
        title.text(0, 5, fitted(first.recording, _WIDTH, LARGE, bold=True), size=LARGE, bold=True)
        title.note(0, 16, "Colours are each segmenter's own modes. Black bars are its events.")
        staves = [_stave(scores, tier, ruler) for tier in first.tiers]
        pairs = [_measures(rows) for rows in table.partition_by("a", "b")]
        return figures_of([title, *staves, ruler.axis(), *pairs], _WIDTH)[0]


def _stave(scores: Mapping[str, Score], tier: str, ruler: Ruler) -> Canvas:
    canvas, first = Canvas(_CURVE + _LANE * len(scores) + 8), next(iter(scores.values()))
    canvas.text(0, _CURVE / 2, fitted(tier, _LEFT - 4, NORMAL, bold=True), size=NORMAL, bold=True)
    _draw_curves(canvas, first, tier, ruler)
    visible = pl.col("tier") == tier, touching(ruler.begin, ruler.end)
    for number, (name, score) in enumerate(scores.items()):
        top = _CURVE + number * _LANE
        canvas.note(_LEFT - 4, top + 4, fitted(name, _LEFT - 4, SMALL), "right")
        runs = score.mode_runs.filter(*visible).drop_nulls("mode")
        for rows in runs.partition_by("mode"):
            colour = _MODES[rows["mode"][0] % len(_MODES)]
            canvas.boxes(*ruler.spans(rows), top, top + 8, colour)
        canvas.boxes(*ruler.spans(score.events.filter(*visible)), top + 8.8, top + 10.8, INK)
    return canvas


def _draw_curves(canvas: Canvas, score: Score, tier: str, ruler: Ruler) -> None:
    """Those in the tier's unit, each about its median, on one scale."""
    lines = []
    for name, curve in score.curves.items():
        if tier in (name, name.rpartition(".")[0]) and curve.unit == score.tiers[tier].unit:
            shown = (ruler.begin <= curve.times) & (curve.times <= ruler.end)
            if np.isfinite(values := curve.values[shown]).any():
                lines.append((ruler.x(curve.times[shown]), values - np.nanmedian(values)))
    extremes = [extreme(values) for _, values in lines for extreme in (np.nanmin, np.nanmax)]
    scale = min(extremes, default=0), max(extremes, default=0)
    for x, values in lines:
        canvas.curve(x, np.interp(values, scale, (_CURVE - 2, 0)), MUTED, 0.4)


def _measures(rows: pl.DataFrame) -> Canvas:
    """One pair's agreement over the whole recording, as bars from 0 to 1."""
    canvas, column = Canvas(_ROW * (len(rows) + 3.5)), (_WIDTH - _LEFT) / len(_MEASURES)
    pair = " and ".join(fitted(rows[side][0], _WIDTH / 3, NORMAL, bold=True) for side in "ab")
    canvas.text(0, 6, f"Agreement of {pair}, over the whole recording", size=NORMAL, bold=True)
    middles = _ROW * (np.arange(len(rows)) + 2.8)
    for tier, y in zip(rows["tier"], middles, strict=True):
        canvas.text(_LEFT - 4, y, fitted(tier, _LEFT - 4, SMALL), "right")
    for number, (name, title) in enumerate(_MEASURES.items()):
        left, full = _LEFT + number * column, column - 28
        lengths = rows[name].fill_null(0).clip(0).to_numpy() * full
        canvas.note(left, _ROW * 1.8, title)
        canvas.boxes(left, left + full, middles - 3, middles + 3, FAINT)
        canvas.boxes(left, left + lengths, middles - 3, middles + 3, MUTED)
        for value, y in zip(rows[name], middles, strict=True):
            canvas.text(left + full + 3, y, "none" if value is None else f"{value:.2f}")
    return canvas
