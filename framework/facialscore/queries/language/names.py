"""What a dotted name in an expression stands for."""

from typing import TYPE_CHECKING

import polars as pl

from ...errors import suggest
from ...model.tables import TIMES
from . import syntax as s
from .logic import ends
from .mistakes import QueryError

if TYPE_CHECKING:
    from .expressions import Scope

_DURATIONS = ("observed", "begin_sd", "end_sd", "onset_end_sd", "offset_begin_sd")


def path(node: s.Path, scope: "Scope") -> s.Node:
    first, *rest = node.names
    name = first.value
    if len(rest) == 1 and name in scope.variables:
        return _column(scope.variables[name], rest[0])
    if len(rest) == 1 and name == "recording":
        return _fact(rest[0], scope)
    if not rest and (word := _word(name, scope)):
        return word
    dotted = ".".join(each.value for each in node.names)
    if name in scope.variables or name == "recording":
        reason = f"Name one thing about {name}, as in {name}.duration."
    elif dotted in scope.catalogue.curves:
        variable = next(iter(scope.variables))
        reason = f"{dotted} is a curve. Take a statistic, as in max({dotted} during {variable})."
    else:
        known = [*scope.variables, *scope.aliases, "recording"]
        reason = f"There is no variable {name!r}. {suggest(name, known)}"
        reason += "" if rest else " Text needs quotes."
    raise QueryError(reason, node.place)


def _word(name: str, scope: "Scope") -> s.Node | None:
    if name in scope.aliases:
        return scope.aliases[name]
    if name in scope.variables:
        return None
    if name in ("recording", "observed"):
        return _fact(s.Text("name" if name == "recording" else name), scope)
    if name.lower() == "count" and scope.aggregates:
        return s.Aggregate("count", None, kind=s.Kind.NUMBER)
    return {"true": s.And(()), "false": s.Or(())}.get(name.lower())


def _kind(dtype: pl.DataType) -> s.Kind:
    if dtype == pl.Boolean:
        return s.Kind.TRUTH
    return s.Kind.NUMBER if dtype.is_numeric() else s.Kind.TEXT


def _column(variable: s.Variable, word: s.Text) -> s.Node:
    name, columns = word.value, variable.selection.columns
    if name == "duration":
        begin, end = ends(variable)
        return s.Arithmetic("-", end, begin, kind=s.Kind.TIME)
    if name not in columns:
        hint = suggest(name, [*columns, "duration"])
        raise QueryError(f"{variable.name} has no column {name!r}. {hint}", word.place)
    if name in TIMES and columns[name].is_numeric():
        return s.Point(variable, name, kind=s.Kind.TIME)
    timed = name in _DURATIONS and columns[name].is_numeric()
    return s.Column(variable, name, kind=s.Kind.TIME if timed else _kind(columns[name]))


def _fact(word: s.Text, scope: "Scope") -> s.Node:
    name, recordings = word.value, scope.catalogue.recordings
    if name == "observed":
        return s.Observed(next(iter(scope.variables.values())).selection.tier, kind=s.Kind.TIME)
    fact = recordings.fact(name)
    if fact is None:
        hint = suggest(name, [*recordings.fact_names(), "observed"])
        raise QueryError(f"No recording has a {name!r} of its own. {hint}", word.place)
    return s.Fact(name, kind=s.Kind.TIME if name == "duration" else _kind(fact.dtype))
