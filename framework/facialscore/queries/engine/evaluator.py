"""Evaluates an expression on all rows at once, in three-valued logic."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from attrs import frozen

from ...arrays import Bools, Ints
from ..data.amounts import SECOND, Amount, microseconds
from ..data.curves import READ_AT, statistic
from ..language import syntax as s
from ..language.logic import negate
from .matches import Matches
from .setting import Setting

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": lambda left, right: (left < right) | (left > right),  # false for a missing number
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "~": lambda text, pattern: text.str.contains(pattern[0]),
    "!~": lambda text, pattern: ~text.str.contains(pattern[0]),
}


class Truth(NamedTuple):
    """Where a condition holds, and where it may, for all that was seen. Often one array."""

    sure: Bools
    possible: Bools

    @classmethod
    def of(cls, holds: Bools) -> "Truth":
        return cls(holds, holds)

    def take(self, rows: Ints) -> "Truth":
        return Truth(self.sure[rows], self.possible[rows])

    def combined(self, function: np.ufunc, other: "Truth") -> "Truth":
        if self.sure is self.possible and other.sure is other.possible:
            return Truth.of(function(self.sure, other.sure))
        return Truth(*map(function, self, other))


@frozen
class Evaluator:
    setting: Setting
    exists: Callable[[s.Exists, Matches], Truth]

    def truth(self, node: s.Node, rows: Matches) -> Truth:
        if node not in rows.known:
            rows.known[node] = self._truth(node, rows)
        return rows.known[node]

    def amount(self, node: s.Node, rows: Matches) -> Amount:
        """Times are microseconds."""
        if node not in rows.known:
            rows.known[node] = self._amount(node, rows)
        return rows.known[node]

    def series(self, node: s.Node, rows: Matches) -> pl.Series:
        """A column of any kind, or one value for all rows. Times are microseconds."""
        if node.kind == s.Kind.TRUTH:
            holds, fails = self.truth(node, rows).sure, self.truth(negate(node), rows).sure
            return pl.Series(holds).scatter(np.flatnonzero(~holds & ~fails), None)
        if node.kind != s.Kind.TEXT:
            return pl.Series(np.atleast_1d(self.amount(node, rows).value), nan_to_null=True)
        return rows.known[node] if node in rows.known else self.stored(node, rows)

    def stored(self, node: s.Node, rows: Matches) -> pl.Series:
        """Text, a column or a fact, just as the query or the score has it."""
        match node:
            case s.Column(variable, name):
                return variable.selection.column(name).gather(rows.bound[variable])
            case s.Fact(name) if (fact := self.setting.recordings.fact(name)) is not None:
                return fact.gather(rows.recording)
            case s.Subject(tier):
                return self.setting.recordings.subjects(tier).gather(rows.recording)
            case s.Text(value):
                return pl.Series([value])
        raise TypeError(node)

    def _truth(self, node: s.Node, rows: Matches) -> Truth:
        match node:
            case s.And(parts) | s.Or(parts):
                function = np.logical_and if isinstance(node, s.And) else np.logical_or
                if not parts:
                    return Truth.of(np.full(len(rows), function.identity))
                truths = (self.truth(part, rows) for part in parts)
                return reduce(lambda one, other: one.combined(function, other), truths)
            case s.Order(left, right, sign, tolerances):
                gap = self.amount(left, rows).minus(self.amount(right, rows))
                limit = tolerances * rows.each(self.setting.tolerance)
                if gap.exact:
                    return Truth.of(_OPERATORS[sign](gap.value, limit))
                worst = gap.high if sign[0] == "<" else gap.low
                return Truth(_OPERATORS[sign](worst, limit), _may(sign, gap, limit))
            case s.Compare(sign, left, right) if left.kind in (s.Kind.TIME, s.Kind.NUMBER):
                return self._compare(node, rows)
            case s.Compare(sign, left, right):
                sides = self._compared(left, rows), self._compared(right, rows)
                return _unless_unseen(_OPERATORS[sign](*sides), node, rows)
            case s.Missing(s.Variable() as variable):
                entries, selection = rows.bound[variable], variable.selection
                return Truth.of(entries == selection.nothing)
            case s.Missing(operand):
                column = self.series(operand, rows)
                empty = (
                    column.fill_null("") == "" if column.dtype == pl.String else column.is_null()
                )
                return _unless_unseen(empty, node, rows)
            case s.Exists():
                return self.exists(node, rows)
            case s.Not(s.Column() | s.Fact() as flag):
                return _unless_unseen(~self.stored(flag, rows), node, rows)
            case s.Not(operand):
                sure, possible = self.truth(operand, rows)
                return Truth.of(~sure) if sure is possible else Truth(~possible, ~sure)
        return _unless_unseen(self.stored(node, rows), node, rows)

    def _compared(self, node: s.Node, rows: Matches) -> pl.Series:
        """An interval without a label has the empty one."""
        column = self.series(node, rows)
        if isinstance(node, s.Column) and node.name == "label" and node.variable in rows.bound:
            unbound = rows.bound[node.variable] == node.variable.selection.nothing
            return column.fill_null("").scatter(np.flatnonzero(unbound), None)
        return column

    def _compare(self, node: s.Compare, rows: Matches) -> Truth:
        """Never sure of a value in doubt, but sure that one is far off the mark."""
        gap = self.amount(node.left, rows).minus(self.amount(node.right, rows))
        if in_frames(node):  # frames are no whole microseconds, as times are
            gap = gap.rising(lambda each, _: np.trunc(each), gap)
        sure = np.broadcast_to(_OPERATORS[node.operator](gap.value, 0), len(rows))
        return Truth.of(sure) if gap.exact else Truth(sure, _may(node.operator, gap, 0))

    def _amount(self, node: s.Node, rows: Matches) -> Amount:
        match node:
            case s.Number(value, frames):
                return Amount.of(
                    rows.each(self.setting.size(node)) if frames else np.float64(value)
                )
            case s.Point(variable, name):
                return rows.point(variable, name)
            case s.Arithmetic():
                return self._arithmetic(node, rows)
            case s.Absolute(operand):
                return self.amount(operand, rows).absolute()
            case s.Overlap(left, right):
                return _overlap(left, right, rows)
            case s.Observed(tier):
                return Amount.of(self.setting.recordings.observed(tier).take(rows.recording))
            case s.Statistic(name, curve, variable):
                amount = statistic(name, curve, variable.selection, rows.bound[variable])
                doubtful = amount.doubtful | rows.stand_ins(variable)
                for end in READ_AT.get(name, ()):
                    doubtful |= rows.point(variable, end).doubtful
                return Amount.anything_where(doubtful, amount.value)
        values = self.stored(node, rows).cast(pl.Float64).to_numpy()
        values = microseconds(values) if node.kind == s.Kind.TIME else values
        if isinstance(node, s.Column) and (unseen := rows.stand_ins(node.variable)).any():
            return Amount.anything_where(unseen, values)
        return Amount.of(values)

    def _arithmetic(self, node: s.Arithmetic, rows: Matches) -> Amount:
        left, right = self.amount(node.left, rows), self.amount(node.right, rows)
        if node.operator in ("+", "-"):
            return left.plus(right) if node.operator == "+" else left.minus(right)
        if node.operator in ("min", "max"):
            return left.rising(np.minimum if node.operator == "min" else np.maximum, right)
        result = left.times(right) if node.operator == "*" else left.over(right)
        if node.kind == s.Kind.TIME:  # so that 0.07 * 100ms is 7ms
            return result.rising(lambda each, _: np.round(each, 3), result)
        power = (node.left.kind == s.Kind.TIME) + (node.right.kind == s.Kind.TIME) * (
            1 if node.operator == "*" else -1
        )
        return result.times(Amount.of(SECOND**-power)) if power else result


def in_frames(node: s.Compare) -> bool:
    frames = (each.in_frames for each in node.walk() if isinstance(each, s.Number))
    return node.left.kind == s.Kind.TIME and any(frames)


def _may(sign: str, gap: Amount, limit: Any) -> Bools:
    if sign == "=":
        return (gap.low <= limit) & (limit <= gap.high)
    if sign == "!=":
        return (gap.low < limit) | (limit < gap.high)
    return _OPERATORS[sign](gap.low if sign[0] == "<" else gap.high, limit)


def _unless_unseen(holds: pl.Series, node: s.Node, rows: Matches) -> Truth:
    """A test on columns may hold for an interval that was not seen."""
    sure = np.broadcast_to(holds.fill_null(False).to_numpy(), len(rows))
    variables = s.variables_in(node) & rows.bound.keys()
    unseen = np.any([rows.stand_ins(each) for each in variables], axis=0)
    return Truth(sure & ~unseen, sure | unseen) if unseen.any() else Truth.of(sure)


def _overlap(a: s.Variable, b: s.Variable, rows: Matches) -> Amount:
    """Known wherever the ends that decide it were measured."""
    begin = _outer(np.maximum, rows.point(a, "begin"), rows.point(b, "begin"))
    end = _outer(np.minimum, rows.point(a, "end"), rows.point(b, "end"))
    shared = end.minus(begin).rising(np.maximum, Amount.of(0.0))
    return (
        shared
        if shared.exact
        else shared._replace(value=np.where(shared.high == 0, 0, shared.value))
    )


def _outer(extreme: np.ufunc, one: Amount, other: Amount) -> Amount:
    both = one.rising(extreme, other)
    if both.exact:
        return both
    measured = (both.low == both.high) & ((one.value == both.low) | (other.value == both.low))
    return both._replace(value=np.where(measured, both.low, np.nan))
