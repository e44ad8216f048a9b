"""How each part's first runs were merged into modes, and where the merging was cut."""

import math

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
    rows = []
    for first in range(0, len(trees), across):
        top = 0 if rows else 12
        canvas = Canvas(top + _TREE + 26)
        if not rows:
            heading = "Merging into modes, numbered below. Height is distance; dashes mark the cut."
            canvas.note(0, 3, fitted(heading, width, SMALL))
        for column, (name, modes) in enumerate(trees[first : first + across]):
            _draw_tree(canvas, name, modes, column * step, step - _GAP, top)
        rows.append(canvas)
    return rows


def arrange(modes: Modes) -> tuple[Floats, Floats, Ints]:
    """Each node's place among the leaves, its height, and its mode: -1 above the cut."""
    count = len(modes.leaves)
    pairs = [(int(merge[0]), int(merge[1])) for merge in modes.dendrogram]
    members, mode, heights = [[leaf] for leaf in range(count)], list(modes.leaves), [0.0] * count
    for (a, b), merge in zip(pairs, modes.dendrogram, strict=True):
        members.append(members[a] + members[b])
        members[a] = members[b] = []
        mode.append(mode[a] if mode[a] == mode[b] else -1)
        heights.append(
            max(merge[2], heights[a], heights[b])
        )  # a merge may be nearer than its parts
    places = list(np.argsort(members[-1]) + 0.5)
    for a, b in pairs:
        places.append((places[a] + places[b]) / 2)
    return np.array(places), np.array(heights), np.array(mode)


def _draw_tree(
    canvas: Canvas, name: str, modes: Modes, left: float, width: float, top: float
) -> None:
    count = len(modes.leaves)
    places, heights, mode = arrange(modes)
    summary = f"{modes.count} mode{'s' * (modes.count != 1)}"
    name = fitted(name, width - width_of(summary, SMALL) - 6, NORMAL, bold=True, tail=0.4)
    canvas.text(left, top + 4, name, size=NORMAL, bold=True)
    canvas.note(left + width, top + 4, summary, "right")

    bottom = top + 10 + _TREE
    x = left + width * places / count
    y = bottom - _TREE * np.sqrt(heights / (heights.max() or 1))
    a, b = np.array(modes.dendrogram)[:, :2].astype(int).T
    order = list(dict.fromkeys(mode[np.argsort(places[:count])]))
    groups = {MUTED: mode < 0, BLUE: np.isin(mode, order[::2]), ALERT: np.isin(mode, order[1::2])}
    children, parents = np.concatenate([a, b]), np.tile(np.arange(count, len(mode)), 2)
    for colour, own in groups.items():
        child, parent = children[own[children]], parents[own[children]]
        canvas.strokes(
            [x[child], x[child], x[parent]], [y[child], y[parent], y[parent]], colour, 0.45
        )
    if (mode < 0).any():
        cut = (y[mode < 0].max() + y[mode >= 0].min()) / 2
        canvas.strokes([left, left + width], [cut, cut], INK, 0.5, (2.5, 1.5))

    reached = [-math.inf, -math.inf]
    for number, each in enumerate(order):
        own, half = x[:count][mode[:count] == each], 0.4 * width / count
        colour = ALERT if number % 2 else BLUE
        canvas.boxes(own.min() - half, own.max() + half, bottom + 0.8, bottom + 2, colour)
        middle, reach = (own.min() + own.max()) / 2, width_of(str(each), SMALL) / 2 + 0.8
        line = next((n for n, edge in enumerate(reached) if edge <= middle - reach), None)
        if line is not None:
            canvas.text(middle, bottom + 5.5 + 5.8 * line, str(each), "center", colour=colour)
            reached[line] = middle + reach
