"""What users are told when something is wrong."""

import difflib
import warnings
from collections.abc import Iterable


class FacialScoreError(Exception):
    """A mistake in the input or the request. The message names the cause and the cure."""


class FacialScoreWarning(UserWarning):
    """Something to know about a result that is still right."""


def warn(message: str) -> None:
    warnings.warn(message, FacialScoreWarning, stacklevel=3)


def some(things: Iterable[object]) -> str:
    """The first few, and a count of the rest."""
    texts = list(map(str, things))
    return ", ".join(texts[:3]) + (f" and {len(texts) - 3:,} more" if len(texts) > 3 else "")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to `name`, or else lists them."""
    names = {each.casefold(): each for each in known}
    if near := difflib.get_close_matches(name.casefold(), names):
        return f"Did you mean {' or '.join(repr(names[each]) for each in near)}?"
    if not names:
        return "There are none."
    shown = sorted(names.values())
    return f"Choose from: {', '.join(shown[:20])}{', ...' if len(shown) > 20 else ''}."


def unknown_name(what: str, name: str, known: Iterable[str]) -> FacialScoreError:
    return FacialScoreError(f"There is no {what} {name[:100]!r}. {suggest(name[:100], known)}")
