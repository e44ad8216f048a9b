"""What every track must satisfy, whether a plugin made it or a file held it."""

import numpy as np

from .track import Track

RATES = 0.1, 100_000  # frames a second
_LATEST = 1e8  # seconds
_LARGEST = 1e15  # of a signal, whose squares must still be numbers
_MOST_SIGNALS = 500
_FREE_FRAMES = 1_000_000  # that scoring may have to fill in, beyond 10 for each that is there


def find_fault(track: Track) -> str | None:
    """The first thing that is wrong with a track, if any."""
    return find_malformation(track) or find_excess(track)


def find_excess(track: Track) -> str | None:
    """The first limit that a well-formed track is past. docs/limits.md states them."""
    times = track.times
    if len(track.signals) > _MOST_SIGNALS:
        return f"it has {len(track.signals):,} signals, past the limit of {_MOST_SIGNALS}"
    for name, values in track.signals.items():
        if ((abs(values) > np.float64(_LARGEST)) & np.isfinite(values)).any():
            return f"{name!r} has values past the limit of {_LARGEST:g}"
    if len(times) < 2:
        return None
    if max(-float(times[0]), times[-1]) > _LATEST:
        return "its times run past the limit of three years"
    if (steps := np.diff(times)).min() < 2e-6:
        return f"two frames at {times[steps.argmin()]:g} s are under 2 microseconds apart"
    if not RATES[0] <= track.fps <= RATES[1]:
        return f"it has {track.fps:g} frames a second, outside {RATES[0]} to {RATES[1]:,}"
    if np.minimum(steps, 1).sum() * track.fps > _FREE_FRAMES + 10 * len(times):
        return f"at {track.fps:g} frames a second, nearly all of its frames are missing"
    return None


def find_malformation(track: Track) -> str | None:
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
        if fault := layout.fault():
            return f"its layout {fault}"
    for name, signal in track.signals.items():
        if not isinstance(name, str) or getattr(signal, "ndim", 1) != 1:
            return f"the signal {name!r} must have a name, and one number for each frame"
    for name, values in (*track.signals.items(), *track.features.items()):
        if getattr(values, "shape", ())[:1] != times.shape:
            return f"{name!r} must be an array with a row for each frame"
    return None
