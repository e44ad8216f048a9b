"""Which kinds of value go together."""

from .mistakes import QueryError
from .syntax import Kind, Node, Number

AMOUNTS = (Kind.TIME, Kind.NUMBER)


def require(node: Node, *kinds: Kind) -> Node:
    if node.kind not in kinds:
        raise QueryError(f"This is {node.kind}, but {' or '.join(kinds)} is needed.", node.place)
    return node


def require_alike(left: Node, right: Node) -> Kind:
    if left.kind == right.kind:
        return left.kind
    for one, other in ((left, right), (right, left)):
        if one.kind == Kind.TIME and other.kind == Kind.NUMBER:
            if isinstance(other, Number):
                size = f"{other.value:g}"
                message = f"A time needs a unit. Write {size}ms, {size}s or {size} frames."
            else:
                message = "This is a plain number beside a time. Give it a unit, as in '* 1s'."
            raise QueryError(message, other.place)
    raise QueryError(f"This is {right.kind}, and does not go with {left.kind}.", right.place)


def arithmetic_kind(operator: str, left: Node, right: Node) -> Kind:
    """A time stays one when it is scaled. Any other product or quotient counts it in seconds."""
    kinds = require(left, *AMOUNTS).kind, require(right, *AMOUNTS).kind
    if operator not in ("*", "/"):
        return require_alike(left, right)
    scaled = kinds == (Kind.TIME, Kind.NUMBER) or (operator == "*" and len(set(kinds)) == 2)
    return Kind.TIME if scaled else Kind.NUMBER
