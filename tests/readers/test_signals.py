"""Signals, and the times of every table."""

import numpy as np
import polars as pl
import pytest

from facialscore import FacialScoreError, FacialScoreWarning

pytestmark = pytest.mark.filterwarnings("error")
N = np.arange(100)


@pytest.fixture
def times(read, saved):
    def of(columns, **job):
        count = len(next(iter(columns.values()), N))
        table = pl.DataFrame(columns | {"ear": np.arange(count)})
        return read(saved(table), signals="ear", **job).times

    return of


@pytest.mark.parametrize(
    "columns",
    [
        {"time": N / 25},
        {"time": N * 40},
        {"Time (ms)": N * 40},
        {"timestamp_us": N * 40_000},
        {"timestamp": 1_700_000_000 + N / 25},
        {"timestamp": 1_700_000_000_000 + N * 40},
        {"time": [f"0:00:{n / 25:06.3f}" for n in N]},
        {"time": [f"13:05:{n / 25 + 7:06.3f}" for n in N]},
        {"time": [f"2024-02-01 13:05:{n / 25:06.3f}" for n in N]},
        {"Timecode": [f"01:00:{n // 25:02}:{n % 25 * 2:02}.500" for n in N]},
        {"Timecode": [f"{'23:59:59' if n < 25 else f'0:0:{n // 25 - 1}'}:{n % 25}" for n in N]},
        {"time": sorted(map(str, N * 40))},
        {"time": N[::-1] / 25},
        {"frame": N, "time": N / 25},
    ],
)
def test_every_way_to_write_25_a_second(columns, times):
    assert np.allclose(times(columns), N / 25, atol=1e-6)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "has no time.*--fps"),
        ({"frame": N}, "has no time.*--fps"),
        ({"time": N * 0}, "does not rise.*--fps"),
        ({"time": N // 25}, "does not rise.*--fps"),
        ({"time": N}, "seconds, milliseconds or frames.*--fps"),
        ({"time_s": N * 40}, "0.025 frames a second.*--fps"),
        ({"time": N % 50 / 25}, "does not rise"),
        ({"time": N % 50 / 25 + N // 50 * 0.013}, "does not rise"),
        ({"frame": N % 50, "time": N / 25}, "several recordings"),
        ({"frame": N / 25}, "not a whole number"),
        ({"time": [0.0]}, "one frame has no timing"),
    ],
)
def test_time_is_never_guessed(columns, message, times):
    with pytest.raises(FacialScoreError, match=message):
        times(columns)


def test_fps_goes_by_frame_number_and_keeps_gaps(times):
    assert times({"frame": [0, 1, 5], "time": [0.0, 0.1, 0.5]}, fps=2).tolist() == [0, 0.5, 2.5]
    assert times({"frame": ["f_1.jpg", "f_10.jpg", "f_2.jpg"]}, fps=1).tolist() == [0, 1, 9]
    assert times({"frame": [60, 61]}, fps=2).tolist() == [30, 30.5]
    assert times({"time": [0, 1, 2, 6]}, fps=2).tolist() == [0, 0.5, 1, 3]
    with pytest.raises(FacialScoreError, match="runs backwards"):
        times({"time": N % 50 / 25}, fps=25)
    with pytest.raises(FacialScoreError, match=r"from 0.1 to 100,000"):
        times({"frame": N}, fps=0)


def test_a_few_bad_times_cost_only_their_rows(times):
    with pytest.warns(FacialScoreWarning, match="2 rows are left out"):
        assert np.array_equal(times({"frame": N, "time": N / 25 * (N < 98)}), N[:98] / 25)
    with pytest.warns(FacialScoreWarning, match="starts at -1 s"):
        assert np.allclose(times({"time": N / 25 - 1}), N / 25)


def test_1000_a_second_suits_a_sensor_but_no_camera(read):
    assert read(pl.DataFrame({"time": N / 1000, "emg": N}), signals="emg").fps == 1000
    assert read(pl.DataFrame({"time_ms": N, "emg": N}), signals="emg").fps == 1000
    with pytest.raises(FacialScoreError, match="1,000 frames a second"):
        read(pl.DataFrame({"time": N / 1000, "AU12_r": N}))


def test_choosing_signals(read):
    table = pl.DataFrame({"frame": N, "EAR_l": N, "EAR_r": N, "EAR_valid": N > 1, "note": "a"})
    with pytest.raises(FacialScoreError, match=r"--signals: EAR_l, EAR_r\.$"):
        read(table, fps=30)
    signals = read(table, fps=30, signals="ear*").signals
    assert list(signals) == ["EAR_l", "EAR_r"] and np.isnan(signals["EAR_l"]).sum() == 2
    for name, message in {"EAR_left": "Did you mean 'EAR_l'", "note": "holds text"}.items():
        with pytest.raises(FacialScoreError, match=message):
            read(table, fps=30, signals=name)
    shapes = table.with_columns(jawOpen=1.0, mouthSmile_L=0.5)
    with pytest.warns(UserWarning, match="also has EAR_l, EAR_r, which only --signals"):
        assert list(read(shapes, fps=30).signals) == ["jawOpen", "mouthSmile_L"]


def test_the_signals_reader_leaves_landmarks_out(read, openface, face):
    track = read(openface(face), "signals")
    assert track.points is None and list(track.signals) == ["AU12_r"]


def test_identities_never_become_signals(read):
    table = pl.DataFrame({"frame": N, "FaceRectX": N, "FaceRectWidth": N, "Identity_1": N})
    assert list(read(table, fps=30, signals="*").signals) == ["FaceRectX", "FaceRectWidth"]
    with pytest.raises(FacialScoreError, match="never enters a score"):
        read(table, fps=30, signals="Identity_1")


def test_arrays_of_signals(read):
    assert np.array_equal(read(N, fps=30).signals["signal"], N)
    assert np.array_equal(read(np.c_[N, -N], fps=30, signals="a,b").signals["b"], -N)


@pytest.mark.parametrize(
    "text", ["ear\n1\n\n2\n\n", "ear,tag\n1,0\n,0\n\n2,0\n", "ear,tag\n\n1,0\n,\n2,0\n\n"]
)
def test_an_empty_sample_shifts_no_later_time(text, read, saved):
    signal = read(saved(text), fps=30, signals="ear").signals["ear"]
    assert np.array_equal(signal, [1, np.nan, 2], equal_nan=True)
