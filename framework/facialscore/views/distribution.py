"""The distribution of one column of a query's result, or of two together."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..arrays import Floats
from ..errors import FacialScoreError
from .lettering import families, fitted, one_line
from .style import BLUE, INK, MUTED, NORMAL, RULE, save_figure, styled

_WIDTH = 3.5  # inches: a journal's column
_MOST_POINTS = 2000  # beyond which a scatter hides its own density
_MOST_BINS = 60


def draw_distribution(
    columns: Sequence[pl.Series], units: Mapping[str, str], path: Path, inputs: Iterable[Path]
) -> None:
    values = np.column_stack([each.cast(pl.Float64).to_numpy() for each in columns])
    values = values[np.isfinite(values).all(axis=1)]
    if not len(values):
        names = " and ".join(repr(each.name) for each in columns)
        raise FacialScoreError(f"There is nothing to plot: no row has {names}. Widen the query.")
    with styled():
        figure = _one(values[:, 0]) if len(columns) == 1 else _two(*values.T)
        axes = figure.axes[0]
        for column, axis in zip(columns, (axes.xaxis, axes.yaxis), strict=False):
            name = fitted(one_line(column.name), 140, NORMAL)
            name += f" ({one_line(units[column.name])})" if column.name in units else ""
            if column.dtype.is_integer():
                axis.set_major_locator(MaxNLocator(7, integer=True))
            axis.set_label_text(name, family=families(name))
    save_figure(figure, path, inputs)


def _one(values: Floats) -> Figure:
    figure = Figure((_WIDTH, 2.3), layout="constrained")
    axes = figure.subplots()
    _histogram(axes, values, "vertical")
    median = float(np.median(values))
    axes.axvline(median, color=INK, linewidth=0.7, linestyle=(0, (3, 2)))
    axes.set_title(
        f"n = {len(values):,}, median {median:.3g}", loc="right", size=NORMAL, color=MUTED
    )
    axes.set_ylabel("Rows")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def _two(x: Floats, y: Floats) -> Figure:
    """As in figure 3b of Nishiyama et al. (2005), with each column's histogram beside it."""
    figure = Figure((_WIDTH, _WIDTH), layout="constrained")
    grid = figure.add_gridspec(2, 2, width_ratios=(5, 1), height_ratios=(1, 5))
    axes = figure.add_subplot(grid[1, 0])
    top = figure.add_subplot(grid[0, 0], sharex=axes)
    side = figure.add_subplot(grid[1, 1], sharey=axes)
    if len(x) <= _MOST_POINTS:
        size, alpha = (10, 0.8) if len(x) < 200 else (5, 0.45)
        axes.scatter(x, y, size, BLUE, alpha=alpha, linewidths=0)
    else:
        *_, cells = axes.hist2d(
            x, y, (_edges(x), _edges(y)), cmin=1, cmap="viridis", norm="log", rasterized=True
        )
        key = figure.colorbar(cells, ax=axes, location="bottom", shrink=0.6, format="{x:,.0f}")
        key.set_label("Rows")
        key.minorticks_off()
    for values, line in (x, axes.axvline), (y, axes.axhline):
        if values.min() < 0 < values.max():
            line(0, color=RULE, linewidth=0.6, zorder=0)
    _histogram(top, x, "vertical")
    _histogram(side, y, "horizontal")
    top.set_axis_off()
    side.set_axis_off()
    figure.text(0.98, 0.93, f"n = {len(x):,}", color=MUTED, ha="right")
    return figure


def _histogram(axes: Axes, values: Floats, orientation: Any) -> None:
    counts, edges = np.histogram(values, _edges(values))
    style = {"color": BLUE, "edgecolor": "white", "linewidth": 0.3, "align": "edge"}
    bars: Any = axes.bar if orientation == "vertical" else axes.barh
    bars(edges[:-1], counts, np.diff(edges), **style)


def _edges(values: Floats) -> Floats:
    """Round edges. Values on a grid, such as frames or counts, get whole steps to each bin."""
    low, high = values.min(), values.max()
    count = int(np.clip(2 * len(values) ** 0.4, 5, _MOST_BINS))
    if high - low < 1e-9 * max(abs(low), 1):
        return low + np.array([-0.5, 0.5]) * (abs(low) / 10 or 1)
    if step := _grid(values):
        width = step * np.ceil((high - low) / step / count)
        return low - step / 2 + width * np.arange((high - low + step / 2) // width + 2)
    return np.asarray(MaxNLocator(count).tick_values(low, high))


def _grid(values: Floats) -> float | None:
    """The step of the grid that values lie on, give or take their rounding."""
    gaps = np.diff(np.unique(values))
    steps = gaps[gaps > gaps.sum() / 400]
    if steps.sum() < 0.85 * gaps.sum():
        return None
    counts = steps / np.median(steps[steps < 1.5 * steps.min()])
    if not np.allclose(counts, np.rint(counts), rtol=0.05, atol=0.1) or counts.mean() > 3:
        return None
    return float(gaps.sum() / np.rint(counts).sum())
