"""Text to syntax tree, with errors that say what was expected."""

import difflib
import re
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from ...errors import FacialScoreError
from .building import UNITS, Builder, place_of
from .logic import RELATIONS
from .mistakes import Place, QueryError
from .syntax import Query

MAX_LENGTH = 10_000  # characters
MAX_NESTING = 32  # brackets
MAX_DEPTH = 120  # operations applied to the result of another

_WORDS = {
    **dict.fromkeys(RELATIONS, "RELATION"),
    **dict.fromkeys(UNITS, "UNIT"),
    "matches": "MATCHES",
    "missing": "MISSING",
    "null": "MISSING",
}
_DESCRIPTIONS = {
    "NAME": "a name",
    "STRING": "text in quotes",
    "NUMBER": "a number",
    "UNIT": "a unit (ms, s, frames)",
    "RELATION": "a relation (before, during, ...)",
    "COMPARATOR": "a comparison (<, >=, ...)",
    "MATCHES": "'matches'",
    "MISSING": "'missing'",
    **dict.fromkeys(("PLUS", "MINUS", "STAR", "SLASH"), "arithmetic"),
    "$END": "the end of the query",
}
# Common slips, as the text up to and including the word or sign at which parsing stops.
_ADVICE = {
    r"(find|,|exists \() \w+ \.": "Give the intervals a name, as in 'm = mouth.smile'.",
    r"\d+ ,": "Write decimals with a point, as in 0.5s.",
    r"[<>]=? [^<>]* [<>]=?": "For two limits, write 'x between 1s and 2s'.",
    r"within": "In 'where', limit a lag as in 'abs(b.begin - a.begin) <= 1s'.",
    r"nearest to \w+": "Leave out 'to'.",
    r"having": "Groups cannot be filtered. Use 'order by' and 'limit', or filter the result.",
}
_STRAY = {
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not', or '!='.",
    ";": "Leave it out: a text or a file holds one query.",
    "%": "Write a share as a number, such as 0.1.",
    **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}", "Type a plain '-'."),
}


@cache
def _grammar() -> Lark:
    source = (files(__package__) / "grammar.lark").read_text(encoding="utf-8")
    return Lark(source, start="query", parser="lalr", lexer="basic", propagate_positions=True)


def quote(name: str) -> str:
    """A tier's, label's or column's name as a query must spell it: in quotes, if it needs them."""
    if re.fullmatch(r"[^\W0-9]\w*", name) and name.lower() not in ("optional", "not", "exists"):
        return name
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'


def parse(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        raise FacialScoreError(
            f"The query is longer than the limit of {MAX_LENGTH:,} characters. Shorten it."
        )
    if broken := re.search("[\ud800-\udfff]", text):
        raise QueryError("This is not UTF-8 text. Type the character again.", Place(*broken.span()))
    parser: Any = _grammar().parse_interactive()
    accepted: list[Token] = []
    for token in _tokens(text):
        token = _in_context(token, parser.choices())
        try:
            tree = parser.feed_token(token)
        except UnexpectedToken:
            raise _unexpected(token, accepted) from None
        accepted.append(token)
    _check_depth(tree)
    return Builder(text).build(tree)


def _tokens(text: str) -> Iterator[Token]:
    nesting = end = 0
    try:
        for token in _grammar().lex(text):
            nesting += (token == "(") - (token == ")")
            if nesting > MAX_NESTING:
                message = f"Brackets are nested past the limit of {MAX_NESTING}. Simplify this."
                raise QueryError(message, place_of(token))
            end = place_of(token).stop
            yield token
    except UnexpectedCharacters as error:
        cure = _STRAY.get(error.char, "Put a name that holds it in quotes.")
        reason = f"{error.char!r} has no meaning here. {cure}"
        if error.char in "\"'“\N{LEFT SINGLE QUOTATION MARK}":
            reason = "This quotation mark is never closed. Add its partner."
        start = error.pos_in_stream or 0
        raise QueryError(reason, Place(start, start + 1)) from None
    yield Token("$END", "", end, end_pos=end)


def _in_context(token: Token, possible: Collection[str]) -> Token:
    """A word is a keyword where it can be one, and otherwise a name."""
    if token.isidentifier():
        for kind in (_WORDS.get(token.lower()), token.type, "NAME"):
            if kind in possible:
                return Token.new_borrow_pos(str(kind), token, token)
    return token


def _expected_after(tokens: list[Token]) -> set[str]:
    """Parses again, as the failed parser has already closed rules that could have gone on."""
    parser: Any = _grammar().parse_interactive()
    for token in tokens:
        parser.feed_token(token)
    return parser.accepts()


def _unexpected(token: Token, accepted: list[Token]) -> QueryError:
    expected = _expected_after(accepted)
    words = [word for word, kind in _WORDS.items() if kind in expected]
    keywords = [
        _grammar().get_terminal(kind).pattern.value for kind in expected - _DESCRIPTIONS.keys()
    ]
    described = sorted({_DESCRIPTIONS[kind] for kind in expected & _DESCRIPTIONS.keys()})
    *others, last = [*sorted(map(repr, keywords)), *described]
    found = f"{token[:40]!r} cannot stand here" if token else "The query ends too soon"
    last_words = " ".join([*accepted[-8:], token]).lower().strip()
    slips = (advice for slip, advice in _ADVICE.items() if re.search(f"{slip}$", last_words))
    near = difflib.get_close_matches(token.lower(), words + keywords, 1)
    hint = f" Did you mean {near[0]!r}?" if near else next((f" {each}" for each in slips), "")
    listed = f"{', '.join(others)} or {last}" if others else last
    return QueryError(f"{found}.{hint} Expected {listed}.", place_of(token))


def _check_depth(tree: Tree[Token]) -> None:
    depths: dict[int, int] = {}
    for branch in tree.iter_subtrees():
        below = (depths.get(id(child), 0) for child in branch.children)
        depths[id(branch)] = 1 + max(below, default=0)
        if depths[id(branch)] > MAX_DEPTH:
            message = f"Operations are nested past the limit of {MAX_DEPTH}. Simplify this."
            raise QueryError(message, place_of(branch))
