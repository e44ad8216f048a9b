"""Checks a query against a study: its variables, clauses and groups."""

from attrs import evolve

from ..data.catalogue import Catalogue
from . import syntax as s
from .expressions import Scope
from .mistakes import QueryError

MAX_VARIABLES = 100
RECORDING = s.Fact("name", kind=s.Kind.TEXT)


def check(query: s.Query, catalogue: Catalogue) -> s.Checked:
    bindings = [each for each in query.walk() if isinstance(each, s.Binding)]
    if len(bindings) > MAX_VARIABLES:
        message = f"A query may have {MAX_VARIABLES} variables. Split this one."
        raise QueryError(message, bindings[MAX_VARIABLES].place)
    keys: list[s.Output | s.Key] = [*query.group_by, *query.order_by]
    for each in keys:
        if isinstance(each.value, s.Number | s.Text):
            raise QueryError(
                "This is the same in every row. Name a column, without quotes.", each.place
            )
    scope, variables = Scope(catalogue).bind(query.bindings)
    conditions = scope.conditions(query.where)
    scope = evolve(scope, aggregates=True)
    named_keys = {each.name: scope.value(each.value) for each in query.group_by if each.named}
    select = _outputs(query.select, evolve(scope, aliases=named_keys))
    scope = evolve(scope, aliases={each.name: each.value for each in select})
    group_by = _outputs(query.group_by, scope)
    scope = evolve(scope, aliases={each.name: each.value for each in (*group_by, *select)})
    order_by = tuple(evolve(key, value=scope.value(key.value)) for key in query.order_by)
    grouped = bool(group_by) or any(map(_aggregates, (*select, *order_by)))
    if grouped:
        select = select or (s.Output(s.Aggregate("count", None, kind=s.Kind.NUMBER), "count"),)
        _check_groups(group_by, (*select, *order_by))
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


def _outputs(outputs: tuple[s.Output, ...], scope: Scope) -> tuple[s.Output, ...]:
    return tuple(evolve(each, value=scope.value(each.value)) for each in outputs)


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


def _aggregates(node: s.Node) -> bool:
    return any(isinstance(each, s.Aggregate) for each in node.walk())


def is_total(node: s.Node) -> bool:
    """Whether a node is a time that adds up over a group's recordings."""
    return isinstance(node, s.Observed) or node == s.Fact("duration", kind=s.Kind.TIME)


def _check_groups(group_by: tuple[s.Output, ...], outputs: tuple[s.Node, ...]) -> None:
    keys = [each.value for each in group_by]
    for key in group_by:
        if _aggregates(key):
            raise QueryError("An aggregate cannot form groups. Move it to 'select'.", key.place)

    def visit(node: s.Node) -> None:
        if node in keys or isinstance(node, s.Aggregate) or is_total(node):
            return
        by_recording = isinstance(node, s.Fact) or (isinstance(node, s.Number) and node.in_frames)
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
