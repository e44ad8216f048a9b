"""Measures of agreement on plain arrays. Spans are (n, 2): a begin and an end in each row."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints

_GRAIN = 5e-7  # half of a score's microsecond
_BATCH = 1000  # sets of rivals searched at once; the solver's time grows as the square


def match_events(a: Floats, b: Floats, tolerance: float | None = None) -> Ints:
    """Rows of `a` and `b` paired one to one, as (pairs, 2): as many as can be, then the closest.

    Partners begin within `tolerance` of each other, and end within it. With None they need only
    overlap, or be a point on the other.
    """
    a, b = _spans(a), _spans(b)
    order = np.argsort(b[:, 0], kind="stable")
    begins, reached = b[order, 0], np.maximum.accumulate(b[order, 1])
    if tolerance is None:
        low, high = np.searchsorted(reached, a[:, 0]), np.searchsorted(begins, a[:, 1], "right")
    else:
        low, high = (
            np.searchsorted(begins, a[:, 0] + way * (tolerance + _GRAIN)) for way in (-1, 1)
        )
    counts = (high - low).clip(0)
    i = np.repeat(np.arange(len(a)), counts)
    j = order[np.arange(len(i)) + np.repeat(low - counts.cumsum() + counts, counts)]
    errors = abs(a[i] - b[j])
    if tolerance is None:
        shared = np.minimum(a[i, 1], b[j, 1]) - np.maximum(a[i, 0], b[j, 0])
        point = (a[i, 0] == a[i, 1]) | (b[j, 0] == b[j, 1])
        near = (shared > 0) | (point & (shared == 0))
    else:
        near = errors[:, 1] <= tolerance + _GRAIN
    return _assign(i[near], j[near], errors[near].sum(axis=1))


def event_f1(a: Floats, b: Floats, tolerance: float | None = None) -> float:
    """The share of all events that have a partner by `match_events`. NaN if there are none."""
    total = len(a) + len(b)
    return 2 * len(match_events(a, b, tolerance)) / total if total else math.nan


def boundary_errors(a: Floats, b: Floats) -> Floats:
    """How much later `b` begins and ends than `a`, for each pair that overlaps: (pairs, 2)."""
    i, j = match_events(a, b).T
    return _spans(b)[j] - _spans(a)[i]


def frame_kappa(a: Floats, b: Floats, observed: Floats, fps: float) -> float:
    """Cohen's kappa on whether each frame within the `observed` spans lies in an event."""
    return kappa(frame_counts(*(frames(each, fps) for each in (a, b, observed))))


def frames(spans: Floats, fps: float | Floats) -> Floats:
    """Spans of seconds as spans of frame numbers. Frame n is at n / fps."""
    return np.ceil((_spans(spans) - 2 * _GRAIN) * fps)


def frame_counts(a: Floats, b: Floats, observed: Floats) -> Floats:
    """The observed frames [[in both, in `a` alone], [in `b` alone, in neither]]."""
    total = length(observed)
    in_a, in_b, either = (
        length(each) + total - length(np.vstack([each, observed]))
        for each in (a, b, np.vstack([a, b]))
    )
    return np.array([[in_a + in_b - either, either - in_b], [either - in_a, total - either]])


def kappa(confusion: Floats) -> float:
    """Cohen's kappa of a square table of counts. NaN where chance alone would agree throughout."""
    total = confusion.sum()
    chance = confusion.sum(axis=0) @ confusion.sum(axis=1)
    spare = total**2 - chance
    return float((total * confusion.trace() - chance) / spare) if spare else math.nan


def facs_ratio(a: Floats, a_labels: Sequence[str], b: Floats, b_labels: Sequence[str]) -> float:
    """Twice the labels that both gave an expression, over all that they gave it; the mean of that.

    An expression is a stretch of overlapping events, of either coder.
    """
    numbers = stretches(np.vstack([_spans(a), _spans(b)])).tolist()
    if not numbers:
        return math.nan
    by_a = set(zip(numbers[: len(a)], a_labels, strict=True))
    by_b = set(zip(numbers[len(a) :], b_labels, strict=True))
    given = np.bincount([number for number, _ in [*by_a, *by_b]])
    agreed = np.bincount([number for number, _ in by_a & by_b], minlength=len(given))
    return float(np.mean(2 * agreed / given))


def stretches(spans: Floats) -> Ints:
    """For each span, the number of the stretch of overlapping spans that it belongs to."""
    order = np.lexsort(spans.T[::-1])
    begins, reached = spans[order, 0], np.maximum.accumulate(spans[order, 1])
    numbers = np.zeros(len(spans), np.int64)
    numbers[order[1:]] = np.cumsum((begins[1:] >= reached[:-1]) & (begins[1:] > begins[:-1]))
    return numbers


def union(spans: Floats) -> Floats:
    """The same time as spans that are in order and do not overlap."""
    numbers = stretches(spans)
    joined = np.tile([np.inf, -np.inf], (numbers.max(initial=-1) + 1, 1))
    np.minimum.at(joined[:, 0], numbers, spans[:, 0])
    np.maximum.at(joined[:, 1], numbers, spans[:, 1])
    return joined


def length(spans: Floats) -> float:
    return float(np.diff(union(spans)).sum())


def _spans(spans: Floats) -> Floats:
    return np.asarray(spans, float).reshape(-1, 2)


def _assign(i: Ints, j: Ints, costs: Floats) -> Ints:
    """The best matching among these possible pairs. Most have no rival, and need no search."""
    alone = (np.bincount(i)[i] == 1) & (np.bincount(j)[j] == 1)
    found = [np.column_stack([i, j])[alone]]
    if not alone.all():
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        i, j, costs = i[~alone], j[~alone], costs[~alone]
        size = 2 * max(i.max(), j.max()) + 2
        _, rivals = connected_components(coo_array((costs + 1, (2 * i, 2 * j + 1)), (size, size)))
        batches = rivals[2 * i] // _BATCH
        for own in (batches == batch for batch in np.unique(batches)):
            found.append(_search(i[own], j[own], costs[own]))
    pairs = np.vstack(found)
    return pairs[np.argsort(pairs[:, 0])]


def _search(i: Ints, j: Ints, costs: Floats) -> Ints:
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    (rows, i), (columns, j) = (np.unique(each, return_inverse=True) for each in (i, j))
    weights = np.rint(costs * 1e6) + 1  # whole microseconds, so that rounding cannot stall it
    single = eye_array(len(rows)) * (weights.sum() + 1)  # dearer than any way of pairing
    graph = hstack([csr_array((weights, (i, j))), single], format="csr")
    i, j = min_weight_full_bipartite_matching(graph)
    paired = j < len(columns)
    return np.column_stack([rows[i[paired]], columns[j[paired]]])
