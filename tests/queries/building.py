"""Scores whose every time is given, so that answers can be worked out by hand."""

import numpy as np
import polars as pl

from facialscore import Curve, Score, Study, Tier
from facialscore.model.curves import Packed, clock

FPS = 25
LABELS = ("smile", "open", "blink", "narrow", "raise", "wrinkle")


def plain(*rows, **columns):
    """Rows of (tier, begin, end, label)."""
    table = pl.DataFrame(
        rows, {"tier": str, "begin": float, "end": float, "label": str}, orient="row"
    )
    return Study.from_tables(table.with_columns(pl.Series(*each) for each in columns.items()))


def face(name="r", length=20, curves=None, metadata=None, fps=FPS, **tiers):
    """A tier is a list of (label, begin, onset's end, offset's begin, end) and ("unknown", begin,
    end), in order. An end that touches an unknown stretch or the recording's edge is cut.
    """
    intervals, events = [], []
    for tier, actions in tiers.items():
        edges = {0, length, *(t for each in actions if each[0] == "unknown" for t in each[1:])}

        def row(begin, end, tier=tier, edges=edges, **more):
            ends = {"begin": begin, "end": end}
            statuses = {f"{k}_status": "cut" if t in edges else "measured" for k, t in ends.items()}
            return {"tier": tier, **ends, **statuses, **more}

        now = 0
        for label, *times in [*actions, ("", length)]:
            intervals += [row(now, times[0], phase="rest")] * (now < times[0])
            now = times[-1]
            if label == "unknown":
                intervals.append(row(*times, phase="unknown"))
            elif label:
                own = {"event": len(events), "label": label}
                inner = {"peak": times[1], "onset_end": times[1], "offset_begin": times[2]}
                events.append(row(times[0], now, amplitude=0.1, **own, **inner))
                spans = zip(("onset", "apex", "offset"), times, times[1:], strict=False)
                intervals += [row(a, b, phase=phase, **own) for phase, a, b in spans if a < b]
    times = np.arange(length * fps) / fps
    return Score(
        name,
        [Tier(tier, 0, length, tracked=True, fps=fps, labels=LABELS) for tier in tiers],
        pl.DataFrame(intervals, infer_schema_length=None),
        pl.DataFrame(events, infer_schema_length=None),
        curves={
            key: Curve("eye distances", clock(times), Packed.of(shape(times), 1e-6))
            for key, shape in (curves or {}).items()
        },
        metadata=metadata or {},
    )


def rows(scores, query):
    """The result's rows without `recording`, rounded to the microsecond."""
    table = scores.ask(query).table.drop("recording", strict=False)
    return table.with_columns(pl.selectors.float().round(6)).rows()
