"""Users' text in a figure: its fonts, its width, and its shortening to fit."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


@cache
def _installed() -> list[tuple[str, str]]:
    """Each family's name and file, with Matplotlib's own sans first."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:  # newer than Matplotlib's list
        try:
            font_manager.fontManager.addfont(path)
        except (OSError, RuntimeError, NotImplementedError):
            continue
    fonts = [
        (font.name, font.fname)
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight in (400, 500) and "Last Resort" not in font.name
    ]
    return sorted(fonts, key=lambda font: (font[0] != "DejaVu Sans", "Sans" not in font[0], font))


@cache
def _family_with(character: str) -> str | None:
    if character < "\u0250":  # Latin
        return "DejaVu Sans"
    found = (name for name, path in _installed() if _font(path).get_char_index(ord(character)))
    return next(found, None)


@cache
def _font(path: str) -> FT2Font:
    return FT2Font(path)


def families(text: str) -> list[str]:
    """The usual typeface, then those that supply the characters it lacks."""
    return ["sans-serif", *sorted({*filter(None, map(_family_with, text))})]


def weight(text: str, bold: bool) -> str:
    """Fonts for other scripts often have no bold face."""
    return "bold" if bold and set(families(text)) <= {"sans-serif", "DejaVu Sans"} else "normal"


def undrawable(figures: Iterable[Figure]) -> str:
    used = {each for figure in figures for text in figure.findobj(Text) for each in text.get_text()}
    return "".join(sorted(each for each in used if not _family_with(each)))


@cache
def _advance(character: str, bold: bool) -> float:
    """A character's width, as a share of the type size."""
    if unicodedata.east_asian_width(character) in "WF" or not _family_with(character):
        return 1.0 if _family_with(character) else 1.15
    font = FontProperties(family=families(character), weight=weight(character, bold), size=100)
    between, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return (between - without) / 100


def width_of(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(each, bold) for each in text)


def fitted(text: str, room: float, size: float, bold: bool = False, tail: float = 0) -> str:
    """The text on one line. If too wide, an ellipsis leaves the share `tail` to its end."""
    text = one_line(text)
    most = int(8 * room / size) + 1  # more characters than could fit
    if len(text) <= most and width_of(text, size, bold) <= room + 1e-6:
        return text
    spare = room / size - _advance("…", bold)

    def kept(characters: str, share: float) -> str:
        reach = list(accumulate(_advance(each, bold) for each in characters[:most]))
        return characters[: bisect_right(reach, share * spare)]

    start, end = kept(text, 1 - tail), kept(text[::-1], tail)[::-1] if tail else ""
    return f"{start.rstrip()}…{end.lstrip()}" if start else ""
