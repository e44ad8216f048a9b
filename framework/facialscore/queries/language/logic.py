"""Allen's relations as comparisons of ends, and negation."""

from attrs import evolve

from .syntax import And, Compare, Kind, Node, Not, Or, Order, Point, Variable

# How a's begin stands to b's begin, a's end to b's end and, where it matters, a's end to b's
# begin. Deciding on the first two first is what makes exactly one relation hold for any pair.
_SIGNS = {
    "before": "<<<",
    "meets": "<<=",
    "overlaps": "<<>",
    "starts": "=<",
    "during": "><",
    "finishes": ">=",
    "equals": "==",
}
_INVERSES = {
    "after": "before",
    "met_by": "meets",
    "overlapped_by": "overlaps",
    "started_by": "starts",
    "contains": "during",
    "finished_by": "finishes",
}
RELATIONS = (*_SIGNS, *_INVERSES, "intersects")
_OPPOSITES = {"=": "!=", "<": ">=", ">": "<=", "~": "!~"}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}


def ends(variable: Variable) -> tuple[Point, Point]:
    return Point(variable, "begin", kind=Kind.TIME), Point(variable, "end", kind=Kind.TIME)


def relation(name: str, a: Variable, b: Variable) -> Node:
    if name in _INVERSES:
        return relation(_INVERSES[name], b, a)
    if name == "intersects":
        return negate(Or((_apart(a, b), _apart(b, a))))
    pairs = zip(_pairs(a, b), _SIGNS[name], strict=False)
    return And(tuple(order for pair, sign in pairs for order in _orders(*pair, sign)))


def _pairs(a: Variable, b: Variable) -> list[tuple[Point, Point]]:
    (a_begin, a_end), (b_begin, b_end) = ends(a), ends(b)
    return [(a_begin, b_begin), (a_end, b_end), (a_end, b_begin)]


def _apart(a: Variable, b: Variable) -> Node:
    """`a before b or a meets b`."""
    begins, finishes, across = _pairs(a, b)
    return And((Order(*begins, "<", -1), Order(*finishes, "<", -1), Order(*across, "<=", 1)))


def _orders(left: Point, right: Point, sign: str) -> list[Order]:
    if sign == "=":
        return [Order(left, right, ">=", -1), Order(left, right, "<=", 1)]
    return [Order(left, right, sign, -1 if sign == "<" else 1)]


def negate(node: Node) -> Node:
    """The opposite condition. `Not` is left only around what has no opposite of its own."""
    match node:
        case Not(operand):
            return operand
        case And(parts):
            return Or(tuple(map(negate, parts)))
        case Or(parts):
            return And(tuple(map(negate, parts)))
        case Compare() | Order():
            return evolve(node, operator=_OPPOSITES[node.operator])
    return Not(node)
