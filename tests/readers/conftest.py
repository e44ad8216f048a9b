import numpy as np
import polars as pl
import pytest

from benchmarks.simulate import simulate
from facialscore import Layout
from facialscore.pipeline import reading


@pytest.fixture(scope="session")
def read():
    """Read a file, an array or a data frame with the reader that recognises it."""

    def run(source, reader=None, options=None, **job):
        job = reading.reading_job(source, **job)
        return reading.read(job, reading.choose_reader(job, reader), options or {})

    return run


@pytest.fixture(scope="session")
def face():
    """One simulated second of 68 points, in pixels."""
    return simulate(10, 30, seed=1)[1][:30].round(1).astype(np.float32)


@pytest.fixture(scope="session")
def mesh():
    """Twelve frames of 478 points in pixels of a 1280 x 720 image, with a slight turn."""
    rng = np.random.default_rng(0)
    shape = rng.normal(0, 0.3, (478, 3))
    for point, place in Layout.for_size(478).shape.items():
        shape[point] = place
    cos, sin = np.cos(0.3), np.sin(0.3)
    turned = shape @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    return (150 * turned + [640, 360, 0] + rng.normal(0, 0.3, (12, 478, 3))).astype(np.float32)


@pytest.fixture(scope="session")
def wide():
    """Points as a data frame, led by the columns given."""

    def table(points, pattern="{axis}_{n}", first=0, **columns):
        axes = "xyz"[: points.shape[2]]
        names = [pattern.format(axis=a, n=n + first) for n in range(points.shape[1]) for a in axes]
        values = dict(zip(names, points.reshape(len(points), -1).T, strict=True))
        return pl.DataFrame(columns | values)

    return table


@pytest.fixture(scope="session")
def openface(wide):
    def table(points, face_id=0, start=0):
        frames = start + np.arange(len(points))
        lead = {"frame": frames + 1, "face_id": face_id, "timestamp": (frames / 30).round(3)}
        return wide(points, **lead, confidence=0.98, success=1, AU12_r=frames / 10, AU12_c=0)

    return table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        content = content.write_csv() if isinstance(content, pl.DataFrame) else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save
