"""examples/facialscore-pelt, installed beside facialscore in a fresh environment."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions

import polars as pl
import pytest

import facialscore
from facialscore.testing import simulated_study

from .conftest import EXAMPLE, ROOT

PACKAGE = ROOT / "examples" / "facialscore-pelt"


def test_it_installs_and_runs_from_the_command_line(tmp_path):
    if not (uv := shutil.which("uv")):
        pytest.skip("uv, which makes the environment, is not installed")
    unset = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    env["VIRTUAL_ENV"] = str(tmp_path / "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(*command, check=True):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    run(uv, "venv", "--python", sys.executable, "env")
    if (tried := run(uv, "pip", "install", "ruptures", "--no-deps", check=False)).returncode:
        pytest.skip(f"no package can be installed here: {tried.stderr}")
    # The versions of this environment are in uv's cache.
    pins = (f"{each.name}=={each.version}" for each in distributions())
    (tmp_path / "pins.txt").write_text("\n".join(pins))
    run(uv, "pip", "install", "--constraint", "pins.txt", ROOT, PACKAGE)

    command = programs / "facialscore"
    run(
        command, "score", EXAMPLE, "-o", "a.score.json", "--segmenter", "pelt", "--set", "penalty=2"
    )
    score = facialscore.load(tmp_path / "a.score.json")
    assert score.provenance["segmenter"]["package"] == "facialscore-pelt"
    assert score.events.filter(tier="mouth")["label"].to_list() == ["open", "smile"]

    for each in (study := simulated_study()):
        each.save(tmp_path / "scores" / f"{each.recording}.score.json")
    labels = pl.DataFrame([{"recording": each.recording} | each.metadata for each in study])
    labels.write_csv(tmp_path / "labels.csv")
    how = "--labels", "labels.csv", "--classifier", "forest", "--format", "json"
    assert json.loads(run(command, "evaluate", "scores", *how).stdout)["accuracy"] == 1

    checks = "t.test_the_segmenter_conforms(); t.test_the_classifier_conforms()"
    shutil.copy(PACKAGE / "test_conformance.py", tmp_path)
    run(programs / "python", "-c", f"import test_conformance as t; {checks}")
