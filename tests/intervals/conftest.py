import polars as pl
import pytest

import facialscore
from benchmarks.simulate import simulate, write
from facialscore import Score, Tier


@pytest.fixture(scope="session")
def tracked(tmp_path_factory):
    """The score of a simulated face, which is lost for a second."""
    path = tmp_path_factory.mktemp("simulated") / "face.csv"
    write(path, *simulate(40, 30, seed=3))
    rows = pl.read_csv(path)
    lost = pl.col("frame").is_between(500, 530)
    rows.with_columns(pl.when(lost).then(0).otherwise(1).alias(" success")).write_csv(path)
    return facialscore.score(path)


@pytest.fixture
def smile():
    """One smile, from 1 s to 4 s, in a recording of 6 s."""
    intervals = pl.DataFrame(
        {
            "tier": "mouth",
            "begin": [0.0, 1.0, 1.2004, 3.0, 4.0],
            "end": [1.0, 1.2004, 3.0, 4.0, 6.0],
            "phase": ["rest", "onset", "apex", "offset", "rest"],
            "event": [None, 7, 7, 7, None],
            "label": [None, "smile", "smile", "smile", None],
            "begin_status": ["cut", *["measured"] * 4],
            "end_status": [*["measured"] * 4, "cut"],
            "begin_sd": [None, 0.01, 0.01, 0.02, 0.02],
        }
    )
    times = {"begin": 1.0, "onset_end": 1.2004, "peak": 2.0, "offset_begin": 3.0, "end": 4.0}
    events = pl.DataFrame([{"tier": "mouth", "event": 7, "label": "smile", "side": "left"} | times])
    tier = Tier("mouth", 0, 6, tracked=True, fps=25, labels=("smile", "pucker"))
    return Score("talk", [tier], intervals, events, metadata={"subject": "p1"})


@pytest.fixture
def load_text(tmp_path):
    def load(text, name="coded.csv", encoding="utf-8", **how):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return facialscore.load(tmp_path / name, **how)

    return load


@pytest.fixture(scope="session")
def rows():
    def select(score, *more):
        return score.intervals.select("tier", "begin", "end", "label", *more).rows()

    return select
