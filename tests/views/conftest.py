import numpy as np
import polars as pl
import pytest

from facialscore import Curve, Modes, Neutral, Score, Study, Tier
from facialscore.model.curves import Packed, clock

FPS = 25
MERGES = [[0, 1, 1.0, 2], [2, 3, 2.0, 2], [4, 5, 9.0, 4]]


def _face(name="face", seconds=8, *, lost=0, noise=0.001, turning=0.0):
    """A smile in every two seconds, and no face in the last `lost` seconds."""
    times = np.arange(seconds * FPS) / FPS
    seen, starts = seconds - lost, range(0, seconds - lost, 2)
    steps = {"rest": (0, 0.4), "onset": (0.4, 0.8), "apex": (0.8, 1.5), "offset": (1.5, 2)}
    rows = [("mouth", t + a, t + b, phase) for t in starts for phase, (a, b) in steps.items()]
    rows += [("head", 0, seen, "rest")]
    rows += [(tier, seen, seconds, "unknown") for tier in ("mouth", "head") if lost]
    columns = {"tier": pl.String, "begin": pl.Float64, "end": pl.Float64, "phase": pl.String}
    intervals = pl.DataFrame(rows, columns, orient="row")
    events = [
        {"tier": "mouth", "event": t, "label": "smile", "begin": t + 0.4, "end": t + 2.0}
        | {"peak": t + 1.0, "onset_end": t + 0.8, "offset_begin": t + 1.5}
        | {"end_status": "cut" if t + 2 == seen else "measured"}
        for t in starts
    ]
    runs = intervals.filter(pl.col("tier") == "mouth", pl.col("phase") != "unknown")
    runs = runs.select("tier", "begin", "end", mode=pl.col("phase") != "rest")
    width = np.interp(times % 2, [0.4, 0.8, 1.5, 2], [0.5, 0.6, 0.6, 0.5])
    width += np.random.default_rng(0).normal(0, noise, len(times))
    values = {"mouth.width": ("eye distances", width), "head.yaw": ("degrees", turning * times)}
    curves = {
        key: Curve(unit, clock(times), Packed.of(np.where(times < seen, each, np.nan)))
        for key, (unit, each) in values.items()
    }
    mouth = {
        "unit": "eye distances",
        "neutral": Neutral("estimated", {"width": 0.5}),
        "modes": Modes("lds", 2, dendrogram=MERGES, leaves=[0, 0, 1, 1]),
    }
    tiers = [
        Tier("mouth", 0, seconds, True, **mouth),
        Tier("head", 0, seconds, True, unit="degrees"),
    ]
    provenance = {"input": {"path": "/clinic/patients/visit.mp4", "sha256": "ab12"}}
    return Score(name, tiers, intervals, pl.DataFrame(events), runs, curves, {}, provenance)


@pytest.fixture(scope="session")
def face():
    return _face


@pytest.fixture(scope="session")
def annotated():
    """Makes a score of rows of tier, begin, end and label."""

    def make(rows, name="notes"):
        columns = {"tier": pl.String, "begin": pl.Float64, "end": pl.Float64, "label": pl.String}
        table = pl.DataFrame(rows, columns, orient="row")
        return Study.from_tables(table, recording=name).scores[0]

    return make
