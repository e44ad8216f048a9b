"""Real recordings, from ../shared/data."""

import polars as pl
import pytest
from pytest import approx

import facialscore
from benchmarks.accuracy import blink_figures, buhmap_rates
from tests.tracking.conftest import clips, weights  # noqa: F401


@pytest.fixture
def video(clips):  # noqa: F811
    return lambda name: facialscore.score(clips / name)


def test_buhmap(data):
    smile, raised, neutral, nod, _ = buhmap_rates(facialscore.score(data / "buhmap/clips")).values()
    assert smile >= 0.98
    assert raised >= 0.95
    assert neutral >= 0.90
    assert nod >= 0.85


def test_a_real_smile_in_two_steps(data):
    (smile,) = (
        facialscore.score(data / "buhmap/clips/p5_8_2.csv").events.filter(label="smile").to_dicts()
    )
    assert smile["begin"] < 0.2
    assert smile["onset_end"] > 0.6


@pytest.mark.filterwarnings("ignore:Left out")
def test_the_documented_query_finds_real_blinks(data):
    assert blink_figures()[0] >= 0.95


def test_a_smile_cut_off_in_its_offset(video):
    (smile,) = video("smile.mp4").events.filter(tier="mouth").to_dicts()
    assert (smile["label"], smile["end_status"]) == ("smile", "cut")
    assert (smile["begin"], smile["onset_end"]) == approx((0.53, 0.73), abs=0.05)


def test_speech_and_two_blinks(video):
    events = video("speech_blinks.mpg").events
    for eye in ("left_eye", "right_eye"):
        assert events.filter(tier=eye, label="blink")["peak"].to_list() == approx(
            [1.7, 2.05], abs=0.08
        )
    assert events.filter(~pl.col("tier").str.ends_with("eye"))["label"].to_list() == ["speech"]


def test_a_face_that_leaves_is_unknown(video):
    last = video("variable_rate_face_leaves.mov").intervals.group_by("tier").last()
    assert set(last["phase"]) == {"unknown"}
    assert last["begin"].to_list() == approx([2.4] * 7, abs=0.1)


def test_a_hand_over_the_mouth_then_laughter(video):
    score = video("cry_to_laugh.mp4")
    covered = score.intervals.filter(tier="mouth", phase="unknown")
    assert covered["begin"].min() == approx(2.4, abs=0.3)
    assert score.events.filter(label="smile")["begin"].min() > 9
