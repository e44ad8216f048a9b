from pathlib import Path

import numpy as np
import pytest

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning, Layout
from facialscore_plugins.trackers.aam import storage
from facialscore_plugins.trackers.aam.alignment import Aligner
from facialscore_plugins.trackers.aam.appearance import Appearance
from facialscore_plugins.trackers.aam.shapes import ShapeModel, as_shape
from facialscore_plugins.trackers.aam.texture import Still, View
from facialscore_plugins.trackers.aam.warp import Warp
from facialscore_plugins.trackers.mesh.square import Square

from ..tracking.videos import write
from .faces import MIDDLE, draw, errors, face

# Format 1.0, trained on drawn faces at one coarse level. It must stay readable as it is.
TINY = Path(__file__).with_name("tiny.aam.npz")
TINY_POINTS = [0, 4, 8, 12, 16, 19, 24, 33, 36, 45, 48, 54]


@pytest.fixture(scope="module")
def model(model_file):
    return storage.read_model(model_file)


def test_pose_is_no_mode_of_shape():
    poses = [(0, 1), (50j, 2j), (-9, 0.5 - 0.2j), (3, 1.1)]
    shapes = np.array([face(smile, at=at, turn=turn) for smile in (0, 1) for at, turn in poses])
    learned = ShapeModel.learn(shapes, [np.arange(68)])
    assert len(learned.modes) == 1
    unseen = face(0.4, at=7, turn=-3j)
    assert learned.nearest(unseen) == pytest.approx(unseen)
    assert abs(learned.nearest(face(left=1)) - face(left=1)).max() > 3


def test_the_warp_is_affine_in_each_triangle(model):
    from matplotlib.tri import LinearTriInterpolator, Triangulation

    warp, mean, shape = Warp(model.shapes, 40), model.shapes.mean, face(1, 1, turn=0.9 + 0.3j)
    mesh = Triangulation(mean.real, mean.imag, warp.triangles)
    literal = LinearTriInterpolator(mesh, shape.real)(warp.grid.real, warp.grid.imag)
    ramp = np.tile(np.arange(256, dtype=np.float32), (256, 1))
    assert literal.count() > 1000
    assert abs(warp.sample(ramp, shape) - literal).max() < 0.05


def test_equation_6_gives_back_each_example():
    rng = np.random.default_rng(0)
    shapes, textures = rng.normal(size=(9, 3)), rng.normal(size=(9, 50)).astype("f")
    shapes -= shapes.mean(0)
    learned = Appearance.learn(shapes, textures)
    grey = (textures - learned.mean) @ learned.modes.T
    parameters = np.hstack([learned.weight * shapes, grey]) @ learned.combined.T  # equation 5
    assert parameters.std(0) == pytest.approx(learned.spread, rel=1e-4)
    made = [learned.generate(each) for each in parameters]
    assert np.array([shape for shape, _ in made]) == pytest.approx(shapes, abs=1e-4)
    assert np.array([texture for _, texture in made]) == pytest.approx(textures, abs=1e-4)


def test_alignment_alone_moves_towards_the_truth(model):
    truth = face(0.5, turn=0.8 + 0.6j)
    view = View(Still(draw(truth)), Square(128, 128, 100))
    start = view.inward(truth + (1 - 0.7j))
    aligned, _ = Aligner(*model.levels[96])(view, start)
    assert abs(view.outward(aligned) - truth).mean() < 0.6


@pytest.mark.parametrize("parameters", [(), [1.5], [-1, 1]])
def test_a_synthesised_face_is_fitted_at_its_points(model, parameters):
    image, points = model.synthesize(parameters)
    shape = as_shape(points)
    start = model.shapes.square_of(shape + 5)
    image[image == 0] = 170
    fitted, sureness = model.fit(Still(np.dstack([image] * 3)), start)
    assert abs(fitted - shape)[17:].mean() < 1.5
    assert sureness > 0.5


def test_a_model_of_format_1_0_still_tracks(tmp_path, no_weights):
    shapes = [face(0.5, at=MIDDLE + 3 * step) for step in range(4)]
    video = write(tmp_path / "a.mp4", [*map(draw, shapes)])
    track = facialscore.track(video, tracker="aam", options={"model": TINY, "detector": False})
    assert errors(track, np.array(shapes)[:, TINY_POINTS]).max() < 1.5
    assert track.layout.parts["mouth"] == [10, 11]


def test_newer_versions(tmp_path, monkeypatch):
    tiny = storage.read_model(TINY)
    for version in [(1, 10), (2, 0)]:
        with monkeypatch.context() as patch:
            patch.setattr(storage, "VERSION", version)
            storage.write_model(tiny, tmp_path / f"{version[0]}.npz")
    with pytest.warns(FacialScoreWarning, match="model format 1.10"):
        storage.read_model(tmp_path / "1.npz")
    with pytest.raises(FacialScoreError, match=r"model format 2\.0.*Upgrade"):
        storage.read_model(tmp_path / "2.npz")


@pytest.mark.parametrize(
    "change",
    [
        {"shape.mean": np.array([print], object)},
        {"shape.mean": np.zeros(12, complex)},
        {"shape.modes": np.zeros((2, 3))},
        {"update_0_0.bias": np.full(24, np.nan, "f")},
        {"update_0_0.entries": np.array([10**9])},
    ],
)
def test_a_model_with_wrong_arrays_is_refused(tmp_path, change):
    np.savez(tmp_path / "a.npz", **dict(np.load(TINY)) | change)
    with pytest.raises(FacialScoreError, match="is damaged"):
        storage.read_model(tmp_path / "a.npz")


def test_other_files_are_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(TINY.read_bytes()[:9000])
    np.savez(tmp_path / "other.npz", a=1)
    for name, message in {"cut": "cut short", "other": "is no model", "none": "Check the"}.items():
        with pytest.raises(FacialScoreError, match=message):
            storage.read_model(tmp_path / f"{name}.npz")


def test_the_58_points_lie_as_in_the_papers_images(data):
    from facialscore_plugins.trackers.aam.annotations import read_points
    from facialscore_plugins.trackers.aam.shapes import aligned

    typical = as_shape(np.array(list(Layout.for_size(58).shape.values())))
    typical -= typical.mean()
    real = np.array([read_points(path, (640, 480)) for path in data.glob("imm/*-1?.asf")])
    assert abs(aligned(real, typical).mean(0) - typical).max() < 0.12
