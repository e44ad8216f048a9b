"""What every track must satisfy, whether a plugin made it or a file held it."""

import numpy as np

from .track import Track


def find_fault(track: Track) -> str | None:
    """The first thing that is wrong with a track, if any."""
    times, valid = track.times, track.valid
    if not isinstance(times, np.ndarray) or times.ndim != 1 or times.dtype.kind not in "fiu":
        return "its times must be an array with a number for each frame"
    if not (np.isfinite(times).all() and (times[1:] > times[:-1]).all()):
        return "its times must rise from frame to frame"
    if not isinstance(valid, np.ndarray) or valid.dtype != bool or valid.shape != times.shape:
        return "valid must be an array with a boolean for each frame"
    if track.points is None and not track.signals:
        return "it has no points and no signals"
    if track.points is not None:
        if (layout := track.layout) is None:
            return "its points have no layout"
        shape = getattr(track.points, "shape", None)
        if shape not in [(len(times), layout.size, axes) for axes in (2, 3)]:
            return f"its points must be ({len(times)}, {layout.size}, 2 or 3), not {shape}"
        groups = [*layout.parts.values(), *layout.roles.values(), *layout.outlines]
        named = {point for group in (*groups, layout.anchors, layout.shape) for point in group}
        if not named <= set(range(layout.size)):
            return "its layout names points that it does not have"
    for name, values in (*track.signals.items(), *track.features.items()):
        if getattr(values, "shape", ())[:1] != times.shape:
            return f"{name!r} must be an array with a row for each frame"
    return None
