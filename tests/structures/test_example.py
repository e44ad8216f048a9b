import re
import shlex
from pathlib import Path

import polars as pl
import pytest

import facialscore
from examples.smile_timing.run import main

PAGE = (Path(__file__).parents[2] / "docs" / "timing.md").read_text()


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    main(folder := tmp_path_factory.mktemp("smiles"), seconds=45)
    return folder


def test_the_papers_experiment(folder):
    assert (folder / "figure8.png").read_bytes().startswith(b"\x89PNG")
    lags = pl.read_csv(folder / "lags.csv").filter(difference="left_eye.begin - mouth.begin")
    means = dict(lags.group_by("label").agg(pl.mean("lag")).rows())
    assert means == pytest.approx({"posed": 0.03, "spontaneous": 0.14}, abs=0.02)


def test_the_manuals_examples(folder, cli, monkeypatch):
    monkeypatch.chdir(folder)
    runs = [cli(*shlex.split(line)[1:]) for line in example("sh").splitlines()]
    assert [each.returncode for each in runs] == [0, 0, 0]
    assert re.search(r"1\. mouth to \w+ eye", runs[0].stdout) and "mouth.smile" in runs[2].stdout
    exec(example("python"), names := {})
    assert (
        len(names["found"].figure().axes) == 4 and "Simulated A" in Path("smiles.svg").read_text()
    )
    assert len(facialscore.load("scores").query(example("query"))) > 20
    with pytest.raises(facialscore.FacialScoreError, match="would replace an input"):
        names["found"].save("labels.csv")
