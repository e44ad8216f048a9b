import os
import subprocess
from zipfile import ZipFile

import cv2
import numpy as np
import pytest

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning
from facialscore_plugins.trackers.mesh import tracker
from facialscore_plugins.trackers.mesh import weights as store
from facialscore_plugins.trackers.mesh.people import People
from facialscore_plugins.trackers.mesh.square import Square

from .videos import images_of, pattern, write

pytestmark = pytest.mark.filterwarnings("error::facialscore.FacialScoreWarning")
NOSE = 1


def distance(points, reference):
    """For each frame, the mean distance in percent of the eye-corner distance."""
    eyes = np.linalg.norm(reference[:, 33, :2] - reference[:, 263, :2], axis=1)
    return 100 * np.linalg.norm(points - reference, axis=2).mean(axis=1) / eyes


@pytest.fixture(scope="module")
def smile(clips):
    return facialscore.track(clips / "smile.mp4")


@pytest.fixture(scope="module")
def pair(clips):
    return np.array(images_of(clips / "two_faces.mp4"))


def test_points_are_those_of_stock_facemesh(smile):
    stock = {  # mediapipe 0.10.21, at frame 40
        1: [292.8, 203.8, -38.9],
        13: [295.8, 227.9, -12.6],
        61: [258.3, 227.4, 10.1],
        105: [241.5, 131.0, -6.8],
        159: [253.1, 155.2, -0.3],
        374: [326.6, 159.8, 0.6],
        468: [254.9, 158.8, 3.1],
        473: [323.4, 154.7, 2.4],
    }
    assert smile.valid.all()
    assert smile.points.shape == (72, 478, 3)
    assert smile.points[40:41][0, list(stock)] == pytest.approx(
        np.array([*stock.values()]), abs=0.3
    )


def test_blinks_shut_the_eyes(clips):
    track = facialscore.track(clips / "speech_blinks.mpg")
    points = track.points[:]
    opening = np.linalg.norm(points[:, 159, :2] - points[:, 145, :2], axis=1)
    for time in (1.7, 2.05):
        assert opening[abs(track.times - time) < 0.1].min() < 0.3 * np.median(opening)


def test_frames_are_invalid_once_the_face_leaves(clips):
    track = facialscore.track(clips / "variable_rate_face_leaves.mov")
    assert track.valid.tolist() == [True] * 72 + [False] * 97
    assert np.isnan(track.points[72:]).all()


def test_a_sideways_copy_gives_the_same_points(clips, smile, tmp_path):
    images = [np.rot90(image) for image in images_of(clips / "smile.mp4")[:20]]
    path = write(tmp_path / "a.mp4", images, prepare=lambda s: s.set_display_rotation(-90))
    assert distance(facialscore.track(path).points[:], smile.points[:20]).mean() < 0.6


def test_a_small_face_in_a_large_picture_is_found(clips, smile, tmp_path):
    scale = 60 / np.ptp(smile.points[:1][0, :, 0])
    images = np.full((5, 1080, 1920, 3), 110, np.uint8)
    for large, image in zip(images, images_of(clips / "smile.mp4"), strict=False):
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        large[700:, 1300:][: small.shape[0], : small.shape[1]] = small
    track = facialscore.track(write(tmp_path / "a.mp4", images))
    assert distance(track.points[:], smile.points[:5] * scale + (1300, 700, 0)).max() < 4


def test_the_largest_face_is_tracked_and_named(pair, tmp_path):
    images = pair[:10].copy()
    for image in images:
        image[:216, 360:630] = cv2.resize(image[:, 360:], (270, 216))
        image[216:, 360:] = image[:, 630:] = 0
    with pytest.warns(FacialScoreWarning, match="shows 2 faces. The largest is tracked: face 0"):
        track = facialscore.track(write(tmp_path / "a.mp4", images))
    assert (track.points[:][:, NOSE, 0] < 360).all()


@pytest.mark.parametrize("hidden", [range(20), range(21, 43), range(50, 75)])
@pytest.mark.parametrize("face", [0, 1])
def test_a_lost_face_is_never_swapped_for_the_other(pair, tmp_path, face, hidden):
    images = pair.copy()
    images[hidden, :, 360 * face : 360 * (face + 1)] = 0
    track = facialscore.track(write(tmp_path / "a.mp4", images), face=face)
    assert np.flatnonzero(~track.valid).tolist() == list(hidden)
    assert (track.points[:][track.valid, NOSE, 0] // 360 == face).all()


@pytest.mark.parametrize("stays", [45, 75])
def test_someone_who_came_later_does_not_take_over(pair, tmp_path, stays):
    images = pair.copy()
    images[:30, :, 360:] = images[stays:, :, :360] = 0
    with pytest.warns(FacialScoreWarning, match="More faces appear later"):
        track = facialscore.track(write(tmp_path / "a.mp4", images))
    assert track.valid.tolist() == [True] * stays + [False] * (75 - stays)


def test_a_lone_face_is_followed_across_a_cut(pair, tmp_path):
    images = pair[:20].copy()
    images[:, :, 360:] = 0
    images[10:] = np.roll(images[10:], 360, axis=2)
    track = facialscore.track(write(tmp_path / "a.mp4", images))
    assert (track.points[:][:, NOSE, 0] // 360).tolist() == [0] * 10 + [1] * 10


def test_another_person_may_walk_into_the_subjects_place():
    people = People(Square(100, 100, 100), (Square(500, 100, 100),))
    for x in range(500, 60, -40):
        subject, people = people.recognise([Square(x, 100, 100)])
        assert subject is None


def test_a_face_that_is_not_there_is_refused(clips):
    with pytest.raises(FacialScoreError, match=r"no face 2: .* at most 2 faces"):
        facialscore.track(clips / "two_faces.mp4", face=2)


def test_cores_do_not_change_the_result_and_stretches_hardly_do(clips, smile, monkeypatch):
    monkeypatch.setattr(tracker, "_MOST_FRAMES", 8)
    results = []
    for cores in (1, 8):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, n=cores: range(n), raising=False)
        results.append(facialscore.track(clips / "smile.mp4").points[:])
    assert (results[0] == results[1]).all()
    assert distance(results[0], smile.points[:]).max() < 0.3


def test_the_command_says_one_line(cli, clips, tmp_path):
    done = cli("track", clips / "smile.mp4", "-o", "smile.track.npz", cwd=tmp_path)
    assert done.stderr == "Wrote smile.track.npz: 72 frames, 72 with the face.\n"


def test_a_video_without_a_face_writes_nothing(cli, weights, tmp_path):
    path = write(tmp_path / "a.mp4", pattern())
    done = cli("track", path, "-o", tmp_path / "a.track.npz")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No face was found" in done.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_weights_come_from_a_named_folder(weights, tmp_path, monkeypatch):
    with pytest.raises(FacialScoreError, match="holds no intact"):
        store.load_weights(tmp_path)
    for name, content in weights.items():
        (tmp_path / name).write_bytes(content)
    assert store.load_weights(tmp_path) == weights
    (tmp_path / store.FAR).write_bytes(weights[store.FAR][:-1])
    monkeypatch.setenv("FACIALSCORE_WEIGHTS", str(tmp_path))
    with pytest.raises(FacialScoreError, match=f"holds no intact {store.FAR}"):
        store.load_weights()


def test_pip_fills_the_cache_once(weights, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_cache", lambda: tmp_path / "cache")
    monkeypatch.delenv("FACIALSCORE_WEIGHTS", raising=False)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(FacialScoreError, match=r"could not be fetched \(pip says.*--set weights="):
        store.load_weights()
    with ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        about = "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        wheel.writestr("mediapipe-0.10.21.dist-info/METADATA", about)
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        for name, content in weights.items():
            wheel.writestr(f"mediapipe/modules/{name}", content)
    assert store.load_weights() == weights
    monkeypatch.delattr(subprocess, "run")
    assert store.load_weights() == weights


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_cache", lambda: tmp_path)
    assert store.derived("a", lambda: b"first") == store.derived("a", lambda: b"second")
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes()[:-1])
    assert store.derived("a", lambda: b"third") == b"third"
