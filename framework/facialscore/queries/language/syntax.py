"""The syntax tree. The parser builds it, and the checker replaces its names by what they mean."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import field, fields, frozen

from .mistakes import Place

if TYPE_CHECKING:
    from ..data.selection import Selection


class Kind(StrEnum):
    TIME = "a time"
    NUMBER = "a number"
    TEXT = "text"
    TRUTH = "a condition"


@frozen
class Node:
    place: Place = field(default=Place(), eq=False, kw_only=True, repr=False)
    kind: Kind = field(default=Kind.TRUTH, kw_only=True, repr=False)

    def children(self) -> Iterator["Node"]:
        for attribute in fields(type(self)):
            value = getattr(self, attribute.name)
            for each in value if isinstance(value, tuple) else (value,):
                if isinstance(each, Node):
                    yield each

    @cached_property
    def _below(self) -> list["Node"]:
        return [each for child in self.children() for each in child.walk()]

    @cached_property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children()), default=0)

    def walk(self) -> list["Node"]:
        return [self, *self._below]

    def has(self, kind: type["Node"]) -> bool:
        """Whether it is, or holds, a node of that class."""
        return any(isinstance(each, kind) for each in self.walk())


@frozen
class Number(Node):
    """A plain number, a time in microseconds, or a time in frames."""

    value: float
    in_frames: bool = False


@frozen
class Text(Node):
    value: str


@frozen
class Arithmetic(Node):
    """`+`, `-`, `*`, `/`, `min` or `max`."""

    operator: str
    left: Node
    right: Node


@frozen
class Compare(Node):
    """`=`, `!=`, `<`, `<=`, `>`, `>=`; for regular expressions, `~` and `!~`."""

    operator: str
    left: Node
    right: Node


@frozen
class And(Node):
    parts: tuple[Node, ...]


@frozen
class Or(Node):
    parts: tuple[Node, ...]


@frozen
class Not(Node):
    operand: Node


@frozen
class Missing(Node):
    operand: Node


@frozen
class Choice(Node):
    """`nearest`, `next` or `previous`, of the variable `anchor`. `by` names the ends compared."""

    rule: str
    anchor: Node
    by: tuple[str, ...]
    within: Number | None = None
    one_to_one: bool = False


@frozen
class Binding(Node):
    name: str
    selector: tuple[Text, ...]
    choice: Choice | None = None
    optional: bool = False


@frozen
class Output(Node):
    value: Node
    name: str
    named: bool = False  # with `as`


@frozen
class Key(Node):
    value: Node
    descending: bool


# Only before checking.


@frozen
class Query(Node):
    bindings: tuple[Binding, ...]
    where: Node | None = None
    select: tuple[Output, ...] = ()
    group_by: tuple[Output, ...] = ()
    order_by: tuple[Key, ...] = ()
    limit: int | None = None
    tolerance: Number | None = None


@frozen
class Path(Node):
    names: tuple[Text, ...]


@frozen
class Call(Node):
    name: Text
    arguments: tuple[Node, ...]


@frozen
class Between(Node):
    operand: Node
    low: Node
    high: Node


@frozen
class Among(Node):
    operand: Node
    choices: tuple[Node, ...]


@frozen
class Relation(Node):
    name: str
    left: Node
    right: Node


@frozen
class Subquery(Node):
    bindings: tuple[Binding, ...]
    where: Node | None


# Only after checking.


@frozen(cache_hash=True)
class Variable(Node):
    name: str
    selection: "Selection" = field(repr=False)
    choice: Choice | None = field(default=None, repr=False)
    optional: bool = False

    def children(self) -> Iterator[Node]:
        return iter(())


@frozen(cache_hash=True)
class Point(Node):
    """A variable's `begin`, `end`, or another of its times."""

    variable: Variable
    name: str


@frozen
class Column(Node):
    variable: Variable
    name: str


@frozen
class Fact(Node):
    """Something about the recording: its name, its duration, a piece of metadata."""

    name: str


@frozen
class Subject(Node):
    """Whose a recording's tier is."""

    tier: str


@frozen
class Observed(Node):
    """For how long a recording's tier was observed."""

    tier: str


@frozen
class Absolute(Node):
    operand: Node


@frozen
class Overlap(Node):
    left: Variable
    right: Variable


@frozen
class Statistic(Node):
    name: str
    curve: str
    variable: Variable


@frozen
class Aggregate(Node):
    name: str
    operand: Node | None


@frozen
class Order(Node):
    """`left - right`, compared by `operator` with `tolerances` times the tolerance."""

    left: Point
    right: Point
    operator: str
    tolerances: int


@frozen
class Exists(Node):
    """`rivals` are the outer variables that could bind the same interval as one of its own."""

    variables: tuple[Variable, ...]
    conditions: tuple[Node, ...]
    rivals: tuple[Variable, ...]


@frozen
class Checked(Node):
    """A query whose names are known and whose units agree. `conditions` must all hold."""

    variables: tuple[Variable, ...]
    conditions: tuple[Node, ...]
    select: tuple[Output, ...]
    group_by: tuple[Output, ...]
    order_by: tuple[Key, ...]
    grouped: bool
    limit: int | None
    tolerance: Number | None


def variables_in(node: Node) -> frozenset[Variable]:
    """The variables that must be bound before a node can be evaluated."""
    if isinstance(node, Variable):
        return frozenset([node])
    found = frozenset().union(*map(variables_in, node.children()))
    if isinstance(node, Exists):
        anchors = (variables_in(each.choice) for each in node.variables if each.choice)
        return found.union(*anchors) - set(node.variables)
    return found
