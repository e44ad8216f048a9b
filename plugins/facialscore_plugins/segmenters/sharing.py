"""What both segmenters need to learn from a study."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from facialscore import FacialScoreError

Arrays = dict[str, NDArray[Any]]


def check_alike(sizes: Iterable[int]) -> None:
    if len(set(sizes)) > 1:
        raise FacialScoreError(
            "Modes cannot be shared between different sets of landmarks. "
            "Fit and score recordings from one tracker and layout."
        )
