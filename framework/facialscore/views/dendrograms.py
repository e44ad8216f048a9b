"""How each part's first runs were merged into modes, and where the merging was cut."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..model.tiers import Modes, Tier
from .canvas import Canvas
from .lettering import fitted, width_of
from .style import ALERT, BLUE, INK, MUTED, NORMAL, SMALL

_NARROWEST, _GAP, _TREE = 115.0, 10.0, 42.0


def has_dendrogram(tier: Tier) -> bool:
    """Whether the tier has a whole tree, in which each merge joins two earlier nodes."""
    if not tier.modes or not tier.modes.dendrogram:
        return False
    merges, count = tier.modes.dendrogram, len(tier.modes.leaves)
    joined = sorted(node for merge in merges for node in merge[:2])
    ordered = all(max(merge[:2]) < count + step for step, merge in enumerate(merges))
    return ordered and len(merges) == count - 1 and joined == list(range(2 * count - 2))


def draw_dendrograms(tiers: list[Tier], width: float) -> list[Canvas]:
    """Rows of trees."""
    trees = [(tier.name, tier.modes) for tier in tiers if tier.modes and has_dendrogram(tier)]
    if not trees:
        return []
    across = min(int((width + _GAP) // (_NARROWEST + _GAP)) or 1, len(trees))
    step = (width + _GAP) / across
    rows: list[Canvas] = []
    for first in range(0, len(trees), across):
        top = 0 if rows else 12
        canvas = Canvas(top + _TREE + 28)
        if not rows:
            heading = "Merging into modes (numbered). Height: √distance. Dashes: the cut."
            canvas.note(0, 3, fitted(heading, width, SMALL))
        for column, (name, modes) in enumerate(trees[first : first + across]):
            _draw_tree(canvas, name, modes, column * step, step - _GAP, top)
        rows.append(canvas)
    return rows


class Nodes(NamedTuple):
    """A tree's leaves, then its merges. The root is its own parent."""

    place: Floats  # among the leaves
    first: Ints  # the place of its first leaf
    size: Ints  # in leaves
    height: Floats
    mode: Ints  # -1 above the cut
    parent: Ints

    @property
    def clusters(self) -> Ints:
        """The nodes just below the cut, from left to right."""
        own = np.arange(len(self.mode))
        tops = own[(self.mode >= 0) & ((self.mode[self.parent] < 0) | (self.parent == own))]
        return tops[np.argsort(self.first[tops])]


def arrange(modes: Modes) -> Nodes:
    count = len(modes.leaves)
    pairs = [(int(merge[0]), int(merge[1])) for merge in modes.dendrogram]
    size, mode, height = [1] * count, list(modes.leaves), [0.0] * count
    for (a, b), merge in zip(pairs, modes.dendrogram, strict=True):
        size.append(size[a] + size[b])
        mode.append(mode[a] if mode[a] == mode[b] else -1)
        height.append(max(merge[2], height[a], height[b]))  # a merge may be nearer than its parts
    first, parent = np.zeros(len(size), np.int64), np.arange(len(size))
    for node, (a, b) in reversed(list(enumerate(pairs, count))):
        first[a], first[b], parent[[a, b]] = first[node], first[node] + size[a], node
    place = first + 0.5
    for node, (a, b) in enumerate(pairs, count):
        place[node] = (place[a] + place[b]) / 2
    return Nodes(place, first, np.array(size), np.array(height), np.array(mode), parent)


def cut_levels(nodes: Nodes, heights: Floats) -> Floats:
    """The cut's height over each cluster. It steps where no one height parts them all."""
    below, above = heights[nodes.clusters], heights[nodes.parent[nodes.clusters]]
    level = (below.max() + above.min()) / 2
    return np.where((below <= level) & (level <= above), level, (below + above) / 2)


def _draw_tree(
    canvas: Canvas, name: str, modes: Modes, left: float, width: float, top: float
) -> None:
    summary = f"{modes.count} mode{'s' * (modes.count != 1)}"
    name = fitted(name, width - width_of(summary, SMALL) - 6, NORMAL, bold=True, tail=0.4)
    canvas.text(left, top + 4, name, size=NORMAL, bold=True)
    canvas.note(left + width, top + 4, summary, "right")

    nodes, leaf, bottom = arrange(modes), width / len(modes.leaves), top + 10 + _TREE
    clusters, parent = nodes.clusters, nodes.parent
    heights = _TREE * np.sqrt(nodes.height / (nodes.height.max() or 1))
    x, y = left + leaf * nodes.place, bottom - heights
    shade = (np.searchsorted(nodes.first[clusters], nodes.first, "right") - 1) % 2
    colours = np.where(nodes.mode < 0, MUTED, np.array([BLUE, ALERT])[shade])
    for colour in (MUTED, BLUE, ALERT):
        stem, arm = colours == colour, colours[parent] == colour
        canvas.strokes([x[stem], x[stem]], [y[stem], y[parent][stem]], colour, 0.45)
        canvas.strokes([x[arm], x[parent][arm]], [y[parent][arm]] * 2, colour, 0.45)
    x0 = left + leaf * nodes.first[clusters]
    x1 = x0 + leaf * nodes.size[clusters]
    if len(clusters) > 1:
        levels = np.repeat(bottom - cut_levels(nodes, heights), 2)
        canvas.curve(np.column_stack([x0, x1]).ravel(), levels, INK, 0.5, (2.5, 1.5))

    reached = [-math.inf, -math.inf]  # two lines of numbers
    for node, begin, end in zip(clusters, x0, x1, strict=True):
        colour, number = str(colours[node]), str(nodes.mode[node])
        canvas.boxes(begin + leaf / 10, end - leaf / 10, bottom + 0.8, bottom + 2, colour)
        middle, reach = (begin + end) / 2, width_of(number, SMALL) / 2 + 0.8
        line = next((n for n, edge in enumerate(reached) if edge <= middle - reach), None)
        if line is not None:
            canvas.text(middle, bottom + 5.5 + 6.2 * line, number, "center", colour=colour)
            reached[line] = middle + reach
