"""Decides the order in which variables are bound, and the time window of each."""

import math
from collections.abc import Sequence

from attrs import frozen

from ..language import syntax as s
from ..language.logic import ends
from .linear import Limit
from .network import Network, network
from .setting import Setting

_STARTS_TRIED = 4
_TYPICAL = 1e6  # microseconds: a guess at an interval's length


@frozen(eq=False)
class Step:
    """Binds one variable.

    `narrowing` is tested on its intervals alone, before any are paired. `window` limits its ends
    by those already bound, and `conditions` are tested on the pairs. It must differ from its
    `rivals`. `afterwards` is tested once an optional variable has found something or nothing.
    """

    variable: s.Variable
    narrowing: tuple[s.Node, ...]
    window: tuple[Limit, ...]
    conditions: tuple[s.Node, ...]
    rivals: tuple[s.Variable, ...]
    afterwards: tuple[s.Node, ...] = ()
    impossible: bool = False


def plan(
    variables: Sequence[s.Variable],
    conditions: Sequence[s.Node],
    setting: Setting,
    outer: Sequence[s.Variable] = (),
) -> list[Step]:
    """Required variables come first, cheapest first; then the optional ones, as written."""
    required = [each for each in variables if not each.optional]
    optional = [each for each in variables if each.optional]
    pending = [each for each in conditions if s.variables_in(each).isdisjoint(optional)]
    later = [each for each in conditions if each not in pending]
    bounds = network([*pending, *_implied(required)], setting)
    steps, bound = [], list(outer)
    for variable in _cheapest_order(required, outer, bounds, setting):
        due, pending = _split(pending, {*bound, variable})
        steps.append(_step(variable, bound, due, bounds))
        bound.append(variable)
    for variable in optional:
        due, later = _split(later, {*bound, variable})
        after = [each for each in due if _asks_if_missing(each, variable)]
        due = [each for each in due if each not in after]
        steps.append(_step(variable, bound, due, network(due, setting), after))
        bound.append(variable)
    return steps


def _split(conditions: list[s.Node], bound: set[s.Variable]) -> tuple[list[s.Node], list[s.Node]]:
    due = [each for each in conditions if s.variables_in(each) <= bound]
    return due, [each for each in conditions if each not in due]


def _asks_if_missing(condition: s.Node, variable: s.Variable) -> bool:
    return s.Missing(variable) in condition.walk()


def _implied(variables: Sequence[s.Variable]) -> list[s.Node]:
    """The bounds that `next`, `previous` and `within` put on a variable."""
    implied: list[s.Node] = []
    for variable in variables:
        if (choice := variable.choice) and isinstance(choice.anchor, s.Variable):
            for end in choice.by:
                points = [
                    s.Point(each, end, kind=s.Kind.TIME) for each in (variable, choice.anchor)
                ]
                if choice.rule != "nearest":
                    implied.append(s.Compare(">" if choice.rule == "next" else "<", *points))
                if choice.within:
                    gap = s.Absolute(s.Arithmetic("-", *points), kind=s.Kind.TIME)
                    implied.append(s.Compare("<=", gap, choice.within))
    return implied


def _step(
    variable: s.Variable,
    bound: Sequence[s.Variable],
    due: list[s.Node],
    bounds: Network,
    after: Sequence[s.Node] = (),
) -> Step:
    swept = bool(bound) and not variable.choice
    alone = [each for each in due if swept and s.variables_in(each) <= {variable}]
    return Step(
        variable,
        tuple(alone),
        _window(variable, bound, bounds) if swept else (),
        tuple(each for each in due if each not in alone),
        tuple(each for each in bound if each.selection.tier == variable.selection.tier),
        tuple(after),
        bounds.bounds is None,
    )


def _window(
    variable: s.Variable, bound: Sequence[s.Variable], bounds: Network
) -> tuple[Limit, ...]:
    """Limits on one of the variable's ends each. Those that `begin <= end` implies are left out."""
    begin, end = ends(variable)
    window = []
    for other_begin, other_end in map(ends, bound):
        most = math.inf
        for other in (other_begin, other_end):
            if bounds.most(begin, other) < most:
                most = bounds.most(begin, other)
                window.append(Limit({begin: 1, other: -1}, most))
        for other, own in (
            (other_end, begin),
            (other_begin, begin),
            (other_end, end),
            (other_begin, end),
        ):
            most = bounds.most(other, own)
            tighter = (
                bounds.most(*pair) for pair in {(other_end, own), (other, begin)} - {(other, own)}
            )
            if most < min(tighter, default=math.inf):
                window.append(Limit({other: 1, own: -1}, most))
    for limit in bounds.others:
        unbound = [point.variable for point in limit.terms if point.variable not in bound]
        if unbound == [variable]:
            window.append(limit)
    return tuple(window)


def _cheapest_order(
    variables: list[s.Variable], outer: Sequence[s.Variable], bounds: Network, setting: Setting
) -> list[s.Variable]:
    """From each of a few first variables, keep adding the one that makes the fewest rows."""
    if len(variables) == 1:
        return variables
    count = max(len(setting.frame), 1)
    length = max(setting.recordings.typical_duration, 1)
    everyone = [*outer, *variables]
    shares = {a: {b: _share(a, b, bounds, length) for b in everyone} for a in variables}

    def order_from(start: s.Variable | None) -> tuple[float, list[s.Variable]]:
        order: list[s.Variable] = []
        share = {each: min((shares[each][b] for b in outer), default=1) for each in variables}
        rows, cost = 1.0, 0.0
        while share:
            ready = (v for v in share if not v.choice or v.choice.anchor not in share)
            growth = {v: 1 if v.choice else share[v] * v.selection.size / count for v in ready}
            best = start if start and not order else min(growth, key=growth.__getitem__)
            rows *= growth[best]
            cost += rows
            order.append(best)
            share = {v: min(each, shares[v][best]) for v, each in share.items() if v != best}
        return cost * (1 if order == variables else 2), order  # another order needs a sort

    free = sorted((each for each in variables if not each.choice), key=lambda v: v.selection.size)
    starts = [None] if outer else [variables[0], *free[:_STARTS_TRIED]]
    return min(map(order_from, starts), key=lambda each: each[0])[1]


def _share(a: s.Variable, b: s.Variable, bounds: Network, length: float) -> float:
    """Roughly, the share of a recording that b's window for a takes up."""
    (a_begin, a_end), (b_begin, b_end) = ends(a), ends(b)
    widths = (
        bounds.most(a_begin, b_begin) + bounds.most(b_begin, a_begin),
        bounds.most(a_begin, b_end) + bounds.most(b_begin, a_end) + 2 * _TYPICAL,
    )
    return min(max(min(widths), 1e3) / length, 1)
