"""Places in a picture."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from facialscore import Floats


class Picture(Protocol):
    """What is used here of a video's frame."""

    time: float
    size: tuple[int, int]

    @property
    def nbytes(self) -> int: ...

    def crop(self, place: Floats, size: tuple[int, int]) -> NDArray[np.uint8]: ...

    def grey(self, place: Floats, size: tuple[int, int]) -> Floats: ...


class Square(NamedTuple):
    """A centre and a side in pixels, and a clockwise angle in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def place(self, pixels: int) -> Floats:
        """The 2x3 map from a crop of this many pixels a side to the picture."""
        cos, sin = self.side * math.cos(self.angle), self.side * math.sin(self.angle)
        return np.array(
            [
                [cos / pixels, -sin / pixels, self.x - (cos - sin) / 2],
                [sin / pixels, cos / pixels, self.y - (sin + cos) / 2],
            ]
        )

    def grown(self, factor: float) -> "Square":
        return self._replace(side=self.side * factor)

    def distance(self, other: "Square") -> float:
        """How far apart the centres are, in sides of the larger square."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)

    def difference(self, other: "Square") -> float:
        """The largest change of place, size or angle, as about the share of a side it moves."""
        turn = abs(math.remainder(self.angle - other.angle, math.tau))
        return max(self.distance(other), abs(math.log(self.side / other.side)) / 2, turn / 2)
