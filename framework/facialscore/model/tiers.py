"""What a score knows about each of its tiers, beside the tables."""

from typing import Any, Literal

from attrs import field, frozen


def microseconds(time: float) -> float:
    return round(float(time), 6)


@frozen
class Neutral:
    """A part at rest: the level of each of its curves, and its points as (x, y) in face units."""

    source: Literal["estimated", "given", "recording"]
    levels: dict[str, float]
    shape: list[list[float]] = field(factory=list, repr=False)


@frozen
class Modes:
    """A segmenter's models of one part's modes, which are numbered from 0.

    `parameters` holds the segmenter's own arrays as nested lists. `dendrogram` is in SciPy's
    linkage form (two nodes, their distance, the number of leaves), and `leaves` is the mode of
    each leaf.
    """

    segmenter: str
    count: int
    parameters: dict[str, Any] = field(factory=dict, repr=False)
    dendrogram: list[list[float]] = field(factory=list, repr=False)
    leaves: list[int] = field(factory=list, repr=False)


@frozen
class Tier:
    """One line of the score, observed from `begin` to `end`.

    A tracked tier's intervals cover that span without gaps or overlaps; any other tier may have
    gaps, overlaps and points. `offset` has already been added to its source's times. `labels` is
    its vocabulary: what it could have held, whether or not that occurred.
    """

    name: str
    begin: float = field(converter=microseconds)
    end: float = field(converter=microseconds)
    tracked: bool = False
    subject: str | None = None
    fps: float | None = None
    offset: float = 0.0
    unit: str | None = None
    neutral: Neutral | None = None
    modes: Modes | None = None
    labels: tuple[str, ...] = field(default=(), converter=tuple[str, ...])
