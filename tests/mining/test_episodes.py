from itertools import product

import numpy as np
import polars as pl
import pytest

import facialscore
from benchmarks.mining import agreement, gestures, people, planted, rare
from benchmarks.motion import SMILE, SQUINT, landmarks, pulse, track
from benchmarks.smiles import named
from facialscore import FacialScoreError, Study
from facialscore.mining import warped_distances

from .faces import RAISE, labels_at, perform


def literal_warping(a, b):
    steps = len(a)
    best = np.full((steps + 1, steps + 1), np.inf)
    best[0, 0] = 0
    for i, j in product(range(steps), repeat=2):
        if abs(i - j) <= steps // 4:
            cost = ((a[i] - b[j]) ** 2).sum()
            best[i + 1, j + 1] = cost + min(best[i, j] + cost, best[i + 1, j], best[i, j + 1])
    return np.sqrt(best[-1, -1] / (2 * steps))


def coded(*spans):
    rows = pl.DataFrame(spans, ["begin", "end", "label"], orient="row")
    return Study.from_tables(rows.with_columns(tier=pl.lit("coder")))


def test_warping_equals_the_literal_recursion():
    these, those = np.split(np.random.default_rng(0).normal(size=(7, 12, 3)), [3])
    expected = [[literal_warping(a, b) for b in those] for a in these]
    assert warped_distances(these, those) == pytest.approx(np.array(expected))


def test_gestures_are_found_at_any_speed(performance):
    kinds, score, middles = performance
    mined = facialscore.mine(score, options={"gestures": 6})
    assert agreement(kinds, labels_at(mined.occurrences, middles)) == (1, 1)
    assert {"head shake", "mouth open", "brow raise"} < set(mined.summary["actions"])


@pytest.mark.parametrize("kinds", [["smile"] * 6, ["smile", "open", "brows"] * 3])
def test_the_number_of_gestures_is_found(kinds):
    score, middles = perform(kinds, speeds=(0.5, 1))
    assert agreement(kinds, labels_at(facialscore.mine(score).occurrences, middles))[0] == 1


def test_a_gesture_made_in_two_manners_is_one():
    """One person smiles more widely and narrows the eyes less; each repeats it exactly."""
    times = np.arange(600) / 30
    smiles, raises = (sum(pulse(times, t, t + 1.5) for t in range(at, 18, 6)) for at in (1, 4))
    manners = SMILE + SQUINT, 1.6 * SMILE + 0.5 * SQUINT
    faces = [landmarks(times, (smile, smiles), (RAISE, raises)) for smile in manners]
    scores = [named(track(times, face), f"person {n}") for n, face in enumerate(faces)]
    assert facialscore.mine(scores).summary["count", "recordings"].rows() == [(6, 2), (6, 2)]


def test_uncommon_gestures_survive_sampling_and_a_flicker_splits_nothing():
    labels = ["a", "b"] * 300
    labels[100::150] = ["c"] * 4
    spans = [(3.0 * n, 3 * n + 1 + n % 5 / 5, label) for n, label in enumerate(labels)]
    spans[0:1] = [(0.0, 0.5, "a"), (0.55, 1.2, "a")]
    mined = facialscore.mine(coded(*spans), options={"gestures": 3})
    assert agreement(labels, mined.occurrences["label"]) == (1, 1)


def test_one_outlier_hides_no_kinds():
    spans = [(3.0 * n, 3 * n + 1.0, "ab"[n % 2]) for n in range(12)]
    spans += [(40.0, 41.0, label) for label in "cdefghijklmnopqrstuvwxyz"]
    found = facialscore.mine(coded(*spans)).occurrences["label"][:12]
    assert agreement(list("ab" * 6), found) == (1, 1)


def test_rare_ranks_the_odd_gesture_first_and_says_why(performance):
    kinds, score, middles = performance
    first = facialscore.mine(score, miner="rare").summary.row(0, named=True)
    assert first["begin"] < middles[kinds.index("one brow")] < first["end"]
    assert first["why"].startswith("right_brow.height rises 0.00")


def test_an_odd_duration_is_rare():
    spans = [(10.0 * n, 10 * n + (8.0 if n == 3 else 1), "smile") for n in range(8)]
    first = facialscore.mine(coded(*spans), miner="rare").summary.row(0, named=True)
    assert (first["rank"], first["begin"], first["why"]) == (1, 30, "lasts 8.00 s, not 1.00")


def test_a_plain_signal_has_gestures():
    times = np.arange(900) / 30
    values = (times % 3 > 2) * np.where(times % 6 > 3, 1.0, -1)
    score = facialscore.score(pl.DataFrame({"time": times, "x": values}), signals="x")
    assert sorted(facialscore.mine(score).summary["actions"]) == ["x fall", "x rise"]


def test_a_clip_without_the_parts_is_no_still_episode(performance):
    found = facialscore.mine([performance[1], coded((0.0, 2.0, "a"))]).occurrences
    assert set(found["recording"]) == {"face"}


@pytest.mark.parametrize(
    ("miner", "options", "message"),
    [
        ("rare", {}, "takes 4 episodes"),
        ("aligned", {"gestures": 3}, "Ask for fewer"),
        ("aligned", {"parts": "codr"}, "Did you mean 'coder'"),
    ],
)
def test_requests_that_cannot_be_met(miner, options, message):
    with pytest.raises(FacialScoreError, match=message):
        facialscore.mine(coded((0.0, 9.0, "a")), miner=miner, options=options)


def test_real_signs(data):
    clips = sorted((data / "buhmap" / "clips").glob("p3_*.csv"))
    study = Study(facialscore.score(clip) for clip in clips)
    ((scores, signs),) = people(study)
    assert agreement(signs, gestures(scores, gestures=8))[0] >= 0.95
    assert planted(study, rare).all()
