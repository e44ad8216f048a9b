"""Accuracy against exact truth, and soundness on rough input."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facialscore
from benchmarks.accuracy import timing
from benchmarks.motion import CURVES, SMILE, SQUINT, landmarks, pulse, track
from benchmarks.simulate import simulate
from facialscore import threads
from facialscore.analysis.sigmoid import profile
from facialscore.model.checks import check_scores


@pytest.mark.parametrize(
    "how",
    [
        {"fps": 25},
        {"fps": 60},
        {"fps": 30, "profile": CURVES["skewed early"]},
        {"fps": 30, "profile": CURVES["accelerating"]},
        {"fps": 30, "profile": CURVES["logistic"]},
        {"fps": 30, "jitter": 0.003, "head_degrees": 10},
    ],
)
def test_movements_and_lags_meet_their_marks(how):
    runs = [simulate(120, seed=seed, **how) for seed in (21, 22, 23)]
    figures = [timing(facialscore.score(track(t, points)), truth) for t, points, truth in runs]
    f1, error, bias, inside = np.mean(figures, axis=0)
    assert f1 >= 0.95
    assert error <= 20
    assert abs(bias) <= 8
    assert 0.83 <= inside <= 0.96


def test_parts_with_tempos_of_their_own_keep_them():
    times, starts = np.arange(3000) / 30, np.arange(2, 95, 5)
    rises = np.random.default_rng(0).uniform(0.25, 0.9, len(starts))
    smiles = sum(pulse(times, at, at + 3, 0.5) for at in starts)
    squints = sum(pulse(times, at, at + 3, rise) for at, rise in zip(starts, rises, strict=True))
    score = facialscore.score(track(times, landmarks(times, (SMILE, smiles), (SQUINT, squints))))
    found = score.events.filter(tier="left_eye")
    slope = np.polyfit(0.622 * rises, found["onset_end"] - found["begin"], 1)[0]
    assert slope == pytest.approx(1, abs=0.15)


def test_threads_change_nothing(monkeypatch):
    long = track(*simulate(150, 30, seed=2)[:2])
    alone = facialscore.score(long)
    monkeypatch.setattr(threads, "_LONG", 0)
    shared = facialscore.score(long)
    assert shared.intervals.equals(alone.intervals)
    assert shared.curves == alone.curves


def test_the_fitted_curves_derivatives_are_its_differences():
    x, fit = np.linspace(-1.1, 1.1, 9)[None], np.array([[0, 1, 0.05, 1.1, 0.8, 1.2]])
    level, *derivatives = profile(x, fit)
    for derivative, nudge in zip(derivatives, 1e-6 * np.eye(6)[2:], strict=True):
        assert derivative == pytest.approx((profile(x, fit + nudge)[0] - level) / 1e-6, abs=1e-4)


TIMES, POINTS, _ = simulate(20, 30, seed=1)


@settings(max_examples=40)
@given(
    st.integers(0, 300),
    st.integers(2, 200),
    st.sampled_from([1, 2, 7]),
    st.lists(st.tuples(st.integers(1, 200), st.integers(1, 30)), max_size=4),
    st.integers(0, 67),
)
def test_any_piece_with_any_gaps_gives_a_valid_score(first, count, every, gaps, point):
    times, points = TIMES[first::every][:count], POINTS[first::every][:count].copy()
    valid = np.ones(len(times), bool)
    for start, length in gaps:
        valid[start : start + length] = False
    points[1::5, point] = np.nan
    score = facialscore.score(track(times, points, valid))
    check_scores(facialscore.Study([score]))
    unknown = score.intervals.filter(tier="mouth", phase="unknown")["begin", "end"].rows()
    assert all(any(a <= round(time, 6) < b for a, b in unknown) for time in times[~valid])
