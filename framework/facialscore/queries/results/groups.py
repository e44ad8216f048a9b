"""`group by` and the aggregates."""

import numpy as np
import polars as pl

from ..data.amounts import Amount
from ..engine.evaluator import Evaluator, Truth
from ..engine.matches import Matches
from ..language import syntax as s
from ..language.checker import is_total
from ..language.logic import negate


def group(query: s.Checked, matches: Matches, evaluator: Evaluator) -> Matches:
    """One row for each group, in order of its keys, with its keys and aggregates known.

    Groups are formed of recordings first, so that one without a match is still there to count
    zero, and its observed time adds to its group's.
    """
    keys = dict.fromkeys(each.value for each in query.group_by)
    inner = [e for each in (*query.select, *query.order_by) for e in each.walk()]
    aggregates = dict.fromkeys(each for each in inner if isinstance(each, s.Aggregate))
    totals = dict.fromkeys(each for each in inner if is_total(each) and each not in keys)
    names = {node: f"c{number}" for number, node in enumerate([*keys, *aggregates, *totals])}
    broad = [key for key in keys if not s.variables_in(key)]
    fine = [key for key in keys if key not in broad]

    def columns(nodes: list[s.Node], rows: Matches) -> pl.DataFrame:
        values = (_values(node, rows, evaluator).alias(names[node]) for node in nodes)
        literals = (pl.lit(each).first() if len(each) == 1 else each for each in values)
        return pl.DataFrame({"recording": rows.recording}).with_columns(literals)

    # A set of recordings goes by the number of its first.
    recordings = columns([*broad, *totals], _eligible(query, evaluator))
    first = pl.min("recording").over([names[key] for key in broad]) if broad else pl.lit(0)
    recordings = recordings.with_columns(set=first.cast(pl.Int64))
    sets = recordings.group_by("set").agg(
        *(pl.first(names[key]) for key in broad), *(pl.sum(names[each]) for each in totals)
    )
    if not keys and sets.is_empty():
        sets = sets.clear(1).fill_null(0)
    set_of = np.zeros(len(evaluator.setting.frame), int)
    set_of[recordings["recording"].to_numpy()] = recordings["set"].to_numpy()
    found = (
        columns([*fine, *aggregates], matches)
        .with_columns(set=set_of[matches.recording])
        .group_by("set", *(names[key] for key in fine))
        .agg(_aggregate(each.name, pl.col(names[each])) for each in aggregates)
    )
    zeros = [names[each] for each in aggregates if each.name in ("count", "sum")]
    table = (
        sets.join(found.with_columns(matched=True), on="set", how="left")
        .with_columns(
            pl.when(pl.col("matched")).then(pl.col(n)).otherwise(0).alias(n) for n in zeros
        )
        .sort([*(names[key] for key in keys), "set"], nulls_last=True)
    )
    groups = Matches(table["set"].to_numpy())
    for node, name in names.items():
        _remember(groups, node, table[name])
    return groups


def _eligible(query: s.Checked, evaluator: Evaluator) -> Matches:
    """The recordings that no condition on recordings alone rules out."""
    everyone = Matches(np.arange(len(evaluator.setting.frame)))
    broad = tuple(each for each in query.conditions if not s.variables_in(each))
    return everyone.take(np.flatnonzero(evaluator.truth(s.And(broad), everyone).sure))


def _values(node: s.Node, rows: Matches, evaluator: Evaluator) -> pl.Series:
    """A key's values, or those that an aggregate takes."""
    if not isinstance(node, s.Aggregate):
        return evaluator.series(node, rows)
    operand = node.operand or s.And(())
    if isinstance(operand, s.Variable):
        operand = s.Not(s.Missing(operand))
    values = evaluator.series(operand, rows)
    if node.name != "count":
        return values.cast(pl.Float64)
    return values if operand.kind == s.Kind.TRUTH else values.is_not_null()


def _aggregate(name: str, column: pl.Expr) -> pl.Expr:
    if name == "sum":  # a sum of nothing but blanks is not known to be zero
        return pl.when(column.count() > 0).then(column.sum())
    return getattr(column, {"count": "sum", "sd": "std"}.get(name, name))()


def _remember(groups: Matches, node: s.Node, column: pl.Series) -> None:
    if node.kind == s.Kind.TEXT:
        groups.known[node] = column
    elif node.kind == s.Kind.TRUTH:
        groups.known[node] = Truth.of(column.fill_null(False).to_numpy())
        groups.known[negate(node)] = Truth.of((~column).fill_null(False).to_numpy())
    else:
        groups.known[node] = Amount.of(column.cast(pl.Float64).to_numpy())
