"""Drawing in points, with y running down. Shapes of one style become one path, which is fast."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from .lettering import families, weight
from .style import INK, MUTED, SMALL

POINTS_PER_MM = 72 / 25.4
MARGIN = 4.0
PAGE_HEIGHT = 740.0


class Canvas:
    """A block of a figure, as wide as the figure. What is drawn later lies on top."""

    def __init__(self, height: float = 0) -> None:
        self.height = height
        self._shapes: list[tuple[Path, dict[str, Any]]] = []
        self._blocks: list[tuple[Canvas, float]] = []
        self._texts: list[tuple[float, float, str, dict[str, Any]]] = []

    def append(self, block: "Canvas") -> None:
        """Put another block below what is here."""
        self._blocks.append((block, self.height))
        self.height += block.height

    def polygons(
        self,
        xs: Sequence[ArrayLike],
        ys: Sequence[ArrayLike],
        colour: str,
        edge: str = "none",
        **style: Any,
    ) -> None:
        """Many polygons at once: each corner's coordinate is a number, or one per polygon."""
        path = _paths([*xs, xs[0]], [*ys, ys[0]], Path.CLOSEPOLY)
        self._add(path, facecolor=colour, edgecolor=edge, **{"linewidth": 0.4} | style)

    def boxes(
        self, x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike, colour: str, **style: Any
    ) -> None:
        self.polygons([x0, x1, x1, x0], [y0, y0, y1, y1], colour, **style)

    def dots(self, x: ArrayLike, y: ArrayLike, radius: float, colour: str, **style: Any) -> None:
        turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        xs = [np.add(x, radius * each) for each in np.cos(turns)]
        self.polygons(xs, [np.add(y, radius * each) for each in np.sin(turns)], colour, **style)

    def strokes(
        self,
        xs: Sequence[ArrayLike],
        ys: Sequence[ArrayLike],
        colour: str,
        width: float = 0.4,
        dashes: Sequence[float] = (),
    ) -> None:
        """Many short lines at once, given as for `polygons`."""
        self._line(_paths(xs, ys, Path.LINETO), colour, width, dashes)

    def grid(self, xs: ArrayLike, colour: str) -> None:
        """Upright lines through the block, behind all else."""
        path = _paths([xs, xs], [0, self.height], Path.LINETO)
        self._add(path, fill=False, edgecolor=colour, linewidth=0.5, zorder=0)

    def curve(
        self, x: ArrayLike, y: ArrayLike, colour: str, width: float, dashes: Sequence[float] = ()
    ) -> None:
        """One long line, broken where y is NaN."""
        self._line(Path(np.column_stack([x, y])), colour, width, dashes)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: str = "left",
        size: float = SMALL,
        colour: str = INK,
        bold: bool = False,
    ) -> None:
        """One line of text, whose lower-case letters are about centred on y."""
        if text:
            style = {"ha": align, "size": size, "color": colour, "family": families(text)}
            self._texts.append((x, y + 0.33 * size, text, style | {"weight": weight(text, bold)}))

    def note(self, x: float, y: float, text: str, align: str = "left") -> None:
        self.text(x, y, text, align, colour=MUTED)

    def _line(self, path: Path, colour: str, width: float, dashes: Sequence[float]) -> None:
        pattern = (0, tuple(each / width for each in dashes)) if dashes else "solid"
        style = {"linewidth": width, "linestyle": pattern, "joinstyle": "round"}
        self._add(path, fill=False, edgecolor=colour, **style)

    def _add(self, path: Path, **style: Any) -> None:
        if len(path):
            self._shapes.append((path, style))

    def paint(self, figure: Figure, left: float, top: float) -> None:
        inches = Affine2D().translate(left, top).scale(1 / 72, -1 / 72)
        place = inches.translate(0, figure.get_figheight()) + figure.dpi_scale_trans
        for block, below in self._blocks:
            block.paint(figure, left, top + below)
        for path, style in self._shapes:
            figure.add_artist(PathPatch(path, transform=place, snap=False, **style))
        for x, y, text, style in self._texts:
            figure.text(x, y, text, transform=place, parse_math=False, **style)


def _paths(xs: Sequence[ArrayLike], ys: Sequence[ArrayLike], last: np.uint8) -> Path:
    corners = np.stack(np.broadcast_arrays(*map(np.atleast_1d, (*xs, *ys))), axis=-1)
    vertices = corners.reshape(-1, 2, len(xs)).transpose(0, 2, 1).reshape(-1, 2)
    codes = [Path.MOVETO, *[Path.LINETO] * (len(xs) - 2), last]
    return Path(vertices, np.tile(codes, len(vertices) // len(xs)))


def figures_of(blocks: Iterable[Canvas], width: float, paged: bool = False) -> list[Figure]:
    """The blocks one below the other: in one figure, or in as many pages as they need."""
    pages = [Canvas()]
    for block in blocks:
        filled = pages[-1].height
        # A heading is never left alone on its page.
        if paged and filled + block.height > PAGE_HEIGHT and filled > PAGE_HEIGHT / 10:
            pages.append(Canvas())
        pages[-1].append(block)
    return [_figure(page, width) for page in pages]


def _figure(page: Canvas, width: float) -> Figure:
    figure = Figure(((width + 2 * MARGIN) / 72, (page.height + 2 * MARGIN) / 72))
    page.paint(figure, MARGIN, MARGIN)
    return figure
