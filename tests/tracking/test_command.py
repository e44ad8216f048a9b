import re
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest

import facialscore
from facialscore import FacialScoreError, Layout, Tracker
from facialscore.files import sha256
from facialscore.pipeline.videos import run_tracker
from facialscore.plugin import registry
from facialscore.tracking.features import measure_features

from .videos import pattern, write

LAYOUT = Layout("pair", 2, {"mouth": [0, 1]})


def every_other_frame(job, options):
    frames = list(job.video.frames())[::2]
    found = ((f.time, np.full((2, 2), f.time) if 0.1 < f.time < 0.3 else None) for f in frames)
    return job.collect(found, LAYOUT, axes=2)


@pytest.fixture
def video(tmp_path):
    return write(tmp_path / "a.mp4", [np.full((32, 48, 3), 20 * n, np.uint8) for n in range(10)])


@pytest.fixture
def install(monkeypatch):
    def installed(run):
        plugin = Tracker("mine", "A test's own.", run)
        entry = registry.Installed(plugin, "tests", "1")
        monkeypatch.setitem(registry.installed(), ("tracker", "mine"), entry)
        return plugin

    return installed


def test_a_track_knows_its_origin(video, install):
    install(every_other_frame)
    track = facialscore.track(video, tracker="mine")
    assert track.inputs == (video,)
    assert track.provenance == {
        "tracker": {"name": "mine", "package": "tests", "version": "1", "options": {}},
        "video": {"path": str(video), "sha256": sha256(video), "width": 48, "height": 32},
    }


def test_features_see_each_frame_with_its_points(video, install):
    def features(image, points, layout):
        return {"mouth": [image.mean() / 20, points[0, 0] * 25, layout.size]}

    track = run_tracker(video, install(every_other_frame), {}, None)
    found = measure_features(facialscore.Video(video), track, features)
    absent = [np.nan] * 3
    expected = np.array([absent, absent, [4, 4, 2], [6, 6, 2], absent])
    assert found["mouth"][:] == pytest.approx(expected, abs=0.1, nan_ok=True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda track: None, "no Track"),
        (lambda track: 1 / 0, "ZeroDivisionError"),
        (lambda track: attrs.evolve(track, times=track.times[::-1]), "times must rise"),
        (lambda track: attrs.evolve(track, valid=[True]), "a boolean for each frame"),
        (lambda track: attrs.evolve(track, layout=None), "no layout"),
        (lambda track: attrs.evolve(track, points=np.zeros((5, 3, 2))), "points must be"),
    ],
)
def test_a_faulty_tracker_is_named(video, install, spoil, message):
    install(lambda job, options: spoil(every_other_frame(job, options)))
    with pytest.raises(FacialScoreError, match=f"The tracker 'mine' .*{message}"):
        facialscore.track(video, tracker="mine")


def test_a_wrong_request_is_refused_before_any_work(tmp_path):
    video = write(tmp_path / "a.mp4", pattern(2))
    for request, message in [
        ({"output": video}, "would replace an input"),
        ({"output": tmp_path / "a.txt"}, "names no format"),
        ({"tracker": "mush"}, "Did you mean 'mesh'"),
        ({"options": {"weight": "."}}, "Did you mean 'weights'"),
        ({"face": -1}, "numbered 0, 1, 2"),
    ]:
        with pytest.raises(FacialScoreError, match=message):
            facialscore.track(video, **request)


def test_is_video_imports_no_decoder():
    code = (
        "import sys; from facialscore.pipeline.videos import is_video; "
        "print(is_video('a.MOV'), is_video('a.csv'), 'av' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True False False\n"


def test_the_manuals_examples_run(clips, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "tracking.md").read_text()
    monkeypatch.chdir(tmp_path)
    Path("face.mp4").write_bytes((clips / "smile.mp4").read_bytes())
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["first_second"].shape == (30, 478, 3)
    assert names["points"].shape == (72, 478, 3)
    assert names["run"](facialscore.TrackingJob(facialscore.Video("face.mp4")), None).valid.all()
