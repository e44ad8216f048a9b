"""The table of a result: its columns, groups, order and limit."""

import numpy as np
import polars as pl

from ...arrays import Bools, Ints
from ..data.amounts import SECOND
from ..data.sorting import sorting
from ..engine.evaluator import Evaluator
from ..engine.matches import Matches
from ..language import syntax as s
from .groups import group


def tabulate(
    query: s.Checked, matches: Matches, evaluator: Evaluator
) -> tuple[pl.DataFrame, Matches, int]:
    """The table, the matches behind it, and how many of them have a value in doubt."""
    if query.grouped:
        rows = group(query, matches, evaluator)
        blanks = _blanks(query, matches, evaluator)
    else:
        rows = matches
    if query.order_by or query.limit is not None:
        rows = _taken(rows, _order(query, rows, evaluator))
    if not query.grouped:
        matches, blanks = rows, _blanks(query, rows, evaluator)
    columns = [_column(each.value, rows, evaluator).alias(each.name) for each in query.select]
    return pl.DataFrame(columns), matches, blanks


def _taken(rows: Matches, order: Ints) -> Matches:
    """Keeps what is known, since a group's values cannot be worked out again."""
    taken = rows.take(order)
    for node, value in rows.known.items():
        if isinstance(value, pl.Series):
            taken.known[node] = value.gather(order)
        elif np.ndim(value[0]):
            taken.known[node] = value.take(order)
    return taken


def _order(query: s.Checked, rows: Matches, evaluator: Evaluator) -> Ints:
    order: Ints = np.arange(len(rows))
    if keys := query.order_by:
        columns = [_column(key.value, rows, evaluator) for key in keys]
        order = sorting(columns, [key.descending for key in keys])
    return order[: query.limit]


def _column(node: s.Node, rows: Matches, evaluator: Evaluator) -> pl.Series:
    """An end by itself is shown as the score has it, even if it is cut."""
    if isinstance(node, s.Point) and node.variable in rows.bound:
        stated = node.variable.selection.stated(node.name).take(rows.bound[node.variable])
        return pl.Series(np.divide(stated, SECOND, out=stated), nan_to_null=True)
    if node.kind == s.Kind.TIME:
        column = pl.Series(
            np.atleast_1d(evaluator.amount(node, rows).value / SECOND), nan_to_null=True
        )
    else:
        column = evaluator.series(node, rows)
    column = column.cast(pl.Int64) if _whole(node, evaluator) else column
    return column if len(column) == len(rows) else column.new_from_index(0, len(rows))


def _whole(node: s.Node, evaluator: Evaluator) -> bool:
    if node.kind != s.Kind.NUMBER:
        return False
    if isinstance(node, s.Column | s.Fact):
        none = np.empty(0, int)
        nobody = Matches(none, dict.fromkeys(s.variables_in(node), none))
        return evaluator.stored(node, nobody).dtype.is_integer()
    return isinstance(node, s.Aggregate) and node.name == "count"


def _blanks(query: s.Checked, matches: Matches, evaluator: Evaluator) -> int:
    values = [each.value for each in query.select if not isinstance(each.value, s.Point)]
    if query.grouped:
        aggregates = (e for each in values for e in each.walk() if isinstance(e, s.Aggregate))
        values = [each.operand for each in aggregates if each.operand]
        values += [each.value for each in query.group_by]
    doubtful: Bools = np.zeros(len(matches), bool)
    for node in values:
        if node.kind in (s.Kind.TIME, s.Kind.NUMBER):
            if not (amount := evaluator.amount(node, matches)).exact:
                doubtful |= amount.doubtful
        elif node.kind == s.Kind.TRUTH and not isinstance(node, s.Variable):
            sure, possible = evaluator.truth(node, matches)
            doubtful |= possible & ~sure
    return int(doubtful.sum())
