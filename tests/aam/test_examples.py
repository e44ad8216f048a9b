import shutil

import cv2
import numpy as np
import pytest

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning
from facialscore_plugins.trackers.aam.annotations import read_points
from facialscore_plugins.trackers.aam.labelling import pick_varied

from .faces import LAYOUT, draw, face, write_examples

PTS = "version: 1\nn_points: 3\n{\n11 21\n61 21\n36 71.5\n}\n"
ASF = (
    "# AAM Shape File\n\n3\n# points\n"
    "0 \t4 \t0.1 \t0.1 \t0 \t0 \t1\n0 4 0.6 0.1 1 0 2\n0 4 0.35 0.3525 2 1 2\n"
    "# host image\nmy face number 1.jpg\n"
)


@pytest.mark.parametrize(("name", "text"), [("a.pts", PTS), ("a.ASF", ASF)])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n\n"])
def test_points_are_read_as_pixels_from_0(tmp_path, name, text, ending):
    (tmp_path / name).write_bytes(text.replace("\n", ending).encode("utf-8-sig"))
    assert read_points(tmp_path / name, (100, 200)) == pytest.approx(
        [10 + 20j, 60 + 20j, 35 + 70.5j]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PTS[:-5], "cut short"),
        (PTS.replace(": 3", ": 4"), "states 4 points but holds 3"),
        (PTS.replace("71.5", "71,5"), "Point 2 .* is '36 71,5'"),
        (PTS.replace("61 21", "-1 -1"), "Point 1 .* hidden"),
        (PTS.replace("61 21", "nan nan"), "Point 1"),
        (PTS.replace("1 21", "100 2100"), "mark no face"),
        ("n_points: 3\n{\n0.1 0.1\n0.6 0.1\n0.3 0.4\n}", "are in its pixels"),
    ],
)
def test_wrong_points_are_named(tmp_path, text, message):
    (tmp_path / "a.pts").write_text(text)
    with pytest.raises(FacialScoreError, match=message):
        read_points(tmp_path / "a.pts", (100, 200))


def reorder(path):
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines[:3], *np.roll(lines[3:-1], 20), "}"]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda at: (at / "03.png").unlink(), r"03\.pts has no image"),
        (lambda at: (at / "03.png").write_text("?"), r"03\.png is no image"),
        (lambda at: (at / "03.pts").write_text(PTS), r"03\.pts has 3 points, but 11 .* have 68"),
        (lambda at: (at / "03.asf").write_text(ASF), "mark one image"),
        (lambda at: reorder(at / "03.pts"), r"03\.pts form another shape"),
        (lambda at: [f.unlink() for f in at.glob("0*")], "at least 5 examples, not 2"),
        (lambda at: [f.unlink() for f in at.glob("*.pts")], "nothing to learn from"),
    ],
)
def test_wrong_examples_are_named(examples, tmp_path, spoil, message):
    spoil(shutil.copytree(examples, tmp_path / "in"))
    with pytest.raises(FacialScoreError, match=message):
        facialscore.train_aam(tmp_path / "in", tmp_path / "a.aam.npz")
    assert not (tmp_path / "a.aam.npz").exists()


def test_points_in_a_line_are_refused(tmp_path):
    (tmp_path / "line.toml").write_text("[parts]\nnose = [0, 1, 2]")
    write_examples(tmp_path, 5, [27, 30, 8])
    with pytest.raises(FacialScoreError, match="enclose no area"):
        facialscore.train_aam(tmp_path, layout=tmp_path / "line.toml")


def test_any_layout_trains_without_the_meshs_weights(tmp_path, hasty, no_weights):
    write_examples(tmp_path, 6, slice(17, 60))
    cv2.imwrite(str(tmp_path / "bare.jpg"), draw(face()))
    with pytest.warns(FacialScoreWarning) as said:
        model = facialscore.train_aam(sorted(tmp_path.iterdir()))
    assert ["bare.jpg" in str(said[0].message), "--layout" in str(said[1].message)] == [True, True]
    assert (model.examples, model.layout.parts) == (6, {"face": list(range(43))})


def test_one_small_blink_is_picked_among_large_movements():
    smiles = np.random.default_rng(0).uniform(size=500)
    shapes = [face(s, left=n == 77, right=0.4 * (n == 300)) for n, s in enumerate(smiles)]
    picked = pick_varied(np.array(shapes), LAYOUT, 6)
    assert {0, 77, 300} < set(picked)
    assert np.ptp(smiles[picked]) > 0.9
    assert sorted(pick_varied(np.array([face()] * 4), LAYOUT, 6)) == [0, 1, 2, 3]
