"""The spectral segmenter, as users meet it."""

import cv2
import numpy as np
import polars as pl
import pytest
from attrs import evolve
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import facialscore
from benchmarks.motion import BROWS, OPEN, SMILE, landmarks, pulse, track
from benchmarks.simulate import FACE, simulate
from facialscore_plugins.segmenters.spectral import Options
from facialscore_plugins.segmenters.spectral.appearance import histograms
from facialscore_plugins.segmenters.spectral.segment import segment

T = np.arange(600) / 30
SMILES = SMILE, pulse(T, 2, 4) + pulse(T, 10, 12)
OPENS = OPEN, pulse(T, 6, 8) + pulse(T, 14, 16)
RAISES = BROWS["left"], pulse(T, 17, 19)
FACE_TRACK = track(T, landmarks(T, SMILES, OPENS, RAISES))


def spectral(source, **options):
    return facialscore.score(source, segmenter="spectral", options=options)


def modes_at(score, tier, *times):
    runs = score.mode_runs.filter(tier=tier)
    return runs["mode"].gather(runs["end"].search_sorted(pl.Series(times, dtype=float))).to_list()


def per_frame(cut, size):
    return cut.modes.repeat(np.diff(cut.starts, append=size))


@pytest.mark.parametrize("transform", ["similarity", "affine", "homography"])
def test_a_pose_has_one_mode_and_a_still_part_has_no_other(transform):
    score = spectral(FACE_TRACK, transform=transform)
    rest, smile, opened, *again = modes_at(score, "mouth", 1, 3, 7, 9, 11, 15)
    assert [rest, smile, opened] == again and rest == 0 and len(set(again)) == 3
    assert modes_at(score, "left_brow", 16, 18)[0] == 0 < modes_at(score, "left_brow", 18)[0]
    for still in ("nose", "left_eye", "right_brow", "head"):
        assert score.mode_runs.filter(tier=still)["mode"].to_list() == [0]
    assert score.events["label"].to_list() == ["smile", "open", "smile", "open", "raise"]


def test_prototypes_are_the_poses(mouth):
    part = mouth(T, SMILES, OPENS)
    cut = segment(part, Options())
    held = [30, 90, 210]
    prototypes = cut.parameters["prototypes"][per_frame(cut, len(T))[held]]
    assert prototypes == approx(part.vectors[held], abs=0.015)


def test_turning_scaling_and_shifting_the_picture_changes_no_mode():
    z = (FACE_TRACK.points @ [1, 1j] - 400 - 400j) * np.exp((0.03 + 0.04j) * T)[:, None]
    z += 20 * T[:, None]
    moved = spectral(track(T, np.stack([z.real, z.imag], -1))), spectral(FACE_TRACK)
    assert len({tuple(modes_at(score, "mouth", *T[::15])) for score in moved}) == 1


def test_mode_0_is_neutral_in_a_recording_that_mostly_smiles():
    score = spectral(track(T, landmarks(T, (SMILE, pulse(T, 1, 19)))))
    assert modes_at(score, "mouth", 0.5, 19.5) == [0, 0] != modes_at(score, "mouth", 5, 15)


def test_a_pose_that_no_curve_measures_is_a_mode():
    sideways = np.zeros_like(FACE)
    sideways[48:, 0] = 0.05
    score = spectral(track(T, landmarks(T, (sideways, pulse(T, 4, 9) - pulse(T, 11, 16)))))
    assert len(set(modes_at(score, "mouth", 1, 6, 13))) == 3


def test_options_set_the_modes_and_sigmas_and_lose_no_event():
    score = spectral(FACE_TRACK, **{"mouth.modes": 7, "left_brow.shape_sigma": 1})
    assert [score.tiers[part].modes.count for part in ("mouth", "left_brow")] == [7, 1]
    assert score.tiers["left_brow"].modes.parameters["sigmas"] == [1]
    assert score.events.equals(spectral(FACE_TRACK).events)


@pytest.mark.parametrize("seed", range(3))
def test_noise_makes_no_modes(seed):
    noise = np.random.default_rng(seed).normal(0, 0.1, len(T))
    face = track(T, landmarks(T, jitter=0.005, seed=seed))
    score = spectral(evolve(face, signals={"noise": noise, "steps": noise + (T % 2 > 1.3)}))
    assert [tier.modes.count for tier in score.tiers.values()] == [1] * 8 + [2]


def test_the_same_input_gives_the_same_modes():
    face = track(*simulate(30, 30, 2)[:2])
    assert spectral(face).mode_runs.equals(spectral(face).mode_runs)


def test_a_sample_agrees_with_the_exact_clustering(mouth):
    part = mouth(T, SMILES, OPENS)
    sampled, exact = (segment(part, Options(sample=size)) for size in (60, len(T)))
    assert adjusted_rand_score(per_frame(sampled, len(T)), per_frame(exact, len(T))) > 0.95


def test_one_brief_pose_in_a_long_recording_has_its_own_mode(mouth):
    t = np.arange(20_000) / 30
    smiles = sum(pulse(t, at, at + 2) for at in range(5, 660, 10))
    part = mouth(t, (SMILE, smiles), (OPEN, pulse(t, 301, 301.4, 0.15, 0.15)))
    modes = per_frame(segment(part, Options()), len(t))
    assert t[modes == modes[round(301.2 * 30)]] == approx(301.2, abs=0.2)


@pytest.mark.parametrize("frames", [2, 3, 600])
@pytest.mark.parametrize("options", [{}, {"modes": 9, "sample": 2}, {"shape_sigma": 1e-9}])
def test_tiny_flat_and_broken_input(frames, options):
    gaps = np.where(np.arange(frames) % 50 < 40, 1e6 * OPENS[1][:frames], np.nan)
    signals = {"flat": np.zeros(frames), "gaps": gaps}
    face = evolve(track(T[:frames], FACE_TRACK.points[:frames]), signals=signals)
    score = spectral(face, **options)
    assert score.tiers["flat"].modes.count == 1
    assert len(score.events.filter(tier="gaps")) == 2 * (frames == 600)
    assert all(np.isfinite(t.modes.parameters["prototypes"]).all() for t in score.tiers.values())


def painted(points, inside, grey, rng):
    """A face whose parted lips show one colour."""
    picture = np.full((260, 260, 3), (200, 150, 125), np.uint8)
    for outline, colour in ((points[48:60], (170, 90, 90)), (points[60:68], inside)):
        cv2.fillPoly(picture, [np.rint(16 * outline).astype(np.int32)], colour, cv2.LINE_AA, 4)
    picture = cv2.add(picture, rng.integers(0, 4, picture.shape, np.uint8))
    return picture[..., [1, 1, 1]].copy() if grey else picture


@pytest.mark.parametrize("grey", [False, True])
def test_teeth_and_tongue_differ_only_with_appearance(grey):
    t, rng = np.arange(120) / 10, np.random.default_rng(0)
    points = landmarks(t, (OPEN, sum(pulse(t, at, at + 2) for at in (1, 4, 7, 10)))) - 290
    face, teeth, tongue = track(t, points), (235, 230, 220), (190, 60, 80)
    looks = [
        histograms(painted(own, teeth if time % 6 < 3.5 else tongue, grey, rng), own, face.layout)
        for time, own in zip(t, points, strict=True)
    ]
    features = {name: np.array([each[name] for each in looks]) for name in looks[0]}
    features["mouth.appearance"][3] = np.nan
    face = evolve(face, features=features)
    first, second, *again = modes_at(spectral(face), "mouth", 2, 5, 8, 11)
    assert [first, second] == again and len({0, first, second}) == 3
    assert len(set(modes_at(spectral(face, appearance=False), "mouth", 2, 5, 8, 11))) == 1


def test_a_videos_appearance_is_kept_in_its_track(data, tmp_path):
    video, output = data / "video" / "smile.mp4", tmp_path / "smile.score.json"
    score = facialscore.score(video, output, segmenter="spectral")
    assert len(score.tiers["mouth"].modes.parameters["sigmas"]) == 2
    assert score.events.filter(tier="mouth")["label"].to_list() == ["smile"]
    assert spectral(tmp_path / "smile.track.npz").mode_runs.equals(score.mode_runs)


def test_the_whole_face_is_clustered():
    score = facialscore.score(FACE_TRACK, parts="face", segmenter="spectral")
    rest, smile, opened, raised, *again = modes_at(score, "face", 1, 3, 7, 18, 11, 15)
    assert len({rest, smile, opened, raised}) == 4 and again == [smile, opened]
