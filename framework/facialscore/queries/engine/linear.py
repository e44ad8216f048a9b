"""Reads conditions as linear limits on ends. A limit may be looser than its condition."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..language import syntax as s
from ..language.logic import ends
from .evaluator import in_frames
from .setting import Setting

_ROUNDING = 1  # microseconds, to cover the rounding of products
_MOST_FORMS = 16


class Limit(NamedTuple):
    """The sum of each end times its factor is at most `most` microseconds."""

    terms: dict[s.Point, float]
    most: float

    def as_difference(self) -> tuple[tuple[s.Point | None, s.Point | None], float] | None:
        """As `p - q <= most`, where None stands for time 0."""
        rising = [point for point, factor in self.terms.items() if factor > 0]
        falling = [point for point, factor in self.terms.items() if factor < 0]
        sizes = set(map(abs, self.terms.values()))
        if len(rising) > 1 or len(falling) > 1 or len(sizes) != 1:
            return None
        pair = next(iter(rising), None), next(iter(falling), None)
        return pair, np.floor(self.most / sizes.pop())


class _Form(NamedTuple):
    terms: dict[s.Point, float]
    constant: float

    def plus(self, other: "_Form") -> "_Form":
        points = self.terms | other.terms
        terms = {each: self.terms.get(each, 0) + other.terms.get(each, 0) for each in points}
        return _Form({p: each for p, each in terms.items() if each}, self.constant + other.constant)


def limits(node: s.Node, setting: Setting) -> Iterator[Limit]:
    """Limits that hold in every recording where the condition does."""
    match node:
        case s.Order(left, right, sign, tolerances):
            side = 1 if sign[0] == "<" else -1
            most = (side * tolerances * setting.tolerance).max(initial=-math.inf)
            form = _Form({left: side}, 0).plus(_Form({right: -side}, 0))
            yield Limit(form.terms, most - ("=" not in sign))
        case s.Compare(sign, left, right) if left.kind == s.Kind.TIME and sign != "!=":
            gap = s.Arithmetic("-", left, right)
            slack = -1e-4 if "=" not in sign else 1 - 1e-4 if in_frames(node) else 0
            if any(isinstance(e, s.Arithmetic) and e.operator in "*/" for e in node.walk()):
                slack = max(slack, 0) + _ROUNDING
            for side in {"<": (1,), ">": (-1,), "=": (1, -1)}[sign[0]]:
                for form in _below(gap, side, setting):
                    yield Limit(form.terms, slack - form.constant)
            yield from _sharing(node)


def _sharing(node: s.Compare) -> Iterator[Limit]:
    """Two intervals whose overlap is above zero share some time."""
    flipped = node.operator.translate(str.maketrans("<>", "><"))
    for sign, overlap, least in (
        (node.operator, node.left, node.right),
        (flipped, node.right, node.left),
    ):
        if not (isinstance(overlap, s.Overlap) and isinstance(least, s.Number)):
            continue
        if (sign == ">" and least.value >= 0) or (sign in ("=", ">=") and least.value >= 1):
            (a_begin, a_end), (b_begin, b_end) = ends(overlap.left), ends(overlap.right)
            yield Limit({a_begin: 1, b_end: -1}, 0)
            yield Limit({b_begin: 1, a_end: -1}, 0)


def _below(node: s.Node, factor: float, setting: Setting) -> list[_Form]:
    """Linear forms that are never above `factor` times a time."""
    match node:
        case s.Point(_, "begin" | "end"):
            return [_Form({node: factor} if factor else {}, 0)]
        case s.Point(variable):  # a peak, for one, lies within its event
            return _below(ends(variable)[factor < 0], factor, setting)
        case s.Number():
            return [_Form({}, (factor * setting.size(node)).min(initial=math.inf))]
        case s.Arithmetic("+" | "-" as sign, left, right):
            lefts = _below(left, factor, setting)
            rights = _below(right, factor if sign == "+" else -factor, setting)
            return [one.plus(other) for one in lefts for other in rights][:_MOST_FORMS]
        case s.Arithmetic("*", s.Number(scale, kind=s.Kind.NUMBER), time) | s.Arithmetic(
            "*", time, s.Number(scale, kind=s.Kind.NUMBER)
        ) if _moderate(factor * scale):
            return _below(time, factor * scale, setting)
        case s.Arithmetic("/", time, s.Number(scale, kind=s.Kind.NUMBER)) if scale and _moderate(
            factor / scale
        ):
            return _below(time, factor / scale, setting)
        case s.Arithmetic("max" | "min" as name, left, right) if (name == "max") == (factor > 0):
            return _below(left, factor, setting) + _below(right, factor, setting)
        case s.Absolute(operand) if factor > 0:
            if operand.has(s.Absolute):
                return [_Form({}, 0)]  # each level would double the work
            both = _below(operand, factor, setting) + _below(operand, -factor, setting)
            return [*both, _Form({}, 0)]
        case s.Overlap() if factor > 0:
            return [_Form({}, 0)]
    return []


def _moderate(factor: float) -> bool:
    return 1e-3 <= abs(factor) <= 1e3
