"""Events and annotations, set in lanes so that neither they nor their labels collide."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ..arrays import Floats, Ints
from .canvas import Canvas
from .lettering import fitted, one_line, width_of
from .ruler import Ruler
from .style import ANNOTATION, INK, MUTED, PHASE_COLOURS, SMALL

EVENT = "#3c4043"
_LANE, _ROW = 11.0, 7.0  # heights with labels in place, and with a label for each row
_MOST_LANES, _MOST_ROWS = 12, 16
_SPARE_LANES = 2  # that labels may add to those that overlaps need
_LONGEST_LABEL = 120.0
_GAP = 2.0


def pack(starts: Iterable[float], ends: Iterable[float]) -> Ints:
    """Each span's lane: the first that is free. The last of all takes whatever is left."""
    spans = list(zip(starts, ends, strict=True))
    lanes, reached = np.zeros(len(spans), np.int64), [-np.inf] * _MOST_LANES
    for row in sorted(range(len(spans)), key=lambda row: spans[row][0]):
        start, end = spans[row]
        free = (lane for lane, edge in enumerate(reached) if edge <= start + 1e-9)
        lanes[row] = lane = next(free, _MOST_LANES - 1)
        reached[lane] = max(reached[lane], end)
    return lanes


def caption(is_event: bool) -> pl.Expr:
    """An event's label with its direction; an annotation's label, or else its phase."""
    label = pl.col("label")
    if not is_event:
        return pl.coalesce(label, "phase", pl.lit(""))
    directed = pl.when(label.is_in(["turn", "tilt"])).then(label + " " + pl.col("direction"))
    return pl.coalesce(directed, label, pl.lit(""))


def draw_lanes(
    canvas: Canvas, rows: pl.DataFrame, is_event: bool, ruler: Ruler, top: float, names_at: float
) -> float:
    """Draw events or annotations from `top` down, and return where they end.

    Labels stand at their marks where there is room. Failing that, each label has a row, named in
    the margin no higher than `names_at`; and where labels are too many for that, they are cut.
    """
    if rows.is_empty():
        return top
    labels = rows.select(caption(is_event)).to_series().to_list()
    names, room = sorted(set(labels)), ruler.right - ruler.left
    has_rows = len(names) <= _MOST_ROWS and (is_event or _are_words(names, ruler))
    if len(rows) > 10 * room:
        return _draw_rows(
            canvas, rows, labels if has_rows else ["all"] * len(rows), ruler, max(top, names_at)
        )
    x0, x1 = ruler.spans(rows, least=0.6)
    tight = pack(x0, np.where(rows["begin"] == rows["end"], x1, ruler.x(rows["end"])))
    last_lane = int(tight.max()) + _SPARE_LANES
    placed = _spread(x0, x1, labels, ruler, is_event, last_lane) if len(rows) < room else None
    if not placed and has_rows:
        return _draw_rows(canvas, rows, labels, ruler, max(top, names_at))
    lanes, texts = placed or (tight, _squeezed(x0, x1, labels, tight, ruler, is_event))
    if is_event:  # the first lane lies next to the curve
        tops = top + _LANE * (lanes.max() - lanes)
        _draw_events(canvas, rows, ruler, tops + 7, tops + 10)
    else:
        tops = top + _LANE * lanes
        _draw_annotations(canvas, rows, ruler, tops + 1, tops + 10)
    for (x, text), y in zip(texts, tops, strict=True):
        canvas.text(x, y + (3.4 if is_event else 5.5), text)
    return top + _LANE * (int(lanes.max()) + 1)


def _are_words(names: list[str], ruler: Ruler) -> bool:
    """Whether the margin can hold most of them, as it cannot hold sentences."""
    return bool(np.median([width_of(one_line(each[:80]), SMALL) for each in names]) < ruler.left)


def _spread(
    x0: Floats, x1: Floats, labels: list[str], ruler: Ruler, above: bool, last_lane: int
) -> tuple[Ints, list[tuple[float, str]]] | None:
    """Lanes that leave room for every label: above its mark, or else in or beside it."""
    texts, starts, ends = [], [], []
    longest = min(_LONGEST_LABEL, (ruler.right - ruler.left) / 3)
    for left, right, label in zip(x0, x1, labels, strict=True):
        text = fitted(label, max(right - left - 2 * _GAP, longest), SMALL)
        width = width_of(text, SMALL)
        if above or not text or width + 2 * _GAP <= right - left + 1e-6:
            x = max(ruler.left, min((left + right - width) / 2, ruler.right - width))
        else:
            beside = _GAP + (right - left < 1) * 1.5
            x = right + beside if right + beside + width <= ruler.right else left - beside - width
        texts.append((x, text))
        starts.append(min(left, x - _GAP) if text else left)
        ends.append(max(right, x + width + _GAP) if text else right)
    lanes = pack(starts, ends)
    return (lanes, texts) if lanes.max() <= min(last_lane, _MOST_LANES - 2) else None


def _squeezed(
    x0: Floats, x1: Floats, labels: list[str], lanes: Ints, ruler: Ruler, above: bool
) -> list[tuple[float, str]]:
    """Each label cut to its mark's width or, if that shows more, to the gap that follows."""
    texts, following = [], dict.fromkeys(range(_MOST_LANES), ruler.right)
    for left, right, label, lane in list(zip(x0, x1, labels, lanes, strict=True))[::-1]:
        limit, following[lane] = following[lane], left
        x, edge = left, limit if above else min(right, limit)
        if not above and limit - right > edge - x:
            x, edge = right + 1, limit
        room = edge - x - _GAP
        shown = room > SMALL and lane < _MOST_LANES - 1
        texts.append((x + _GAP / 2, fitted(label, room, SMALL) if shown else ""))
    return texts[::-1]


def _draw_rows(
    canvas: Canvas, rows: pl.DataFrame, labels: list[str], ruler: Ruler, top: float
) -> float:
    groups = rows.with_columns(label=pl.Series(labels)).partition_by("label", as_dict=True)
    for (name,), own in sorted(groups.items()):
        middle = top + _ROW / 2
        text = fitted(one_line(str(name)), ruler.left - 8, SMALL, tail=0.3)
        canvas.text(ruler.left - 4, middle, text, "right")
        canvas.strokes([ruler.left, ruler.right], [middle, middle], "#dadce0", 0.3)
        if len(own) > (ruler.right - ruler.left) / (4 if ruler.overview else 1):
            _draw_counts(canvas, own, ruler, top + _ROW - 0.8, _ROW - 1.6)
        else:
            x0, x1 = ruler.spans(own, least=0.5)
            canvas.boxes(x0, x1, middle - 2, middle + 2, EVENT)
            wide = own.filter(x1 - x0 > 3)  # else the end's symbol would hide the mark
            _draw_ends(canvas, wide, ruler, np.full(len(wide), middle))
        top += _ROW
    return top + 1


def _draw_counts(
    canvas: Canvas, rows: pl.DataFrame, ruler: Ruler, base: float, height: float
) -> None:
    """Marks too many to tell apart: how many there are in each column."""
    edges = ruler.columns()
    begun = np.searchsorted(np.sort(rows["begin"].to_numpy()), edges[1:], "right")
    counts = begun - np.searchsorted(np.sort(rows["end"].to_numpy()), edges[:-1])
    xs = ruler.x(edges)
    canvas.boxes(xs[:-1], xs[1:], base - height * counts / counts.max(), base, MUTED)
    if len(most := str(counts.max())) <= 3:
        canvas.note(ruler.right + 2, base - height / 2, most)


def _draw_events(canvas: Canvas, rows: pl.DataFrame, ruler: Ruler, y0: Floats, y1: Floats) -> None:
    """A bar that rises through the event's onset and falls through its offset."""
    x0, x1 = ruler.spans(rows, least=0.6)
    risen = ruler.x(rows["onset_end"].fill_null(rows["begin"]))
    falling = np.maximum(risen, ruler.x(rows["offset_begin"].fill_null(rows["end"])))
    canvas.polygons([x0, risen, falling, x1], [y1, y0 + 0.4, y0 + 0.4, y1], EVENT, EVENT)
    _draw_ends(canvas, rows, ruler, (y0 + y1) / 2 + 0.2)


def _draw_annotations(
    canvas: Canvas, rows: pl.DataFrame, ruler: Ruler, y0: Floats, y1: Floats
) -> None:
    x0, x1 = ruler.spans(rows)
    point = (rows["begin"] == rows["end"]).to_numpy()
    colours = np.array([PHASE_COLOURS.get(phase, ANNOTATION) for phase in rows["phase"]])
    for colour in np.unique(colours):
        own = ~point & (colours == colour)
        hatch = "//////" if colour == PHASE_COLOURS["unknown"] else None
        canvas.boxes(x0[own], x1[own], y0[own], y1[own], str(colour), edge=MUTED, hatch=hatch)
    draw_points(canvas, x0[point], (y0 + y1)[point] / 2)
    _draw_ends(canvas, rows, ruler, (y0 + y1) / 2)


def _draw_ends(canvas: Canvas, rows: pl.DataFrame, ruler: Ruler, y: Floats) -> None:
    for end, outward in (("begin", -1), ("end", 1)):
        seen = rows[end].is_between(ruler.begin, ruler.end)
        x = ruler.x(rows[end])
        cut, guessed = (
            (seen & (rows[f"{end}_status"] == status)).to_numpy()
            for status in ("cut", "interpolated")
        )
        draw_cuts(canvas, x[cut], y[cut], outward)
        canvas.dots(x[guessed], y[guessed], 1.4, "white", edge=INK)


def draw_cuts(canvas: Canvas, x: Floats, y: Floats, outward: int) -> None:
    canvas.polygons([x, x + 3.2 * outward, x], [y - 2, y, y + 2], "white", INK, linewidth=0.5)


def draw_points(canvas: Canvas, x: Floats, y: Floats) -> None:
    canvas.polygons([x - 2, x, x + 2, x], [y, y - 3.5, y, y + 3.5], EVENT)
