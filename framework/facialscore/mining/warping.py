"""Dynamic time warping of many pairs at once."""

import numpy as np

from ..arrays import Floats


def warped_distances(these: Floats, those: Floats) -> Floats:
    """The root mean square difference of each pair of profiles, along their best alignment.

    (..., n, steps, features) and (..., m, steps, features) give (..., n, m). As in the dynamic time
    alignment kernel, a diagonal move counts twice, so that all paths weigh the same. A path strays
    from the diagonal by at most a quarter of the steps.
    """
    steps = these.shape[-2]
    band = steps // 4
    a, b = (np.moveaxis(each, -2, 0) for each in (these, those))
    a2, b2 = ((each**2).sum(-1, keepdims=True) for each in (a, b))
    # One product then gives |a - b|^2 = -2 a.b + |a|^2 + |b|^2.
    left = np.concatenate([-2 * a, a2, np.ones_like(a2)], axis=-1)
    right = np.concatenate([b, np.ones_like(b2), b2], axis=-1)
    above: dict[int, Floats | float] = {-1: 0.0}
    for i in range(steps):
        row: dict[int, Floats | float] = {}
        for j in range(max(0, i - band), min(steps, i + band + 1)):
            cost = left[i] @ right[j].mT
            straight = np.minimum(above.get(j, np.inf), row.get(j - 1, np.inf), dtype=cost.dtype)
            row[j] = cost + np.minimum(above.get(j - 1, np.inf) + cost, straight)
        above = row
    return np.sqrt(np.maximum(above[steps - 1], 0) / (2 * steps))
