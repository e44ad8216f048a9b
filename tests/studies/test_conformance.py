"""The built-in plugins pass `facialscore.testing`, and faulty ones do not."""

import numpy as np
import polars as pl
import pytest

import facialscore
from facialscore import testing
from facialscore.learning import Method
from facialscore.mining import Findings
from facialscore.plugin import registry

from .conftest import EXAMPLE


def built_in(kind):
    return [
        p["name"] for p in facialscore.plugins(kind) if p["package"].split()[0] == "facialscore"
    ]


@pytest.mark.parametrize(
    ("kind", "name"),
    [(k, name) for k in ("segmenter", "miner", "classifier", "writer") for name in built_in(k)],
)
def test_a_built_in_plugin_conforms(kind, name):
    getattr(testing, f"check_{kind}")(name)


@pytest.mark.parametrize("name", built_in("tracker"))
def test_a_built_in_tracker_conforms(name, video):
    testing.check_tracker(name, video, {"examples": 5} if name == "aam" else None)  # the quickest


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder, track = tmp_path_factory.mktemp("samples"), testing.simulated_track(2)
    points = {
        f"{axis}_{n}": track.points[:, n, a] for a, axis in enumerate("xy") for n in range(68)
    }
    frames = pl.DataFrame({"frame": range(60)} | points)
    frames.write_csv(folder / "landmarks.csv")
    frames.with_columns(FaceRectX=1, FaceRectWidth=300).write_csv(folder / "pyfeat.csv")
    pl.DataFrame({"time": track.times, "jawOpen": track.times}).write_csv(folder / "signals.csv")
    np.save(folder / "numpy.npy", track.points)
    score = testing.simulated_study().scores[0]
    for name in ("elan.eaf", "textgrid.TextGrid", "intervals.csv"):
        facialscore.export(score, folder / name)
    texts = {
        "openface.csv": "".join(EXAMPLE.read_text().splitlines(True)[:60]),
        "boris.csv": "Behavior,Start (s),Stop (s)\nsmile,1.0,2.0\nnod,3.0,4.5\n",
        "elan-text.txt": "mouth\t\t1.000\t2.000\t1.000\tsmile\nhead\t\t3.000\t4.500\t1.500\tnod\n",
        "deeplabcut.csv": "\n".join(
            [
                "scorer" + ",net" * 136,
                "bodyparts," + ",".join(f"p{name[2:]}" for name in points),
                "coords," + ",".join(name[0] for name in points),
                frames.write_csv(include_header=False),
            ]
        ),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("name", sorted(set(built_in("reader")) - {"pts"}))  # that only refuses
def test_a_built_in_reader_conforms(name, samples):
    testing.check_reader(name, next(samples.glob(f"{name}.*")), fps=30)


def by_level(part, options):
    return facialscore.Segmentation.from_frames((abs(part.signal).max(1) > 0.1).astype(int))


def at_random(part, options):
    cut = by_level(part, options)
    return facialscore.Segmentation(cut.starts, cut.modes, {"x": np.random.default_rng().random(1)})


def meddling(part, options):
    part.signal[:] += 1
    return by_level(part, options)


def too_late(study, options):
    rows = {"recording": study.recordings[0], "begin": 0, "end": 9000, "label": "a"}
    return Findings(pl.DataFrame({"label": ["a"]}), pl.DataFrame([rows]))


def careless(job, options):
    job.path.write_text(job.study.intervals.write_csv())


def two_rows(job, options):
    return testing.simulated_track(2 / 30)


def faulty(kind, run, **more):
    return kind("faulty", "A fault.", run, **more)


@pytest.mark.parametrize(
    ("plugin", "rule"),
    [
        (faulty(facialscore.Segmenter, at_random), "the same cut twice"),
        (faulty(facialscore.Segmenter, meddling), "leave the part's arrays"),
        (
            faulty(facialscore.Segmenter, lambda *_: facialscore.Segmentation([0], [0])),
            "each plain",
        ),
        (faulty(facialscore.Segmenter, lambda p, o: [p.times[9], by_level(p, o)][1]), "two frames"),
        (faulty(facialscore.Segmenter, "nowhere:segment"), "must load"),
        (faulty(facialscore.Miner, too_late), "within their recordings"),
        (faulty(facialscore.Classifier, lambda _: Method(lambda _: {"a": "1"})), "finite numbers"),
        (faulty(facialscore.Writer, careless, extensions=(".x",)), "never replace an input"),
        (faulty(facialscore.Reader, two_rows, recognises=lambda job: True), "not claim noise"),
        (faulty(facialscore.Tracker, two_rows), "a row for each frame"),
    ],
)
def test_a_faulty_plugin_is_named_with_its_rule(plugin, rule, monkeypatch, request):
    entry = registry.Installed(plugin, "tests", "1")
    monkeypatch.setitem(registry.installed(), (plugin.kind, plugin.name), entry)
    sample = {"reader": lambda: EXAMPLE, "tracker": lambda: request.getfixturevalue("blank_video")}
    given = [sample[plugin.kind]()] if plugin.kind in sample else []
    with pytest.raises(AssertionError, match=f"'faulty'.*{rule}"):
        getattr(testing, f"check_{plugin.kind}")("faulty", *given)
