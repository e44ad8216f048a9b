"""Draws relations.svg. Each pair is named by the query language itself.

python docs/pictures/relations.py
"""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from facialscore import Study
from facialscore.queries.language.logic import RELATIONS
from facialscore.views.style import BLUE, INK, RULE, save_figure, styled

B = (3, 7)
ROWS = [
    [(0.4, 2.2), (7.8, 9.6)],
    [(0.8, 3), (7, 9.2)],
    [(1.2, 4.6), (5.4, 8.8)],
    [(3, 5.2), (3, 9)],
    [(4, 6), (1.4, 8.6)],
    [(4.8, 7), (1, 7)],
    [(3, 7)],
]


def name_of(a: tuple[float, float]) -> str:
    rows = pl.DataFrame(
        {"tier": ["a", "b"], "begin": [a[0] * 1.0, B[0]], "end": [a[1] * 1.0, B[1]]}, strict=False
    )
    tests = ", ".join(f"a {name} b" for name in RELATIONS if name != "intersects")
    row = Study.from_tables(rows).query(f"find a = a, b = b select {tests}").row(0, named=True)
    return next(name for name, holds in row.items() if holds is True)


def draw(path: Path) -> None:
    with styled():
        figure = Figure((7, 3.9))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 34), ylim=(len(ROWS) + 0.1, -0.1))
        axes.set_axis_off()
        for row, pairs in enumerate(ROWS):
            for column, a in enumerate(pairs):
                left = 17 * column + 6.6
                axes.text(
                    left - 6.2, row + 0.5, name_of(a), size=9, va="center", family="monospace"
                )
                axes.vlines([left + end for end in B], row + 0.1, row + 0.9, RULE, lw=0.6, zorder=0)
                for (begin, end), name, y, colour in (
                    (a, "a", 0.33, BLUE),
                    (B, "b", 0.67, "#d5d9de"),
                ):
                    axes.barh(row + y, end - begin, 0.29, left + begin, color=colour)
                    ink = "white" if name == "a" else INK
                    middle = left + (begin + end) / 2
                    axes.text(middle, row + y, name, color=ink, size=8, ha="center", va="center")
        axes.annotate(
            "time",
            (33, 6.5),
            (28, 6.5),
            size=8,
            va="center",
            arrowprops={"arrowstyle": "->", "lw": 0.6},
        )
    save_figure(figure, path)


if __name__ == "__main__":
    draw(Path(__file__).with_suffix(".svg"))
