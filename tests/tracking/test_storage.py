import tracemalloc

import attrs
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facialscore import FacialScoreError, FacialScoreWarning, Layout, Track
from facialscore.tracking import spool, storage
from facialscore.tracking.spool import Spool
from facialscore.tracking.storage import is_track_file, read_track


@pytest.fixture
def track(monkeypatch):
    monkeypatch.setattr(spool, "_BLOCK_BYTES", 100)  # so that ten frames take several blocks
    random = np.random.default_rng(0)
    return Track(
        times=np.arange(10) / 30,
        valid=np.arange(10) != 4,
        points=random.random((10, 3, 2)),
        layout=Layout("mine", 3, {"lèvre": [0, 2]}, [1], {"a.b": [2]}, {1: [0, 1, 2]}, [[0, 1]]),
        signals={"=emg/left": random.random(10)},
        features={"mouth": random.random((10, 4), np.float32)},
        metadata={"subject": "p1"},
        provenance={"video": {"width": 640}},
    )


@pytest.fixture
def saved(track, tmp_path):
    track.save(tmp_path / "a.track.npz")
    return tmp_path / "a.track.npz"


def test_everything_comes_back(track, saved):
    back = read_track(saved)
    for name in ("times", "valid", "points"):
        np.testing.assert_array_equal(getattr(back, name)[:], getattr(track, name), strict=True)
    np.testing.assert_equal(back.signals, track.signals)
    np.testing.assert_equal(back.features["mouth"][:], track.features["mouth"])
    assert attrs.asdict(back.layout) == attrs.asdict(track.layout)
    assert (back.metadata, back.provenance) == (track.metadata, track.provenance)
    assert back.inputs == (saved,)


def test_signals_alone_come_back(track, saved):
    attrs.evolve(track, points=None, layout=None).save(saved)
    back = read_track(saved)
    assert (back.points, back.layout, list(back.signals)) == (None, None, ["=emg/left"])


def test_numpy_opens_it(track, saved):
    with np.load(saved, allow_pickle=False) as archive:
        assert (archive["points"] == track.points).all()


def test_it_is_known_by_content(saved, tmp_path):
    np.savez(tmp_path / "other.track.npz", points=np.zeros(3))
    assert is_track_file(saved.rename(tmp_path / "renamed"))
    assert not is_track_file(tmp_path / "other.track.npz")
    assert not is_track_file(tmp_path)


def test_newer_versions(track, saved, monkeypatch):
    def save_as(version):
        with monkeypatch.context() as patch:
            patch.setattr(storage, "VERSION", version)
            track.save(saved)

    save_as((1, 10))
    with pytest.warns(FacialScoreWarning, match="format 1.10"):
        read_track(saved)
    save_as((2, 0))
    with pytest.raises(FacialScoreError, match="Upgrade facialscore"):
        read_track(saved)


def test_damage_anywhere_is_reported_or_harmless(track, saved):
    content = saved.read_bytes()
    for place in range(1, len(content), 3):
        saved.write_bytes(content[:place])
        with pytest.raises(FacialScoreError):
            read_track(saved)
        saved.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        try:
            back = read_track(saved)
        except FacialScoreError:
            continue
        assert (back.points[:] == track.points).all()


@pytest.mark.parametrize(("name", "read"), [("a.csv", pl.read_csv), ("a.parquet", pl.read_parquet)])
def test_tables(track, tmp_path, name, read):
    track.save(tmp_path / name)
    table = read(tmp_path / name)
    assert " ".join(table.columns[:-1]) == "frame timestamp success x_0 x_1 x_2 y_0 y_1 y_2"
    assert table.columns[-1] == ("'=emg/left" if name == "a.csv" else "=emg/left")
    assert table["frame"].to_list() == list(range(10))
    assert table["success"].to_list() == track.valid.tolist()
    assert table["timestamp"].to_numpy() == pytest.approx(track.times, abs=1e-6)
    expected = np.where(track.valid, track.points[:, 2, 1], np.nan)
    assert table["y_2"].to_numpy() == pytest.approx(expected, nan_ok=True)


def test_a_long_track_stays_on_disk(tmp_path):
    count = 20_000
    points = np.broadcast_to(np.float32(1), (count, 478, 3))
    times, valid = np.arange(count) / 30, np.ones(count, bool)
    tracemalloc.start()
    Track(times=times, valid=valid, points=points, layout=Layout.for_size(478)).save(
        tmp_path / "a.npz"
    )
    assert read_track(tmp_path / "a.npz").points[-2:].sum() == 2 * 478 * 3
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < points.nbytes / 2


@given(st.slices(12))
def test_a_spool_slices_as_an_array_does(frames):
    array, spooled = np.arange(24, dtype=np.float32).reshape(12, 2), Spool((2,))
    spooled.extend(array[:5])
    spooled.extend(array[5:])
    np.testing.assert_array_equal(spooled[frames], array[frames], strict=True)
