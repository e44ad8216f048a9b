"""Errors that point at their place in a query."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...errors import FacialScoreError, suggest

_CONTEXT = 60  # characters shown on either side of the place
_USUAL = {  # words from elsewhere, whose nearest in spelling would mislead
    **dict.fromkeys(("average", "avg"), "mean"),
    **dict.fromkeys(("std", "stdev", "stddev"), "sd"),
    **dict.fromkeys(("start", "onset"), "begin"),
    **dict.fromkeys(("stop", "offset"), "end"),
    "length": "duration",
    "participant": "subject",
}


class Place(NamedTuple):
    start: int = 0
    stop: int = 0

    def of(self, text: str) -> str:
        """The words at this place, on one line."""
        return " ".join(text[self.start : self.stop].split())


class QueryError(FacialScoreError):
    """A mistake in a query, at `place` in its text. `reason` is the message without that text."""

    def __init__(self, message: str, place: Place, reason: str = "") -> None:
        super().__init__(message)
        self.place, self.reason = place, reason or message


def hint(name: str, known: Collection[str]) -> str:
    """A sentence that offers what may have been meant."""
    usual = _USUAL.get(name.lower())
    return f"Did you mean {usual!r}?" if usual in known else suggest(name, known)


@contextmanager
def pointing_into(text: str) -> Iterator[None]:
    """Add the line and a caret to any QueryError."""
    try:
        yield
    except QueryError as error:
        start, stop = error.place
        *earlier, before = text[:start].split("\n")
        after = text[start:].split("\n")[0][:_CONTEXT]
        line = "".join(c if c.isprintable() else " " for c in before[-_CONTEXT:] + after)
        caret = " " * len(before[-_CONTEXT:]) + "^" * max(1, min(stop - start, len(after)))
        where = f"Line {len(earlier) + 1}, column {len(before) + 1}"
        message = f"{where}: {error}\n  {line}\n  {caret}"
        raise QueryError(message, error.place, error.reason) from None
