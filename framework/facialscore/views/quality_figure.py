"""The quality sheet as a figure: each measure's spread, above a table of the recordings."""

import math

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from .canvas import MARGIN, PAGE_HEIGHT, POINTS_PER_MM, Canvas, figures_of
from .lettering import fitted, width_of
from .quality import Measure, measures_in
from .ruler import duration_text, round_step
from .style import ALERT, FAINT, INK, LARGE, MUTED, NORMAL, RULE, SMALL, styled

IMAGE_ROWS = 60
_ROW, _SPREAD, _BINS = 8.5, 26.0, 20
_PAGE_ROWS = int((PAGE_HEIGHT - 110) / _ROW)
_BAR, _ALERT_BAR = "#c3d3e0", "#f3b184"
_ALERT_INK = "#8c2d04"


def summary(table: pl.DataFrame) -> str:
    odd = int((table["outlier"].list.len() > 0).sum())
    time = duration_text(float(table["duration"].sum()))
    recordings = f"{len(table):,} recording{'s' * (len(table) != 1)}"
    return f"{recordings}, {time}, {odd:,} outlier{'s' * (odd != 1)}"


def quality_figures(table: pl.DataFrame, millimetres: float, paged: bool = False) -> list[Figure]:
    """Pages with every recording, or one figure with the most unusual."""
    with styled():
        sheet = _Sheet(table, millimetres * POINTS_PER_MM - 2 * MARGIN)
        parts = table.iter_slices(_PAGE_ROWS) if paged else [table.head(IMAGE_ROWS)]
        pages = [[sheet.heading(), sheet.spreads(), sheet.rows(part)] for part in parts]
        if not paged and len(table) > IMAGE_ROWS:
            pages[0].append(more := Canvas(12))
            more.note(
                0, 7, f"{len(table) - IMAGE_ROWS:,} more: .pdf, .html and .csv list them all."
            )
        return [page for blocks in pages for page in figures_of(blocks, sheet.width)]


def spread_figure(table: pl.DataFrame) -> Figure:
    """The histograms alone."""
    with styled():
        sheet = _Sheet(table, 500, names=False)
        return figures_of([sheet.spreads()], sheet.width)[0]


class _Sheet:
    """A measure's histogram and the bars below it share one scale."""

    def __init__(self, table: pl.DataFrame, width: float, names: bool = True) -> None:
        self.table, self.width, self.names = table, width, names
        longest = max(width_of(name[:100], SMALL, bold=True) for name in table["recording"])
        self.name = min(max(longest + 4, 40), 0.3 * width - 20)
        left = self.name + 34 if names else 0
        measures = measures_in(table)
        step = (width - left + 6) / max(len(measures), 1)
        self.span = step - 6
        self.columns = [
            (each, left + step * n, self._limit(each)) for n, each in enumerate(measures)
        ]

    def _limit(self, measure: Measure) -> float:
        most = float(self.table[measure.column].drop_nulls().to_numpy().max()) or 10.0
        step = round_step(most / 10)
        return step * math.ceil(most / step - 1e-9)

    def heading(self) -> Canvas:
        canvas = Canvas(28)
        canvas.text(0, 5, "Quality sheet", size=LARGE, bold=True)
        canvas.note(self.width, 5.5, summary(self.table), "right")
        canvas.note(0, 16, "The most unusual come first; outliers are bold. e.d.: eye distance.")
        return canvas

    def spreads(self) -> Canvas:
        canvas, base = Canvas(_SPREAD + 30), _SPREAD + 18
        if self.names:
            canvas.text(0, 3, "recording", size=NORMAL, bold=True)
            canvas.text(self.name + 28, 3, "length", "right", NORMAL, bold=True)
        for measure, x, limit in self.columns:
            narrow = width_of(measure.title, NORMAL, bold=True) > self.span
            title = measure.short if narrow else measure.title
            canvas.text(x, 3, title, size=NORMAL, bold=True)
            canvas.note(x, 11, measure.unit)
            edges = np.linspace(0, limit, _BINS + 1)
            usual, odd = (
                np.histogram(rows[measure.column].drop_nulls().clip(0, limit), edges)[0]
                for rows in (self.table, self.table.filter(_flagged(measure)))
            )
            xs = x + self.span * edges / limit
            for counts, colour in ((usual, "#8fa9be"), (odd, ALERT)):
                heights = np.maximum(_SPREAD * counts / usual.max(), 1.2 * (counts > 0))
                canvas.boxes(xs[:-1], xs[1:] - 0.3, base - heights, base, colour)
            canvas.strokes([x, x + self.span], [base, base], MUTED)
            canvas.note(x, base + 5, "0")
            canvas.note(x + self.span - 1, base + 5, f"{limit:,g}", "right")
        return canvas

    def rows(self, rows: pl.DataFrame) -> Canvas:
        canvas = Canvas(_ROW * len(rows))
        tops = _ROW * np.arange(len(rows))
        canvas.boxes(0, self.width, tops[1::2], tops[1::2] + _ROW, FAINT, alpha=0.6)
        canvas.strokes([0, self.width], [0, 0], RULE)
        for measure, x, limit in self.columns:
            ends = x + self.span * rows[measure.column].fill_null(0).to_numpy() / limit
            odd = rows.select(_flagged(measure)).to_series().to_numpy()
            for own, colour in ((~odd, _BAR), (odd, _ALERT_BAR)):
                canvas.boxes(x, ends[own], tops[own] + 1, tops[own] + _ROW - 1, colour)
        for y, row in zip(tops + _ROW / 2, rows.iter_rows(named=True), strict=True):
            name = fitted(row["recording"], self.name, SMALL, bool(row["outlier"]), tail=0.6)
            canvas.text(0, y, name, bold=bool(row["outlier"]))
            canvas.note(self.name + 28, y, duration_text(row["duration"]), "right")
            for measure, x, _ in self.columns:
                bold = measure.column in row["outlier"]
                text = measure.text(row[measure.column])
                canvas.text(x + 1.5, y, text, colour=_ALERT_INK if bold else INK, bold=bold)
        return canvas


def _flagged(measure: Measure) -> pl.Expr:
    return pl.col("outlier").list.contains(measure.column)
