"""A second-order distribution for each subject: figure 8 of Nishiyama et al. (2005)."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..errors import FacialScoreError
from ..views.lettering import families, fitted, one_line
from ..views.style import MUTED, NORMAL, PALETTE, RULE, styled
from .combining import Difference, Structure
from .wording import words

MOST_PANELS = 48
_SIDE = 1.7  # inches
_MARKERS = "o^sDvP"


def paper_axes(structure: Structure) -> list[Difference]:
    """Figure 8's two begin lags for three parts or more; for two, figure 3b's begins and ends."""
    first, second, *more = structure.parts
    upward = Difference(second, more[0]) if more else Difference(first, second, "end", "end")
    return [Difference(first, second), upward]


def draw(structure: Structure, axes: Sequence[Difference]) -> Figure:
    """A panel for each subject, or one for all where they are unknown or too many."""
    x, y = 1000 * structure.lags(axes).T
    events = structure.anchors.select(
        panel=pl.col("subject").fill_null("Unknown subject"), group=_groups(structure.anchors)
    )
    events = events.with_columns(x=x, y=y).drop_nans()
    if events.is_empty():
        raise FacialScoreError(
            f"There is nothing to plot: no event has both {axes[0].name} and {axes[1].name}. "
            "Choose others with --axis."
        )
    if not 0 < structure.anchors["subject"].drop_nulls().n_unique() <= MOST_PANELS:
        events = events.with_columns(panel=pl.lit("All recordings"))
    panels = events.sort("panel", "group").partition_by("panel")
    groups = sorted(events["group"].unique())
    looks = dict(zip(groups, zip(cycle(PALETTE), cycle(_MARKERS)), strict=False))
    columns = min(len(panels), 4 if len(panels) <= 24 else 6)
    rows = -(-len(panels) // columns)
    side = max(_SIDE, 3 / columns)
    with styled():
        figure = Figure((side * columns + 0.4, side * rows + 0.7), layout="constrained")
        limits = [_limits(events[name]) for name in "xy"]
        for number, own in enumerate(panels):
            panel = figure.add_subplot(rows, columns, number + 1, xlim=limits[0], ylim=limits[1])
            for (group,), points in own.partition_by("group", as_dict=True).items():
                colour, marker = looks[group]
                size = 3.5 if len(own) < 300 else 2
                panel.plot(points["x"], points["y"], marker, c=colour, ms=size, mew=0, alpha=0.7)
            for line in panel.axhline, panel.axvline:
                line(0, color=RULE, linewidth=0.6, zorder=0)
            title = fitted(one_line(own["panel"][0]), 45 * side, NORMAL)
            panel.set_title(title, loc="left", size=NORMAL, family=families(title))
            panel.set_title(f"n = {len(own):,}", loc="right", size=NORMAL, color=MUTED)
            panel.xaxis.set_major_locator(MaxNLocator(4))
            panel.yaxis.set_major_locator(MaxNLocator(4))
            panel.tick_params(labelleft=not number % columns)
        for difference, put in zip(axes, (figure.supxlabel, figure.supylabel), strict=True):
            put(title := _title(difference), size=NORMAL, family=families(title))
        if groups != [""]:
            marks = [Line2D([], [], color=c, marker=m, ms=4, ls="") for c, m in looks.values()]
            names = [fitted(one_line(group), 70, NORMAL) for group in groups]
            font = {"family": families("".join(names))}
            place = {"ncols": max(3, columns + 1), "frameon": False, "prop": font}
            figure.legend(marks, names, loc="outside upper center", **place)
    return figure


def _groups(anchors: pl.DataFrame) -> pl.Expr:
    if "label" in anchors:
        return pl.col("label")
    rest = "no cluster" if anchors["cluster"].count() else ""
    return pl.format("cluster {}", "cluster").fill_null(rest)


def _limits(values: pl.Series) -> tuple[float, float]:
    low, high = np.min(values.to_numpy(), initial=0), np.max(values.to_numpy(), initial=0)
    margin = 0.06 * (high - low) + 1
    return low - margin, high + margin


def _title(difference: Difference) -> str:
    first, second = (fitted(one_line(words(part)), 45, NORMAL) for part in difference[:2])
    return f"{second} {difference.second_end} \u2212 {first} {difference.first_end} (ms)"
