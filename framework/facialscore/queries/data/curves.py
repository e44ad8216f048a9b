"""Statistics of a curve over intervals."""

from collections.abc import Callable

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...model.curves import Curve
from .amounts import Amount, microseconds
from .selection import Selection

# Each takes a curve's values, and the first and the stopping frame of each interval.
Reduction = Callable[[Floats, Ints, Ints], Floats]


def _reduced(function: np.ufunc) -> Reduction:
    def reduce(values: Floats, first: Ints, stop: Ints) -> Floats:
        edges = np.column_stack([first, stop]).ravel()
        return function.reduceat(np.append(values, 0), edges)[::2]

    return reduce


def _each(function: Callable[[Floats], object]) -> Reduction:
    return lambda values, first, stop: np.array(
        [function(values[a:b]) for a, b in zip(first, stop, strict=True)], float
    )


def _sd(values: Floats, first: Ints, stop: Ints) -> Floats:
    count, centred = stop - first, values - values.mean()
    squares = _sum(centred**2, first, stop) - _sum(centred, first, stop) ** 2 / count
    return np.sqrt(np.maximum(squares, 0) / np.where(count > 1, count - 1, np.nan))


_sum, _min, _max = _reduced(np.add), _reduced(np.minimum), _reduced(np.maximum)
STATISTICS: dict[str, Reduction] = {
    "min": _min,
    "max": _max,
    "mean": lambda values, first, stop: _sum(values, first, stop) / (stop - first),
    "median": _each(np.median),
    "sd": _sd,
    "range": lambda *frames: _max(*frames) - _min(*frames),
    "first": lambda values, first, stop: values[first],
    "last": lambda values, first, stop: values[stop - 1],
    "change": lambda values, first, stop: values[stop - 1] - values[first],
}
READ_AT = {"first": ("begin",), "last": ("end",), "change": ("begin", "end")}  # and so need these


def statistic(name: str, curve: str, selection: Selection, rows: Ints) -> Amount:
    """Missing where the recording has no such curve, and in doubt where a frame is unknown."""
    wanted, places = np.unique(rows, return_inverse=True)
    real = wanted[wanted < selection.size]
    values, doubtful = np.full(len(wanted), np.nan), np.zeros(len(wanted), bool)
    numbers, starts = np.unique(selection.recording[real], return_index=True)
    for number, start, stop in zip(numbers, starts, [*starts[1:], len(real)], strict=False):
        found = selection.catalogue.study.headers[number].curves.get(curve)
        if found and found.clock.size:
            begin, end = (selection.stated(each)[real[start:stop]] for each in ("begin", "end"))
            values[start:stop], doubtful[start:stop] = _over(STATISTICS[name], found, begin, end)
    amount = Amount.anything_where(doubtful, values) if doubtful.any() else Amount.of(values)
    return amount.take(places)


def _over(reduce: Reduction, curve: Curve, begin: Floats, end: Floats) -> tuple[Floats, Bools]:
    """An interval has the frames from its begin up to its end, or else the one it begins in."""
    times, unknown = microseconds(curve.times), np.isnan(curve.values)
    first, stop = np.searchsorted(times, begin), np.searchsorted(times, end)
    stop = np.where(first < stop, stop, np.searchsorted(times, begin, "right").clip(1))
    first = np.minimum(first, stop - 1)
    frame = np.diff(times).max(initial=0)
    outside = (begin < times[0] - frame) | (end > times[-1] + 2 * frame)
    gaps = np.concatenate([[0], unknown.cumsum()])
    return reduce(np.nan_to_num(curve.values), first, stop), outside | (gaps[stop] > gaps[first])
