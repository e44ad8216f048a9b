"""Turns lark's parse tree into the syntax tree. A method has the name of its grammar rule."""

import re
from typing import Any

from attrs import evolve
from lark import Token, Tree

from ...errors import suggest
from . import syntax as s
from .mistakes import Place, QueryError

UNITS = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1e3),
    **dict.fromkeys(("s", "sec", "second", "seconds"), 1e6),
    **dict.fromkeys(("min", "minute", "minutes"), 6e7),
    **dict.fromkeys(("h", "hour", "hours"), 3.6e9),
    **dict.fromkeys(("frame", "frames"), 1),
}
_LARGEST = 1e15
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}


def place_of(part: Token | Tree[Token]) -> Place:
    source = part.meta if isinstance(part, Tree) else part
    return Place(source.start_pos or 0, source.end_pos or 0)


def _word(token: Token) -> s.Text:
    """In quotes, a backslash escapes a quotation mark or a backslash, and nothing else."""
    value = re.sub(r"""\\(["'\\])""", r"\1", token[1:-1]) if token.type == "STRING" else token
    return s.Text(str(value), place=place_of(token), kind=s.Kind.TEXT)


def _time(number: s.Number, what: str) -> s.Number:
    if number.kind != s.Kind.TIME:
        raise QueryError(f"{what} is a time, and needs a unit: ms, s or frames.", number.place)
    return number


def _once(settings: list[tuple[str, Any, Place]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value, place in settings:
        if name in found:
            raise QueryError(f"'{name.replace('_', ' ')}' is given twice. Keep one.", place)
        found[name] = value
    return found


class Builder:
    def __init__(self, text: str) -> None:
        self.source = text
        self.place = Place()

    def build(self, tree: Tree[Token]) -> Any:
        parts = [self.build(each) if isinstance(each, Tree) else each for each in tree.children]
        denied = [each for each in parts if isinstance(each, Token) and each.type == "NOT"]
        self.place = place_of(tree)
        built = getattr(self, tree.data)(*(each for each in parts if each not in denied))
        if isinstance(built, s.Node):
            built = evolve(built, place=self.place)
        if denied and tree.data != "negated":
            return s.Not(built, place=self.place)
        return built

    def query(self, bindings: tuple[s.Binding, ...], *clauses: Any) -> s.Query:
        return s.Query(bindings, **_once(list(clauses)))

    def where(self, test: s.Node) -> Any:
        return "where", test, self.place

    def select(self, *outputs: s.Output) -> Any:
        return "select", outputs, self.place

    def group_by(self, *outputs: s.Output) -> Any:
        return "group_by", outputs, self.place

    def order_by(self, *keys: s.Key) -> Any:
        return "order_by", keys, self.place

    def limit(self, count: Token) -> Any:
        if not count.isdigit() or len(count) > 15:
            raise QueryError("'limit' takes a whole number of rows.", place_of(count))
        return "limit", int(count), self.place

    def tolerance(self, number: s.Number) -> Any:
        return "tolerance", _time(number, "The tolerance"), self.place

    def output(self, value: s.Node, name: Token | None = None) -> s.Output:
        return s.Output(
            value, _word(name).value if name else self.place.of(self.source), bool(name)
        )

    def key(self, value: s.Node, direction: str = "asc") -> s.Key:
        return s.Key(value, direction.lower() == "desc")

    def bindings(self, *bindings: s.Binding) -> tuple[s.Binding, ...]:
        return bindings

    def binding(self, *parts: Any) -> s.Binding:
        name, *rest = (each for each in parts if getattr(each, "type", "") != "OPTIONAL")
        choice = rest[1] if rest[1:] else None
        return s.Binding(str(name), rest[0], choice, optional=len(parts) > 1 + len(rest))

    def selector(self, *names: Token) -> tuple[s.Text, ...]:
        return tuple(map(_word, names))

    def choice(self, rule: Token, anchor: Token, *options: Any) -> s.Choice:
        by = ("begin", "end") if rule.lower() == "nearest" else ("begin",)
        usual: dict[str, Any] = {"by": by}
        path = s.Path((_word(anchor),), place=place_of(anchor))
        return s.Choice(rule.lower(), path, **usual | _once(list(options)))

    def by(self, end: Token) -> Any:
        if end.lower() not in ("begin", "end"):
            raise QueryError(
                f"'by' takes begin or end. {suggest(end, ('begin', 'end'))}", self.place
            )
        return "by", (end.lower(),), self.place

    def within(self, number: s.Number) -> Any:
        return "within", _time(number, "What follows 'within'"), self.place

    def one_to_one(self) -> Any:
        return "one_to_one", True, self.place

    def test(self, *parts: s.Node) -> s.Node:
        return s.Or(parts)

    def both(self, *parts: s.Node) -> s.Node:
        return s.And(parts)

    def negated(self, operand: s.Node) -> s.Node:
        return s.Not(operand)

    def comparator(self, token: Token) -> str:
        return _SPELLINGS.get(token, str(token))

    def compare(self, left: s.Node, operator: str, right: s.Node) -> s.Node:
        return s.Compare(operator, left, right)

    def matches(self, left: s.Node, _: Token, right: s.Node) -> s.Node:
        return s.Compare("~", left, right)

    def between(self, operand: s.Node, low: s.Node, high: s.Node) -> s.Node:
        return s.Between(operand, low, high)

    def among(self, operand: s.Node, *choices: s.Node) -> s.Node:
        return s.Among(operand, choices)

    def relation(self, left: s.Node, name: Token, right: s.Node) -> s.Node:
        return s.Relation(name.lower(), left, right)

    def missing(self, operand: s.Node, _: Token) -> s.Node:
        return s.Missing(operand)

    def arithmetic(self, left: s.Node, operator: Token, right: s.Node) -> s.Node:
        return s.Arithmetic(str(operator), left, right)

    def sign(self, sign: Token, operand: s.Node) -> s.Node:
        factor = -1 if sign == "-" else 1
        if isinstance(operand, s.Number):
            return evolve(operand, value=factor * operand.value)
        return s.Arithmetic("*", s.Number(factor, kind=s.Kind.NUMBER), operand)

    def text(self, token: Token) -> s.Node:
        return _word(token)

    def path(self, *names: Token) -> s.Node:
        return s.Path(tuple(map(_word, names)))

    def call(self, name: Token, *arguments: Any) -> s.Node:
        return s.Call(_word(name), tuple(each for each in arguments if isinstance(each, s.Node)))

    def exists(self, bindings: tuple[s.Binding, ...], where: s.Node | None = None) -> s.Node:
        return s.Subquery(bindings, where)

    def number(self, digits: Token, unit: str = "") -> s.Number:
        value = float(digits) * UNITS.get(unit.lower(), 1)
        if value > _LARGEST:
            raise QueryError("This number is too large. Use a smaller one.", self.place)
        if not unit:
            return s.Number(value, kind=s.Kind.NUMBER)
        return s.Number(round(value, 3), unit.lower().startswith("frame"), kind=s.Kind.TIME)
