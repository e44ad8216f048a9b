import numpy as np
import pytest
from pytest import approx

import facialscore
from benchmarks.accuracy import replay_errors
from benchmarks.motion import BROWS, OPEN, SMILE, SQUINT, landmarks, pulse, track
from benchmarks.simulate import simulate

T = np.arange(150) / 30
POINTS = landmarks(T, (SMILE + SQUINT + BROWS["left"], pulse(T, 1, 3.5)), yaw=10 * np.sin(T))


@pytest.fixture(scope="module")
def smile():
    return facialscore.score(track(T, POINTS))


def begins(score):
    return dict(score.events["tier", "begin"].rows())


@pytest.mark.parametrize("fps", [25, 60])
def test_a_synthesised_face_gives_back_its_boundaries_within_a_frame(fps):
    errors = replay_errors(facialscore.score(track(*simulate(60, fps, seed=5)[:2])))
    assert len(errors) > 60
    assert errors.max() <= 1


def test_movements_keep_their_size_beside_a_hold_that_drifts():
    sagging = pulse(T, 0.5, 4.5, 0.2, 0.2) * np.interp(T, [0.7, 4.3], [1, 0.7])
    score = facialscore.score(track(T, landmarks(T, (SMILE, sagging), jitter=0.0005)))
    again = facialscore.score(facialscore.synthesize(score))
    assert again.events["amplitude"].item() == approx(score.events["amplitude"].item(), rel=0.03)


def test_a_shift_moves_one_tier_alone(smile):
    shifted = facialscore.synthesize(smile, shift={"left_eye": "120ms", "mouth": -0.2})
    before, after = begins(smile), begins(facialscore.score(shifted))
    moved = [after[tier] - before[tier] for tier in ("left_eye", "mouth", "right_eye", "left_brow")]
    assert moved == approx([0.12, -0.2, 0, 0], abs=0.01)


def test_what_was_unknown_stays_unknown():
    score = facialscore.score(track(T, POINTS, valid=abs(T - 4.4) > 0.21))
    assert facialscore.synthesize(score).valid.tolist() == (abs(T - 4.4) > 0.21).tolist()


def test_a_mirrored_recording_plays_as_it_was_seen():
    score = facialscore.score(track(T, POINTS), mirrored=True)
    again = facialscore.score(facialscore.synthesize(score), mirrored=True)
    assert "right_brow" in begins(score)
    assert begins(again) == approx(begins(score), abs=0.034)


def test_a_layout_of_ones_own_plays_too():
    layout = facialscore.Layout("own", 68, facialscore.Layout.for_size(68).parts | {"chin": [7, 8]})
    points = landmarks(T, (OPEN, pulse(T, 1, 3)))
    score = facialscore.score(
        facialscore.Track(times=T, valid=T >= 0, points=points, layout=layout)
    )
    again = facialscore.score(facialscore.synthesize(score))
    assert begins(again) == approx({"mouth": 1.076, "chin": 1.076}, abs=0.034)


def test_the_command_writes_a_video_and_a_table(smile, cli, tmp_path):
    smile.save(path := tmp_path / "smile.score.json")
    for name in ("face.mp4", "face.csv"):
        assert cli("synthesize", path, "-o", tmp_path / name, "--still-head").returncode == 0
    images = [
        frame.image().astype(int) for frame in facialscore.Video(tmp_path / "face.mp4").frames()
    ]
    assert len(images) == len(T)
    assert abs(images[70] - images[5]).mean() > 10 * abs(images[15] - images[5]).mean()
    assert begins(facialscore.score(tmp_path / "face.csv")).keys() == begins(smile).keys() - {
        "head"
    }


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"shift": {"mouth": "80"}}, "with its unit"),
        ({"shift": {"muoth": 0.1}}, "Did you mean 'mouth'"),
        ({"output": "face.gif"}, "names no format"),
        ({"fps": 0}, "1 to 1000"),
    ],
)
def test_mistakes(smile, how, message):
    with pytest.raises(facialscore.FacialScoreError, match=message):
        facialscore.synthesize(smile, **how)
