"""The temporal network of a query: the bounds that its conditions put on differences of ends.

It is a simple temporal network (Dechter, Meiri and Pearl, 1991): shortest paths give the tightest
bounds, and a negative cycle shows that nothing can match. The tolerance enters as a number of
microseconds on each edge, so two near-equalities in a row allow twice the tolerance.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..language import syntax as s
from ..language.logic import ends
from .linear import Limit, limits
from .setting import Setting

End = s.Point | None  # None is the recording's start
Bounds = dict[tuple[End, End], float]  # (p, q): the most that p - q can be


class Network(NamedTuple):
    """`bounds` is None if the conditions contradict each other. `others` are the limits that
    involve more than two ends.
    """

    bounds: Bounds | None
    others: list[Limit]

    def most(self, one: End, other: End) -> float:
        return (self.bounds or {}).get((one, other), math.inf)


def network(conditions: Iterable[s.Node], setting: Setting) -> Network:
    return _network(s.And(tuple(conditions)), {}, setting)


def _network(node: s.Node, given: Bounds, setting: Setting) -> Network:
    edges, others, alternatives = dict(given), [], []
    for part in _parts(node):
        if isinstance(part, s.Or):
            alternatives.append(part)
        for limit in limits(part, setting):
            if not limit.terms and limit.most < 0:
                return Network(None, [])
            if difference := limit.as_difference():
                _add(edges, dict([difference]))
            elif limit.terms:
                others.append(limit)
    bounds = _tightened(edges)
    if bounds is None or not alternatives:
        return Network(bounds, others)
    for alternative in alternatives:
        hull = _hull(alternative, bounds, setting)
        if hull is None:
            return Network(None, [])
        _add(bounds, hull)
    return Network(_tightened(bounds), others)


def _parts(node: s.Node) -> list[s.Node]:
    if isinstance(node, s.And):
        return [each for part in node.parts for each in _parts(part)]
    return [node]


def _hull(node: s.Or, bounds: Bounds, setting: Setting) -> Bounds | None:
    """What holds whichever alternative does."""
    named = {end for variable in s.variables_in(node) for end in ends(variable)}
    given: Bounds = {(p, q): bounds[p, q] for p in named for q in named if (p, q) in bounds}
    networks = (_network(part, given, setting) for part in node.parts)
    viable = [each.bounds for each in networks if each.bounds is not None]
    if not viable:
        return None
    shared = set(viable[0]).intersection(*viable)
    return {pair: max(each[pair] for each in viable) for pair in viable[0] if pair in shared}


def _add(edges: Bounds, more: Bounds) -> None:
    for pair, most in more.items():
        edges[pair] = min(most, edges.get(pair, math.inf))


def _tightened(edges: Bounds) -> Bounds | None:
    if not edges:
        return {}
    import networkx as nx

    variables = dict.fromkeys(end.variable for pair in edges for end in pair if end)
    _add(edges, {ends(variable): 0 for variable in variables})
    numbers = {end: n for n, end in enumerate(dict.fromkeys(e for pair in edges for e in pair))}
    graph = nx.DiGraph()
    graph.add_weighted_edges_from((numbers[p], numbers[q], most) for (p, q), most in edges.items())
    if nx.negative_edge_cycle(graph):
        return None
    paths = nx.floyd_warshall_numpy(graph, range(len(numbers)))
    np.fill_diagonal(paths, np.inf)
    nodes = list(numbers)
    return {(nodes[p], nodes[q]): float(paths[p, q]) for p, q in np.argwhere(np.isfinite(paths))}
