"""Small files that ask for huge work, and slips that once passed without a word."""

import gzip
import io
import json
import tracemalloc

import numpy as np
import polars as pl
import pytest

import facialscore
from benchmarks import motion
from facialscore import FacialScoreError

from .samples import POINTS, TEXTS, TIMES

HEADER = "tier,begin,end,label\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def refused(message, call, *arguments, **options):
    """It is refused before Python and NumPy have taken 200 MB."""
    tracemalloc.start()
    try:
        with pytest.raises(FacialScoreError, match=message):
            call(*arguments, **options)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "start", [HEADER, "<ANNOTATION_DOCUMENT>", 'File type = "ooTextFile"\n"TextGrid"']
)
def test_a_file_that_unpacks_to_a_gigabyte(saved, start):
    rows = gzip.compress((b"t,0,1," + b"a" * 1017 + b"\n") * 1024)
    refused("unpacks to over", facialscore.load, saved(gzip.compress(start.encode()) + rows * 1024))


def test_an_array_that_claims_terabytes(saved):
    described = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), described)
    for data in (file.getvalue() + bytes(99), gzip.compress(file.getvalue() + bytes(99))):
        refused("cut short", facialscore.score, saved(data, "a.npy"), fps=30)


def test_a_parquet_file_of_one_value(tmp_path):
    columns = {name: pl.repeat(1, 4_000_000, dtype=pl.Int8) for name in ("tier", "begin", "end")}
    pl.select(**columns).write_parquet(path := tmp_path / "a.parquet")
    refused("too many for its size", facialscore.load, path)


@pytest.mark.parametrize("fps", [1e9, 1e-9, np.nan])
def test_absurd_rates(fps):
    refused("--fps takes", facialscore.score, np.arange(9.0), fps=fps)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (TIMES + 1e9 * (TIMES > 1), "three years"),
        (TIMES * 1e-9, "microseconds apart"),
        (TIMES * 1e5, "frames a second, outside"),
        (TIMES / 3000 + np.arange(45) // 3, "nearly all of its frames are missing"),
    ],
)
def test_absurd_times(times, message):
    refused(message, facialscore.score, motion.track(times, POINTS))


def test_absurd_signals():
    refused("values past the limit", facialscore.score, np.arange(9.0) * 1e300, fps=30)
    names = [f"s{n}" for n in range(501)]
    refused("501 signals", facialscore.score, np.ones((9, 501)), fps=30, signals=names)
    crowd = pl.DataFrame({"frame": range(1001), "face_id": range(1001), "AU12": 1.0})
    refused("over 1,000 faces", facialscore.score, crowd, fps=30)


def test_too_many_tiers_and_recordings(saved):
    numbers = range(10_001)
    table = HEADER + "".join(f"t{n},0,1,a\n" for n in numbers)
    elan = "".join(f'<TIER TIER_ID="{n}" PARENT_REF="{n + 1}"/>' for n in numbers)
    praat = 'File type = "ooTextFile"\n"TextGrid" 0 1 10001\n' + '"TextTier" "a" 0 1 0\n' * 10_001
    for text in (table, f"<ANNOTATION_DOCUMENT>{elan}</ANNOTATION_DOCUMENT>", praat):
        refused("10,001 tiers", facialscore.load, saved(text))
    study = f"recording,{HEADER}" + "".join(f"{n},t,0,1,a\n" for n in range(100_001))
    refused("100,001 recordings", facialscore.load, saved(study))


def test_a_wide_header_over_short_rows(saved):
    header = HEADER.strip() + "".join(f",c{n}" for n in range(150))
    refused("far shorter", facialscore.load, saved(header + "\nt,0,1,a" * 200_000))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metadata": {"a": json.loads("[" * 300 + "]" * 300)}}, "cannot be written as JSON"),
        ({"provenance": {"media": [1]}}, "provenance/media/0"),
        ({"provenance": {"sources": [{"provenance": {"video": 1}}]}}, "provenance/video"),
    ],
)
def test_scores_with_strange_details(folder, saved, change, message):
    document = json.loads((folder / "a.score.json").read_text()) | change
    refused(message, facialscore.load, saved(json.dumps(document), "a.score.json"))


def test_a_huge_curve(folder, saved):
    text = (folder / "a.score.json").read_text().replace('"size":45', '"size":100000000')
    refused("far more frames", facialscore.load, saved(text, "a.score.json"))


@pytest.mark.parametrize(
    "text",
    [
        "anchors = " + "[" * 5000 + "]" * 5000,
        "outlines = 1\n[parts]\nmouth = [1]",
        "[parts]\nmouth = [1]\n[shape]\n1 = [nan, 0, 0]",
        "[parts]\nmouth = [1]\n[shape]\n1 = 'x'",
        "[parts]\n" + "".join(f"p{n} = [1]\n" for n in range(501)),
    ],
    ids=range(5),
)
def test_strange_layouts(saved, text):
    refused("layout .* is not valid", facialscore.score, POINTS, fps=30, layout=saved(text))


def test_columns_that_are_left_out_are_named():
    table = pl.DataFrame({"time": TIMES, "AU12_r": TIMES, "AU12_c": 0, "pupil size": TIMES})
    with pytest.warns(UserWarning, match="also has pupil size, which"):
        assert list(facialscore.score(table).tiers) == ["AU12_r"]


def test_a_misspelt_point(folder, saved):
    path = saved(TEXTS["long.csv"].replace("\n7,nose", "\n7,nsoe"))
    with pytest.raises(FacialScoreError, match="'nsoe' only where it lacks 'nose'"):
        facialscore.score(path, fps=30, layout=folder / "parts.toml")


def test_a_row_of_totals(saved):
    with pytest.warns(UserWarning, match="holds totals"):
        score = facialscore.load(saved(TEXTS["elan-rows.txt"] + "Total\t\t6.0\t12.75\t6.75\t\n"))
    assert list(score.tiers) == ["AU12"] and score.duration == 2.75
    assert "total" in facialscore.load(saved(HEADER + "a,0,1,x\na,1,2,x\ntotal,1,4,x\n")).tiers


def test_deeplabcut_with_its_first_column_moved(folder, saved):
    lines = (line.partition(",") for line in TEXTS["deeplabcut.csv"].splitlines())
    moved = saved("".join(f"{rest},{first}\n" for first, _, rest in lines))
    usual, found = (
        facialscore.score(path, fps=30, layout=folder / "parts.toml").intervals
        for path in (folder / "deeplabcut.csv", moved)
    )
    assert len(found) > 1 and found.equals(usual)


def test_quoted_cells_between_carriage_returns(saved):
    score = facialscore.load(saved('"a"\t"0.5"\t"1.5"\t"x"\r"a"\t"2.0"\t"2.5"\t"y"\r'))
    assert score.intervals["label"].to_list() == ["x", "y"]


def test_very_long_names(saved):
    header = f"time,AU12,{'_' * 100_000},{'1' * 100_000}a\n"
    path = saved(header + "".join(f"{time},1,a,b\n" for time in TIMES))
    assert list(facialscore.score(path).tiers) == ["AU12"]
