"""Times as they are typed after an option."""

import re

from ..errors import FacialScoreError


def parse_seconds(text: str, option: str) -> float:
    if found := re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)) *(m?s)?", text.strip()):
        return float(found[1]) / (1000 if found[2] == "ms" else 1)
    raise FacialScoreError(f"{option} takes a time such as 1.5s or 40ms, not {text!r}.")
