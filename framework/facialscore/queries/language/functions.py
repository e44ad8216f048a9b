"""The functions of the language, and what they take."""

from typing import TYPE_CHECKING

from attrs import evolve

from ..data.curves import STATISTICS
from . import syntax as s
from .mistakes import QueryError, hint
from .units import AMOUNTS, arithmetic_kind, require

if TYPE_CHECKING:
    from .expressions import Scope

AGGREGATES = ("count", "sum", "mean", "median", "sd", "min", "max")
_USES = {
    **{name: f"{name}(mouth.width during m)" for name in STATISTICS},
    **{name: f"{name}(m.duration)" for name in (*AGGREGATES, "abs")},
    "count": "count() or count(m)",
    "overlap": "overlap(a, b)",
    "observed": "observed(mouth)",
}


def call(node: s.Call, scope: "Scope") -> s.Node:
    name = node.name.value.lower()
    if name not in _USES:
        raise QueryError(f"There is no function {name!r}. {hint(name, _USES)}", node.name.place)
    match name, node.arguments:
        case "abs", (operand,):
            operand = require(scope.value(operand), *AMOUNTS)
            return s.Absolute(operand, kind=operand.kind)
        case "overlap", (left, right):
            return s.Overlap(scope.variable(left), scope.variable(right), kind=s.Kind.TIME)
        case "observed", (s.Path((s.Text() as tier,)) | (s.Text() as tier),):
            return s.Observed(scope.catalogue.tier(tier), kind=s.Kind.TIME)
        case (("min" | "max"), (left, right)):
            left, right = scope.value(left), scope.value(right)
            return s.Arithmetic(name, left, right, kind=arithmetic_kind(name, left, right))
        case _, (s.Relation("during", s.Path() | s.Text() as curve, interval),) if (
            name in STATISTICS and (found := _curve(curve, scope))
        ):
            return s.Statistic(name, found, scope.variable(interval), kind=s.Kind.NUMBER)
        case "count", ():
            return _aggregate(node, None, scope)
        case _, (operand,) if name in AGGREGATES:
            return _aggregate(node, operand, scope)
    raise QueryError(f"{name} is written as in {_USES[name]}.", node.place)


def _curve(node: s.Path | s.Text, scope: "Scope") -> str | None:
    """The curve that a node names, or None if it names a variable."""
    name = node.value if isinstance(node, s.Text) else ".".join(each.value for each in node.names)
    if name in scope.catalogue.curves:
        return name
    if name in scope.variables:
        return None
    offer = hint(name, scope.catalogue.curves)
    raise QueryError(f"There is no curve {name!r}. {offer}", node.place)


def _aggregate(node: s.Call, operand: s.Node | None, scope: "Scope") -> s.Node:
    name = node.name.value.lower()
    if not scope.aggregates:
        raise QueryError(
            f"{name} sums up many matches, so it belongs in 'select' or 'order by', and not "
            "inside another aggregate.",
            node.place,
        )
    inner = evolve(scope, aggregates=False, aliases={})
    if operand is None or name == "count":
        return s.Aggregate(name, operand and inner.subject(operand), kind=s.Kind.NUMBER)
    operand = require(inner.value(operand), *AMOUNTS, s.Kind.TRUTH)
    kind = s.Kind.TIME if operand.kind == s.Kind.TIME else s.Kind.NUMBER
    return s.Aggregate(name, operand, kind=kind)
