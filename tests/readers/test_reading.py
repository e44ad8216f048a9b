"""Recognition, the checks on what readers return, and the real files."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facialscore import FacialScoreError, Reader, Track
from facialscore.pipeline import reading
from facialscore_plugins.readers import frames

OURS = [*frames.READERS, frames.SIGNALS]


@pytest.mark.parametrize(
    "content",
    [
        "recording,label,subject\na,smile,1\n",
        "tier,begin,end,label\nmouth,0,1,smile\n",
        "begin,end\n0,1\n",
        "# Notes\n\nSome words, and 2 numbers, 3.\n",
        '{"format": "1.0", "x": [1, 2]}',
        b"\0\0\0 ftypisom" + bytes(range(256)),
        b"\x1f\x8b not gzip",
        b"PAR1 not parquet",
    ],
)
def test_other_files_are_not_claimed(content, saved):
    job = reading.reading_job(saved(content))
    assert [each.name for each in OURS if each.load(each.recognises)(job)] == []


def test_recognition_imports_nothing_heavy(saved):
    code = """
import sys, types, pathlib
from facialscore import delimited
assert delimited.peek(pathlib.Path(sys.argv[1])).names == ["frame", "ear"]
assert not {"numpy", "polars"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, saved("frame,ear\n0,1\n")], check=True)


CELLS = st.sampled_from(["", "0", "1", "2", "0.04", "-1", "1e99", "nan", "inf", "a", "0:01", '"'])
NAMES = st.sampled_from(["frame", "time", "face_id", "success", "", "x", "y", "point", "AU01_r"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
@given(
    st.lists(NAMES, max_size=4),
    st.lists(st.lists(CELLS, min_size=5, max_size=5), max_size=5),
    st.sampled_from([None, 30]),
)
def test_any_table_gives_a_track_or_its_own_message(read, saved, names, rows, fps):
    header = ["AU12_r", *names]
    text = "".join(",".join(row[: len(header)]) + "\n" for row in [header, *rows])
    try:
        assert read(saved(text), fps=fps).valid.any()
    except FacialScoreError as error:
        assert "The reader" not in str(error)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda *_: None, "no track and no score"),
        (lambda *_: 1 / 0, "failed on .*ZeroDivisionError"),
        (lambda *_: Track(times=np.zeros(2), valid=np.ones(2, bool)), "faulty track"),
    ],
)
def test_a_faulty_reader_is_named(run, message, saved):
    reader = Reader("theirs", "", run, recognises=lambda _: True)
    with pytest.raises(FacialScoreError, match=f"'theirs' .*{message}"):
        reading.read(reading.reading_job(saved("a")), reader, {})


@pytest.mark.parametrize(
    ("name", "job", "reader", "count", "fps", "shape", "signals"),
    [
        ("of1_full_100f", {"fps": 30}, "openface", 100, 30, (68, 2), 0),
        ("openface_only_3d", {}, "openface", 73, 30, (68, 3), 0),
        ("openface_only_aus", {}, "openface", 73, 30, None, 17),
        ("openface_missing_rows", {}, "openface", 65, 30, (68, 2), 0),
        ("pyfeat_v0_video", {"fps": 25, "signals": "AU*"}, "pyfeat", 40, 25, (68, 2), 20),
        ("pyfeat_v2_video_mesh_blendshapes", {"fps": 24}, "pyfeat", 39, 12, (478, 3), 0),
        ("mediapipe_wide_ms", {}, "landmarks", 72, 30, (478, 3), 0),
        ("llf_take3", {}, "signals", 1750, 30, None, 52),
        ("jefapato_ear_30fps", {"fps": 30, "signals": "EAR*"}, "signals", 250, 30, None, 2),
    ],
)
def test_real_files(name, job, reader, count, fps, shape, signals, read, data):
    track = read(data / "formats" / f"{name}.csv", **job)
    assert track.provenance["reader"]["name"] == reader
    assert (track.valid.sum(), round(track.fps), len(track.signals)) == (count, fps, signals)
    assert (None if track.points is None else track.points.shape[1:]) == shape


def test_real_files_keep_their_facts(read, data):
    assert read(data / "formats/llf_take3.csv").times[-1] == pytest.approx(58.3254, abs=1e-4)
    assert read(data / "formats/mediapipe_wide_ms.csv").provenance["aspect"] == 1.778


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("of1_full_100f.csv", "1,000 frames a second.*--fps"),
        ("openface_image_sequence.csv", "--fps"),
        ("pyfeat_v2_video_mesh_blendshapes.csv", "--fps"),
        ("pyfeat_v0_single_image.csv", "one frame has no timing"),
        ("takeo.pts", "one frame has no timing"),
        ("tongue.pts", "19 points are no known face.*--layout"),
    ],
)
def test_real_files_that_get_a_message(name, message, read, data):
    with pytest.raises(FacialScoreError, match=message):
        read(data / "formats" / name)
