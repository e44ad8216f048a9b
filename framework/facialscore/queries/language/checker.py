"""Checks a query against a study: its variables, clauses and groups."""

from collections.abc import Iterable

from attrs import evolve

from ...errors import warn
from ...model.tables import SCHEMAS
from ..data.catalogue import Catalogue
from . import syntax as s
from .expressions import Scope
from .mistakes import QueryError
from .parser import quote

MAX_VARIABLES = 100
RECORDING = s.Fact("name", kind=s.Kind.TEXT)


def check(query: s.Query, catalogue: Catalogue) -> s.Checked:
    bindings = [each for each in query.walk() if isinstance(each, s.Binding)]
    if len(bindings) > MAX_VARIABLES:
        message = f"A query may have {MAX_VARIABLES} variables. Split this one."
        raise QueryError(message, bindings[MAX_VARIABLES].place)
    _check_constants(query)
    scope, variables = Scope(catalogue).bind(query.bindings)
    scope = evolve(scope, aggregates=True)
    scope, named_keys = _outputs([each for each in query.group_by if each.named], scope)
    scope, select = _outputs(query.select, scope)
    scope, other_keys = _outputs([each for each in query.group_by if not each.named], scope)
    group_by = tuple(sorted((*named_keys, *other_keys), key=lambda each: each.place))
    order_by = tuple(evolve(key, value=scope.value(key.value)) for key in query.order_by)
    conditions = evolve(scope, aggregates=False).conditions(query.where)
    grouped = bool(group_by) or any(each.has(s.Aggregate) for each in (*select, *order_by))
    if grouped:
        select = select or (s.Output(s.Aggregate("count", None, kind=s.Kind.NUMBER), "count"),)
        _check_groups(group_by, (*select, *order_by))
        if any(is_total(each) for output in (*select, *order_by) for each in output.walk()):
            _question_totals((*group_by, *conditions), catalogue)
        unselected = (key for key in group_by if key.value not in (each.value for each in select))
        select = (*unselected, *select)
    else:
        select = select or _usual_outputs(variables)
        select = (s.Output(RECORDING, "recording"), *select)
    return s.Checked(
        variables,
        conditions,
        _distinct(select),
        group_by,
        order_by,
        grouped,
        query.limit,
        query.tolerance,
    )


def _check_constants(query: s.Query) -> None:
    quoted = (each for each in query.select if isinstance(each.value, s.Text) and not each.named)
    keys: list[s.Output | s.Key] = [*quoted, *query.group_by, *query.order_by]
    for each in keys:
        if isinstance(each.value, s.Number | s.Text):
            message = "This is the same in every row. Name a column, without quotes."
            raise QueryError(message, each.place)


def _outputs(outputs: Iterable[s.Output], scope: Scope) -> tuple[Scope, tuple[s.Output, ...]]:
    """The checked columns, and a scope with their names. Each may use those before it."""
    checked = []
    for output in outputs:
        checked.append(evolve(output, value=scope.value(output.value)))
        if output.named:
            scope = evolve(scope, aliases=scope.aliases | {output.name: checked[-1].value})
    return scope, tuple(checked)


def _question_totals(nodes: Iterable[s.Node], catalogue: Catalogue) -> None:
    """A table's own column may describe its intervals or its recordings: only the user knows."""
    columns = (each for node in nodes for each in node.walk() if isinstance(each, s.Column))
    for column in dict.fromkeys(columns):
        standard = any(column.name in schema for schema in SCHEMAS.values())
        if not standard and catalogue.recordings.fact(column.name) is not None:
            name = quote(column.name)
            warn(
                f"{column.variable.name}.{name} picks intervals, so the time here is that of all "
                f"recordings. For the time of those with that value, write recording.{name}."
            )


def _usual_outputs(variables: tuple[s.Variable, ...]) -> tuple[s.Output, ...]:
    return tuple(
        s.Output(value, f"{variable.name}.{value.name}")
        for variable in variables
        for value in (
            s.Point(variable, "begin", kind=s.Kind.TIME),
            s.Point(variable, "end", kind=s.Kind.TIME),
            s.Column(variable, "label", kind=s.Kind.TEXT),
        )
    )


def _distinct(outputs: tuple[s.Output, ...]) -> tuple[s.Output, ...]:
    named: dict[str, s.Output] = {}
    for each in outputs:
        if named.setdefault(each.name, each).value != each.value:
            message = f"Two columns are named {each.name!r}. Rename one with 'as'."
            raise QueryError(message, each.place)
    return tuple(named.values())


def is_total(node: s.Node) -> bool:
    """Whether a node is a time that adds up over a group's recordings."""
    return isinstance(node, s.Observed) or node == s.Fact("duration", kind=s.Kind.TIME)


def _check_groups(group_by: tuple[s.Output, ...], outputs: tuple[s.Node, ...]) -> None:
    keys = [each.value for each in group_by]
    for key in group_by:
        if key.has(s.Aggregate):
            raise QueryError("An aggregate cannot form groups. Move it to 'select'.", key.place)

    def visit(node: s.Node) -> None:
        if node in keys or isinstance(node, s.Aggregate) or is_total(node):
            return
        by_recording = isinstance(node, s.Fact | s.Subject) or (
            isinstance(node, s.Number) and node.in_frames
        )
        if (by_recording and RECORDING not in keys) or isinstance(node, s.Exists | s.Variable):
            raise QueryError(
                "This has many values in a group. Add it to 'group by', or take its mean, "
                "median, sd, min, max, sum or count.",
                output.place,
            )
        for child in node.children():
            visit(child)

    for output in outputs:
        visit(output)
