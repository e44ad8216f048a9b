"""The names of features. Stored models find their features by name, so a name keeps its meaning."""

import re
from functools import cache

Features = dict[str, float | None]

_CURVES = {
    "mouth lift": "mouth corner lift",
    "mouth excursion": "mouth corner excursion",
    "head forward": "head nearness",
    "head x": "head sideways position",
    "head y": "head height",
}


@cache
def spoken(name: str, mirror: bool) -> str:
    """A tier's or a curve's name as words; with `mirror`, without its side."""
    if mirror:
        name = re.sub(r"(?<![^.])(left|right)[_ ](?=\w)", "", name)
    words = re.sub(r"[._]", " ", name)
    return _CURVES.get(words, words)
