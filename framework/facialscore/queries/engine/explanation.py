"""A plan in words, and what the planner has to say about a query."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..language import syntax as s
from ..language.parser import quote
from .linear import Limit
from .network import network
from .planner import Step
from .search import Search


def span(microseconds: float) -> str:
    if abs(microseconds) < 1e6:
        return f"{microseconds / 1e3:.6g}ms"
    return f"{microseconds / 1e6:.12g}s"


def spans(by_recording: list[float]) -> str:
    low, high = (f"{extreme(by_recording, default=0) / 1e3:.3g}" for extreme in (min, max))
    if low != high:
        return f"{float(low):g}ms to {float(high):g}ms, by recording"
    return span(by_recording[0]) if len(set(by_recording)) == 1 else f"{float(low):g}ms"


def explain(search: Search, text: str) -> str:
    lines = list(_steps(search.steps, text, first=True))
    for node, steps in search.subplans.items():
        lines.append(f"For exists ({', '.join(each.name for each in node.variables)}):")
        lines += [f"  {line}" for line in _steps(steps, text, first=False)]
    return "\n".join(lines)


def _steps(steps: Sequence[Step], text: str, first: bool) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        variable, selection = step.variable, step.variable.selection
        how = "sweep" if step.window else "every pair, as no time window limits it"
        if variable.choice:
            how = variable.choice.place.of(text)
        elif first and number == 1:
            how = "scan"
        name = f"{'optional ' * variable.optional}{variable.name}"
        selector = ".".join(map(quote, selection.names))
        how = "can never match" if step.impossible else how
        yield f"{number}. {name} = {selector} ({selection.size:,} intervals): {how}"
        details = {
            "keep": [each.place.of(text) for each in step.narrowing],
            "window": [_limit(each, variable) for each in step.window],
            "not": [each.name for each in step.rivals],
            "test": [each.place.of(text) for each in step.conditions],
            "then": [each.place.of(text) for each in step.afterwards],
        }
        yield from (f"   {word:6} {each}" for word, many in details.items() for each in many)


def _limit(limit: Limit, variable: s.Variable) -> str:
    own, scale = next(each for each in limit.terms.items() if each[0].variable == variable)
    terms = [
        f"{-factor / scale:+g} * {point.variable.name}.{point.name}".replace("+1 * ", "+")
        for point, factor in limit.terms.items()
        if point != own
    ]
    terms += [f"{'+' * (limit.most / scale > 0)}{span(limit.most / scale)}"] * bool(limit.most)
    side = " ".join(f"{each[0]} {each[1:]}" for each in terms).removeprefix("+ ")
    return f"{variable.name}.{own.name} {'<=' if scale > 0 else '>='} {side or '0s'}"


def cautions(search: Search) -> Iterator[str]:
    """Conditions that contradict each other, and windows narrower than a frame."""
    if search.steps[0].impossible:
        yield "This query can never match: its conditions on time contradict each other."
    others = [steps[0] for steps in search.subplans.values()]
    for step in [*others, *(each for each in search.steps if each.variable.optional)]:
        if step.impossible:
            name = step.variable.name
            yield f"{name} can never match: its conditions on time contradict each other."
    frame = np.fmax.reduce(search.setting.frame, initial=0)
    if not frame:
        return
    groups: list[s.Checked | s.Exists] = [search.query, *search.subplans]
    for group in groups:
        for name, width in _widths(group.conditions, search).items():
            if width + 3 < frame:  # each bound may have lost a microsecond to rounding
                yield (
                    f"The window on {name} is {span(round(width, -1))} wide, but a frame lasts "
                    f"{span(round(frame, -2))}: the data cannot resolve it. Widen the window."
                )
                break


def _widths(conditions: Sequence[s.Node], search: Search) -> dict[str, float]:
    """The windows that arithmetic sets. A relation's are the tolerance's, and are left out."""
    timed = [each for each in conditions if not each.has(s.Order)]
    bounds = network(timed, search.setting)
    return {
        f"{p.variable.name}.{p.name} - {q.variable.name}.{q.name}": width
        for (p, q), most in (bounds.bounds or {}).items()
        if p and q and math.isfinite(width := most + bounds.most(q, p))
    }
