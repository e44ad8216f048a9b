"""Figure 8 of De la Torre and others: clusters in time, their transitions alone, and gestures."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..lettering import families, fitted
from ..style import FAINT, INK, LARGE, NORMAL, RULE, SMALL
from .excerpt import Excerpt
from .exhibit import colours

_LINES = 30  # the most labels on an axis


def figure(excerpt: Excerpt) -> Figure:
    runs, gestures = excerpt.clusters.sort("begin"), excerpt.gestures
    sizes = [4 + min(each["label"].n_unique(), _LINES) for each in (runs, runs, gestures)]
    page = Figure(figsize=(7.5, 1.5 + 0.11 * sum(sizes)), layout="constrained")
    timed, reduced, found = page.subplots(3, height_ratios=sizes)
    title = fitted(excerpt.title, 500, LARGE, tail=0.3)
    page.suptitle(title, size=LARGE, family=families(title))

    levels = _lines(timed, excerpt.clusters, "a) The sequence of clusters", "Seconds")
    heights = [levels.get(label, np.nan) for label in runs["label"]]
    edges = runs.select("begin", "end").to_numpy()
    timed.plot(edges.ravel(), np.repeat(heights, 2), color=RULE, linewidth=0.4)
    timed.hlines(heights, *edges.T, color=INK, linewidth=1.5)
    timed.set_xlim(excerpt.begin, excerpt.end)

    _lines(reduced, excerpt.clusters, "b) Its transitions alone", "Runs")
    reduced.plot(np.arange(len(runs)) + 0.5, heights, ".-", color=INK, linewidth=0.4, markersize=3)

    levels = _lines(found, gestures, "c) The gestures found", "Runs")
    clock = np.append(edges[:, 0], excerpt.end)
    for label, colour in colours(gestures["label"]).items():
        if label in levels:
            spans = gestures.filter(label=label).select("begin", "end").to_numpy()
            first, last = np.interp(spans, clock, range(len(clock))).T
            found.barh(
                levels[label],
                last - first,
                0.7,
                first,
                color=colour,
                edgecolor="white",
                linewidth=0.3,
            )
            for begin, end in zip(first, last, strict=True):
                reduced.axvspan(begin, end, color=colour, alpha=0.2, linewidth=0)
    for axes in (reduced, found):
        axes.set_xlim(0, max(len(runs), 1))
    return page


def _lines(axes: Axes, table: pl.DataFrame, title: str, unit: str) -> dict[str, int]:
    """Give each label a line, and return their heights."""
    labels = table["label"].unique(maintain_order=True)
    shown = [fitted(each, 110, SMALL) for each in labels[:_LINES]]
    axes.set_yticks(range(len(shown)), shown, size=SMALL, family=families("".join(shown)))
    axes.set(ylim=(-0.7, len(shown) - 0.3 + (not shown)), xlabel=unit, axisbelow=True)
    axes.grid(axis="y", color=FAINT)
    more = f" ({_LINES} of {len(labels)} kinds)" * (len(labels) > _LINES)
    axes.set_title(title + more, loc="left", size=NORMAL, weight="bold")
    return {label: number for number, label in enumerate(labels[:_LINES])}
