"""Which clusters and gestures follow which."""

import math

import networkx as nx
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ...mining.alphabet import REST
from ..lettering import families, fitted
from ..style import BLUE, FAINT, MUTED, NORMAL, PHASE_COLOURS, SMALL
from .exhibit import Exhibit

_NODES, _ARROWS = 16, 30  # the most in a panel


def graph(table: pl.DataFrame) -> "nx.DiGraph[str]":
    """Each node has the `count` of its occurrences, and each edge that of its transitions."""
    following = pl.col("label").shift(-1).over("recording", "part")
    pairs = table.sort("begin", maintain_order=True).select("label", to=following).drop_nulls()
    result: nx.DiGraph[str] = nx.DiGraph()
    for label, count in table.group_by("label", maintain_order=True).len().rows():
        result.add_node(label, count=count)
    result.add_weighted_edges_from(pairs.group_by(pl.all()).len().sort(pl.all()).rows(), "count")
    return result


def figure(exhibit: Exhibit, part: str | None) -> Figure:
    clusters = exhibit.clusters_of(part).partition_by("part")
    graphs = {f"{own['part'][0]}: clusters": graph(own) for own in clusters}
    for own in exhibit.gestures_of(part).partition_by("part")[:1]:
        if (gestures := graph(own)).edges:
            graphs[f"{own['part'][0]}: gestures"] = gestures
    columns = min(3, len(graphs))
    rows = math.ceil(len(graphs) / columns)
    page = Figure(figsize=(3 * columns, 3 * rows + 0.2), layout="constrained")
    page.supxlabel("Areas and widths show counts.", size=SMALL, color=MUTED)
    for number, (title, each) in enumerate(graphs.items(), 1):
        _panel(page.add_subplot(rows, columns, number), title, each)
    return page


def _panel(axes: Axes, title: str, whole: "nx.DiGraph[str]") -> None:
    counts = dict(whole.nodes(data="count"))
    common = sorted(counts, key=lambda node: -counts[node])[:_NODES]
    nodes = [node for node in whole if node in common]
    edges = sorted(whole.subgraph(nodes).edges(data="count"), key=lambda e: (-e[2], e))[:_ARROWS]
    total, shown = whole.size("count"), sum(count for *_, count in edges)
    places = nx.circular_layout(nodes)
    areas = [60 + 340 * counts[node] / counts[common[0]] for node in nodes]
    fills = [FAINT if node == REST else PHASE_COLOURS["apex"] for node in nodes]
    nx.draw_networkx_nodes(
        whole, places, nodes, areas, fills, edgecolors=MUTED, linewidths=0.5, ax=axes
    )
    widths = {(a, b): 0.3 + 2.5 * count / edges[0][2] for a, b, count in edges}
    for node in nodes:
        if width := widths.pop((node, node), None):  # networkx's own loops can hide under a node
            axes.add_patch(Circle(places[node] + (0, 0.16), 0.12, fill=False, ec=BLUE, lw=width))
    nx.draw_networkx_edges(
        whole,
        places,
        list(widths),
        width=list(widths.values()),
        edge_color=BLUE,
        alpha=0.7,
        arrowsize=7,
        nodelist=nodes,
        node_size=areas,
        connectionstyle="arc3,rad=0.12",
        ax=axes,
    )
    for node, place in places.items():
        text = fitted(node, 50, SMALL)
        below = len(text) > 4  # since a loop is drawn above
        box = {"facecolor": "white", "alpha": 0.8 * below, "linewidth": 0, "pad": 1}
        x, y = place[0], place[1] - 0.22 * below
        axes.text(x, y, text, size=SMALL, family=families(text), ha="center", va="center", bbox=box)
    share = f"{shown:,} of " * (shown < total)
    title = f"{fitted(title, 100, NORMAL, tail=0.5)}, {share}{total:,.0f} transitions"
    axes.set_title(title, size=NORMAL, family=families(title), y=0.94)
    axes.set(xlim=(-1.45, 1.45), ylim=(-1.35, 1.45), aspect="equal")
    axes.set_axis_off()
