"""Gives the names in an expression their meaning, and checks that its units agree."""

from collections.abc import Collection

import polars as pl
from attrs import evolve, field, frozen

from ...errors import suggest, warn
from ...model.tables import PHASES, STATUSES
from ..data.catalogue import Catalogue
from . import syntax as s
from .functions import call
from .logic import negate, relation
from .mistakes import QueryError
from .names import path
from .units import AMOUNTS, arithmetic_kind, require, require_alike


@frozen
class Scope:
    """The names that an expression may use."""

    catalogue: Catalogue
    variables: dict[str, s.Variable] = field(factory=dict)
    aliases: dict[str, s.Node] = field(factory=dict)
    aggregates: bool = False
    reused: list[int] = field(factory=list)  # the size of each alias used, in the whole query

    def bind(self, bindings: tuple[s.Binding, ...]) -> tuple["Scope", tuple[s.Variable, ...]]:
        scope = self
        for binding in bindings:
            if binding.name in scope.variables or binding.name == "recording":
                message = f"The name {binding.name!r} is taken. Give this variable another."
                raise QueryError(message, binding.place)
            if binding.optional and (self.variables or not scope.variables):
                which = "A variable of 'exists'" if self.variables else "The first variable"
                raise QueryError(f"{which} cannot be optional. Leave the word out.", binding.place)
            choice = binding.choice
            if choice:
                anchor = scope.variable(choice.anchor)
                if anchor.optional and not binding.optional and not self.variables:
                    message = f"{anchor.name} is optional, so make {binding.name} optional too."
                    raise QueryError(message, binding.place)
                choice = evolve(choice, anchor=anchor)
            selection = self.catalogue.select(binding.selector)
            variable = s.Variable(
                binding.name, selection, choice, binding.optional, place=binding.place
            )
            scope = evolve(scope, variables=scope.variables | {binding.name: variable})
        return scope, tuple(scope.variables[each.name] for each in bindings)

    def variable(self, node: s.Node) -> s.Variable:
        if not isinstance(node, s.Path) or node.names[1:]:
            message = f"A variable must stand here: {' or '.join(self.variables)}."
            raise QueryError(message, node.place)
        name = node.names[0].value
        if name not in self.variables:
            message = (
                f"No variable {name!r} is defined before this. {suggest(name, self.variables)}"
            )
            raise QueryError(message, node.place)
        return self.variables[name]

    def subject(self, node: s.Node) -> s.Node:
        """A value, or a variable itself."""
        bare = isinstance(node, s.Path) and len(node.names) == 1 and node.names[0].value
        return self.variables[bare] if bare and bare in self.variables else self.value(node)

    def conditions(self, node: s.Node | None) -> tuple[s.Node, ...]:
        """The parts of a `where` that must all hold."""
        if isinstance(node, s.And):
            return tuple(each for part in node.parts for each in self.conditions(part))
        return (self._condition(node),) if node else ()

    def value(self, node: s.Node) -> s.Node:
        return evolve(self._value(node), place=node.place)

    def _condition(self, node: s.Node) -> s.Node:
        return require(self.value(node), s.Kind.TRUTH)

    def _value(self, node: s.Node) -> s.Node:
        match node:
            case s.Path():
                return path(node, self)
            case s.Call():
                return call(node, self)
            case s.Arithmetic(operator, left, right):
                left, right = self.value(left), self.value(right)
                kind = arithmetic_kind(operator, left, right)
                return s.Arithmetic(operator, left, right, kind=kind)
            case s.Compare(operator, left, right):
                return self._compare(operator, self.value(left), self.value(right))
            case s.Between(operand, low, high):
                operand = self.value(operand)
                sides = (">=", self.value(low)), ("<=", self.value(high))
                return s.And(tuple(self._compare(sign, operand, side) for sign, side in sides))
            case s.Among(operand, choices):
                operand = require(self.value(operand), *AMOUNTS, s.Kind.TEXT)
                return s.Or(tuple(self._compare("=", operand, self.value(c)) for c in choices))
            case s.Relation(name, left, right):
                if any(map(_is_value, (left, right))):
                    raise QueryError(
                        f"{name!r} relates two whole intervals, as in 'a {name} b'. Compare times "
                        "with <, > or 'between', and text with = or 'matches'.",
                        node.place,
                    )
                return relation(name, self.variable(left), self.variable(right))
            case s.And(parts) | s.Or(parts):
                return type(node)(tuple(map(self._condition, parts)))
            case s.Not(operand):
                return negate(self._condition(operand))
            case s.Missing(operand):
                return s.Missing(self.subject(operand))
            case s.Subquery(bindings, where):
                scope, own = evolve(self, aggregates=False, aliases={}).bind(bindings)
                tiers = {each.selection.tier for each in own}
                outer = (each for each in self.variables.values() if not each.optional)
                rivals = tuple(each for each in outer if each.selection.tier in tiers)
                return s.Exists(own, scope.conditions(where), rivals)
        return node

    def _compare(self, operator: str, left: s.Node, right: s.Node) -> s.Node:
        if operator == "~":
            require(left, s.Kind.TEXT)
            _check_pattern(right)
        require_alike(left, right)
        if operator in ("=", "!="):
            self._question_spelling(left, right)
            self._question_spelling(right, left)
        elif left.kind == s.Kind.TRUTH:
            raise QueryError("Conditions have no order. Join them with 'and' or 'or'.", left.place)
        return s.Compare(operator, left, right)

    def _question_spelling(self, node: s.Node, text: s.Node) -> None:
        """Text that occurs nowhere would match nothing, and look like a finding."""
        if not (isinstance(text, s.Text) and text.value):
            return
        recordings = self.catalogue.recordings
        known: Collection[str]
        match node:
            case s.Column(variable, "label"):
                lack = f"The tier {variable.selection.tier!r} has no label"
                known = variable.selection.vocabulary
            case s.Column(variable, name):
                lack = f"{variable.name} never has the {name}"
                known = STATUSES if name.endswith("_status") else PHASES if name == "phase" else ()
                known = [*known, *variable.selection.column(name).unique()]
            case s.Subject(tier):
                lack, known = f"The tier {tier!r} has no subject", set(recordings.subjects(tier))
            case s.Fact(name) if (fact := recordings.fact(name)) is not None:
                lack, known = f"No recording has the {name}", set(fact)
            case _:
                return
        if text.value not in known:
            warn(f"{lack} {text.value!r}. {suggest(text.value, filter(None, known))}")


def _is_value(node: s.Node) -> bool:
    return not isinstance(node, s.Path) or len(node.names) > 1


def _check_pattern(pattern: s.Node) -> None:
    if not isinstance(pattern, s.Text):
        raise QueryError("A regular expression in quotes must stand here.", pattern.place)
    try:
        pl.Series([""]).str.contains(pattern.value)
    except pl.exceptions.PolarsError as error:
        lines = [line for line in str(error).splitlines() if "error: " in line] or [str(error)]
        reason = lines[-1].rpartition("error: ")[2].rstrip(".")
        raise QueryError(
            f"This regular expression is not valid: {reason}.", pattern.place
        ) from None
