"""What a dotted name in an expression stands for."""

from typing import TYPE_CHECKING

import polars as pl

from ...model.tables import TIMES
from . import syntax as s
from .logic import ends
from .mistakes import QueryError, hint
from .parser import MAX_DEPTH

if TYPE_CHECKING:
    from .expressions import Scope

_MOST_REUSED = 10_000  # nodes: a chain of names could double a query at each step
_DURATIONS = ("observed", "begin_sd", "end_sd", "onset_end_sd", "offset_begin_sd")


def path(node: s.Path, scope: "Scope") -> s.Node:
    first, *rest = node.names
    name = first.value
    if len(rest) == 1 and name in scope.variables:
        return _column(scope.variables[name], rest[0])
    if len(rest) == 1 and name == "recording":
        return _fact(rest[0], scope)
    if not rest and name in scope.aliases:
        return _alias(first, scope)
    if not rest and (word := _word(name, scope)):
        return word
    dotted = ".".join(each.value for each in node.names)
    if name in scope.variables or name == "recording":
        reason = f"Name one thing about {name}, as in {name}.duration."
    elif dotted in scope.catalogue.curves:
        variable = next(iter(scope.variables))
        reason = f"{dotted} is a curve. Take a statistic, as in max({dotted} during {variable})."
    elif not rest and (owners := _owners(name, scope)):
        reason = f"Say whose it is: {' or '.join(f'{each}.{name}' for each in owners)}."
    else:
        known = [*scope.variables, *scope.aliases, "recording"]
        reason = f"There is no variable {name!r}. {hint(name, known)}"
        reason += "" if rest else " Text needs quotes."
    raise QueryError(reason, node.place)


def _owners(name: str, scope: "Scope") -> list[str]:
    """The variables that have a column of this name, and the recording if it has such a fact."""
    variables = scope.variables.values()
    owners = [each.name for each in variables if name in (*each.selection.columns, "duration")]
    return owners + ["recording"] * (scope.catalogue.recordings.fact(name) is not None)


def _alias(word: s.Text, scope: "Scope") -> s.Node:
    value = scope.aliases[word.value]
    if value.has(s.Aggregate) and not scope.aggregates:
        message = f"{word.value} sums up many matches, and 'where' tests one at a time."
        raise QueryError(f"{message} Use it in 'order by', or filter the result.", word.place)
    scope.reused.append(len(value.walk()))
    if sum(scope.reused) > _MOST_REUSED or value.depth > MAX_DEPTH:
        message = f"Written out, these names pass the limit of {_MOST_REUSED:,} operations"
        raise QueryError(f"{message}, or of {MAX_DEPTH} nested. Simplify this.", word.place)
    return value


def _word(name: str, scope: "Scope") -> s.Node | None:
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
        offer = hint(name, [*columns, "duration"])
        raise QueryError(f"{variable.name} has no column {name!r}. {offer}", word.place)
    if name == "subject" and not (variable.optional or variable.selection.holds(name)):
        return s.Subject(variable.selection.tier, kind=s.Kind.TEXT)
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
        offer = hint(name, [*recordings.fact_names(), "observed"])
        raise QueryError(f"No recording has a {name!r} of its own. {offer}", word.place)
    return s.Fact(name, kind=s.Kind.TIME if name == "duration" else _kind(fact.dtype))
