import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import facialscore
from benchmarks import aam as benchmark
from facialscore import FacialScoreError, FacialScoreWarning, Video
from facialscore.files import sha256
from facialscore.tracking.storage import read_track
from facialscore_plugins.trackers.aam.annotations import read_points
from facialscore_plugins.trackers.aam.labelling import MESH_POINTS
from facialscore_plugins.trackers.aam.shapes import as_shape

from ..tracking.videos import images_of, write
from .faces import MIDDLE, SIDE, clutter, draw, errors, face

BOX = "70,80,115,105"


@pytest.fixture
def track(model_file, tmp_path, no_weights):
    def run(images, face=None, **options):
        video = write(tmp_path / "a.mp4", images)
        options = {"model": model_file} | (options or {"box": BOX})
        return facialscore.track(video, tracker="aam", face=face, options=options)

    return run


def test_it_follows_a_moving_face_through_changing_light(track):
    steps = np.linspace(0, 1, 20)
    shapes = [face(s, at=MIDDLE + 40 * s, turn=np.exp((0.7j - 0.2) * s)) for s in steps]
    lights = [1 - s * np.linspace(0.2, 0.8, SIDE)[:, None] for s in steps]
    images = [
        (draw(each) * light).astype(np.uint8) for each, light in zip(shapes, lights, strict=True)
    ]
    assert errors(track(images), shapes).max() < 0.7


def test_one_eye_closes_alone_though_no_example_shows_it(track):
    found = as_shape(track([draw(face()), draw(face(left=1))]).points[:]).imag
    left, right = found[:, 47] - found[:, 43], found[:, 41] - found[:, 37]
    assert left[1] < 0.4 * left[0]
    assert right[1] > 0.8 * right[0]


def test_a_lost_face_is_unknown_and_is_found_elsewhere_without_a_detector(track):
    back = face(at=170 + 90j, turn=0.7 * np.exp(0.4j))
    found = track([draw(face())] * 5 + [*map(clutter, range(13))] + [draw(back)] * 9)
    assert found.valid.tolist() == [True] * 5 + [False] * 13 + [True] * 9
    assert errors(found, back)[18:].max() < 0.7


def test_a_neighbour_does_not_stand_in(track):
    one, other = face(at=62 + 128j, turn=0.8), face(at=190 + 128j)
    images = [draw(one, other)] * 3 + [draw(other)] * 9 + [draw(one, other)] * 3
    for found in (track(images, box="20,90,85,80"), track(images, face=0, detector=False)):
        assert found.valid.tolist() == [True] * 3 + [False] * 9 + [True] * 3
        assert np.nanmax(errors(found, one)) < 0.7
    with pytest.warns(FacialScoreWarning, match="shows 2 faces"):
        assert errors(track(images, detector=False), other).max() < 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"box": BOX}, "fits the model"),
        ({"detector": False}, "fits the model"),
        ({"detector": True}, "detector=false"),
        ({"box": "1,2,3"}, "LEFT,TOP,WIDTH,HEIGHT"),
        ({"box": "300,0,50,50"}, "256 x 256"),
        ({"box": "0.2,0.2,0.5,0.5"}, "16 pixels"),
        ({"box": BOX, "model": None}, "--set model=FILE"),
    ],
)
def test_what_cannot_be_tracked_is_explained(track, options, message):
    with pytest.raises(FacialScoreError, match=message):
        track([clutter(), clutter(1)], **options)


def test_no_output_replaces_the_model_or_the_video(model_file, tmp_path):
    video, how = write(tmp_path / "a.mp4", [clutter()] * 2), {"model": model_file}
    for request in ({"output": model_file}, {"overlay": video}):
        with pytest.raises(FacialScoreError, match="would replace an input"):
            facialscore.track(video, tracker="aam", options=how, **request)


def test_the_overlay_shows_the_points_at_the_videos_own_times(cli, model_file, tmp_path):
    images = [draw(face()), draw(face(1)), np.zeros((SIDE, SIDE, 3), np.uint8)]
    write(tmp_path / "a.mp4", images, times=[0, 40, 200])
    how = ["--tracker", "aam", "--set", f"model={model_file}", "--set", f"box={BOX}"]
    done = cli("track", "a.mp4", *how, "--overlay", "b.mp4", "-o", "a.track.npz", cwd=tmp_path)
    assert "3 frames, 2 with the face" in done.stderr
    assert [frame.time for frame in Video(tmp_path / "b.mp4").frames()] == [0, 0.04, 0.2]
    _, smile, blank = (image.astype(int) for image in images_of(tmp_path / "b.mp4"))
    corner = face(1)[54]
    assert np.diff(smile[round(corner.imag), round(corner.real), :2]) > 50  # green
    assert blank[..., 0].max() > 100  # the words
    origin = read_track(tmp_path / "a.track.npz").provenance
    assert origin["video"]["path"] == str(tmp_path.resolve() / "a.mp4")
    assert origin["tracker"]["files"] == {"model": sha256(model_file)}


@pytest.mark.parametrize(("clip", "label"), benchmark.EVENTS.items())
def test_self_training_keeps_the_meshs_timing(clips, hasty, clip, label):
    mesh = facialscore.track(clips / clip)
    own = facialscore.track(clips / clip, tracker="aam", options={"examples": 12})
    (tiers, ends), (own_tiers, own_ends) = (benchmark.event_frames(t, label) for t in (mesh, own))
    assert own_tiers == tiers != []
    assert abs(own_ends - ends).max() < 2


def test_new_people_are_fitted_from_the_detector(data, weights):
    found = benchmark.errors({"02", "06", "10", "14", "18"})
    assert np.mean([error for kind, error in found if kind in "12"]) < 4.5


def test_the_manuals_example_and_the_frames_that_it_writes(clips, hasty, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "aam.md").read_text()
    monkeypatch.chdir(tmp_path)
    shutil.copy(clips / "smile.mp4", "face.mp4")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert "smile" in names["score"].events["label"]
    assert names["image"].shape == (256, 256)
    first = as_shape(facialscore.track("face.mp4").points[:1][0, MESH_POINTS])
    assert read_points(Path("frames/face-000000.pts"), (640, 360)) == pytest.approx(first, abs=0.01)
    with pytest.raises(FacialScoreError, match="may hold corrected points"):
        facialscore.train_aam("face.mp4", frames="frames")


@pytest.mark.parametrize(
    ("codec", "pixels"),
    [("libx264", "yuv420p"), ("mjpeg", "yuvj420p"), ("ffv1", "yuv420p10le"), ("ffv1", "bgr0")],
)
def test_a_frames_grey_is_the_brightness_of_its_colours(tmp_path, codec, pixels):
    video = Video(write(tmp_path / "a.mkv", [clutter()] * 2, codec=codec, pixels=pixels))
    frame, _ = video.frames()
    place = np.array([[1, 0.5, 9], [-0.5, 1, 70]]), (90, 60)
    assert abs(frame.grey(*place) - frame.crop(*place) @ (0.299, 0.587, 0.114)).mean() < 1
