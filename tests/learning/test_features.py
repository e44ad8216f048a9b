from functools import cache

import numpy as np
import polars as pl
import pytest
from attrs import evolve

import facialscore
from benchmarks.motion import BROWS, SMILE, SQUINT, landmarks, pulse, track
from facialscore.learning import Sample, ScoreFeatures


@cache
def gesture(fps=30, rest=0.0, side="left", shown=(0, 3), jitter=0.001):
    """A smile with narrowed eyes, one raised brow and a turn to that side."""
    times = np.arange(round((shown[1] - shown[0] + 2 * rest) * fps)) / fps
    now = times - rest + shown[0]
    actions = [
        (SMILE, pulse(now, 0.5, 2.4, 0.6, 0.8)),
        (SQUINT, 1.5 * pulse(now, 0.65, 2.5, 0.6, 0.8)),
        (BROWS[side], pulse(now, 0.9, 2.0)),
    ]
    yaw = (8 if side == "left" else -8) * pulse(now, 0.8, 2.2)
    return facialscore.score(track(times, landmarks(times, *actions, yaw=yaw, jitter=jitter)))


def described(*scores, **options):
    transformer = ScoreFeatures(options=options)
    table = transformer.fit_transform(scores)
    return dict(zip(transformer.get_feature_names_out(), table.T, strict=True))


@pytest.mark.parametrize("change", [{"rest": 4}, {"fps": 25}, {"fps": 100}, {"side": "right"}])
def test_padding_frame_rate_and_side_change_no_feature(change):
    features = described(gesture(), gesture(**change))
    assert sum(abs(one) > 0.5 for one, _ in features.values()) > 80
    differing = {
        name: values
        for name, values in features.items()
        if not np.isclose(*values, rtol=0.1, atol=0.15 if "lag" in name else 0.35, equal_nan=True)
    }
    assert not differing


def test_a_still_face_shows_nothing_of_its_length_or_rate():
    clocks = [np.arange(seconds * fps) / fps for seconds, fps in [(2, 25), (20, 25), (2, 100)]]
    scores = [facialscore.score(track(t, landmarks(t))) for t in clocks]
    table = ScoreFeatures().fit_transform(scores)
    assert table.size
    assert np.nanmax(np.abs(table)) < 0.05


def test_a_span_ends_with_its_recording():
    features = described(gesture(), Sample(gesture(), -5, 1e12))
    np.testing.assert_array_equal(*np.transpose(list(features.values())))


def test_sides_can_be_told_apart():
    features = described(gesture(), gesture(side="right"), sides="apart")
    assert features["left brow raise event: whether it occurs"].tolist() == [1, 0]
    assert features["head turn right event: whether it occurs"].tolist() == [0, 1]


def test_lags_are_the_simulated_ones():
    lag = "lag from the begin of mouth smile onset to the begin of eye narrow onset"
    assert described(gesture())[lag] == pytest.approx(0.15, abs=0.03)


def test_a_cut_smile_keeps_its_onset_and_has_no_duration():
    features = described(gesture(), gesture(shown=(0, 1.5)))
    whole, cut = features["mouth width: duration of the onset"]
    assert cut == pytest.approx(whole, abs=0.2)
    for name in ("mouth width: duration of the apex", "mouth smile event: duration"):
        assert np.isnan(features[name]).tolist() == [False, True]


def test_a_smile_that_is_no_event_is_still_described():
    score = gesture()
    features = described(
        score, evolve(score, events=score.events.filter(pl.col("tier") != "mouth"))
    )
    with_event, without = features["eye aperture: level while the mouth is widest"]
    assert with_event == without < -1


def test_names_and_mode_numbers_do_not_matter():
    score = gesture()
    runs = score.mode_runs.with_columns(mode=20 - pl.col("mode"))
    features = described(score, evolve(score, recording="other", mode_runs=runs))
    assert features["order: brow height rises, then brow height falls"][0] > 0
    np.testing.assert_array_equal(*np.transpose(list(features.values())))


def test_a_score_is_described_alike_alone_and_among_others(clips):
    transformer = ScoreFeatures()
    together = transformer.fit_transform(clips[0].scores)
    np.testing.assert_array_equal(transformer.transform(clips[0].scores[3:4]), together[3:4])
