"""Tables through to scores, and the examples of docs/landmarks.md."""

import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import facialscore

PAGE = (Path(__file__).parents[2] / "docs" / "landmarks.md").read_text()


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_python_example_finds_its_blink():
    exec(example("python"), names := {})
    ((tier, label, peak),) = names["score"].events.select("tier", "label", "peak").rows()
    assert (tier, label, peak) == ("ear", "fall", pytest.approx(5, abs=0.05))


def test_the_commands(cli, saved, tmp_path, openface, wide, face):
    frames = np.arange(30)
    saved(openface(face), "openface.csv")
    saved(wide(face, frame=frames, FaceRectX=1, FaceRectWidth=1, AU12=frames / 30), "pyfeat.csv")
    saved(pl.DataFrame({"ear": frames / 30}), "eyes.csv")
    parts = {"nose": 30, "left_ear": 16, "right_ear": 0, "upper_lip": 51, "lower_lip": 57}
    rows = [["bodyparts", *np.repeat(list(parts), 2)], ["coords", *"xy" * 5]]
    rows += [[n, *face[n, list(parts.values())].ravel()] for n in frames]
    saved("".join(",".join(map(str, row)) + "\n" for row in rows), "mouse.csv")
    saved(example("toml"), "mouse.toml")
    for line, tier in zip(
        example("sh").splitlines(), ["head", "AU12", "ear", "mouth"], strict=True
    ):
        _, *arguments = shlex.split(line)
        done = cli(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert tier in facialscore.load(tmp_path / arguments[-1]).tiers


@pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
@pytest.mark.parametrize(
    ("name", "job", "events"),
    [
        ("openface_only_3d", {}, [("mouth", "smile")]),
        ("openface_only_aus", {}, [("AU12_r", "rise")]),
        ("openface_image_sequence", {"fps": 30}, [("mouth", "smile")]),
        ("openface_two_faces", {"face": 0}, [("mouth", "smile")]),
        ("openface_two_faces", {"face": 1}, []),
        ("mediapipe_wide_ms", {}, [("mouth", "smile")]),
    ],
)
def test_real_smiles(name, job, events, data):
    found = facialscore.score(data / "formats" / f"{name}.csv", **job).events
    assert found.filter(pl.col("tier").is_in(["mouth", "AU12_r"]))["tier", "label"].rows() == events


@pytest.mark.parametrize("name", ["openface_failed_rows", "openface_missing_rows"])
def test_real_gaps_are_unknown_on_every_tier(name, data):
    score = facialscore.score(data / "formats" / f"{name}.csv")
    unknown = score.intervals.filter(phase="unknown")["begin", "end"].to_numpy()
    assert len(unknown) == len(score.tiers)
    assert np.allclose(unknown, [24 / 30, 32 / 30], atol=0.002)


def test_a_real_spreadsheet_gives_the_original_score(data):
    original = facialscore.score(data / "buhmap/clips/p1_7_1.csv")
    again = facialscore.score(data / "formats/openface_from_spreadsheet.csv")
    assert again.intervals.equals(original.intervals)
