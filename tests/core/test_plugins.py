"""Third parties' plugins, installed as packages are, and used through the command line."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import facialscore
from facialscore.plugin.options import configure
from facialscore.plugin.registry import find

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "simulated.csv"
GUIDE = (ROOT / "docs" / "plugins.md").read_text()
HALVES, CHECK = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)


@pytest.fixture
def install(tmp_path):
    def install(name, source):
        (info := tmp_path / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[facialscore]\n{name} = {name}\n")
        (tmp_path / f"{name}.py").write_text(source)
        return os.environ | {"PYTHONPATH": str(tmp_path)}

    return install


def test_the_documented_segmenter_gets_events_beside_a_broken_plugin(cli, install, tmp_path):
    install("broken", "raise ImportError('no such library')")
    output, env = tmp_path / "halves.score.json", install("halves", HALVES)
    lines = re.findall(r"^facialscore (.*)$", GUIDE, re.MULTILINE)
    commands = [[EXAMPLE if ".csv" in word else word for word in shlex.split(x)] for x in lines]
    listed, *others = (cli(*command, env=env, cwd=tmp_path) for command in commands)
    assert [done.returncode for done in others] == [0, 0]
    assert "'broken' of broken is broken" in others[0].stderr
    score = facialscore.load(output)
    assert "smile" in score.events["label"]
    stamp = {"name": "halves", "package": "halves", "version": "1.0", "options": {"level": 0.1}}
    assert score.provenance["segmenter"] == stamp
    assert "Where the two modes meet." in listed.stdout
    subprocess.run([sys.executable, "-c", CHECK], env=env, check=True)


def test_the_reference_is_current():
    made = runpy.run_path(str(ROOT / "docs" / "plugin_reference.py"))
    assert made["PAGE"].read_text("utf-8") == made["page"](), "run python docs/plugin_reference.py"


def test_a_segmenter_that_cuts_nothing_finds_no_movement(cli, install, tmp_path):
    output, env = tmp_path / "out.score.json", install("halves", HALVES)
    cli("score", EXAMPLE, "-o", output, "--segmenter", "halves", "--set", "level=1e9", env=env)
    assert "onset" not in facialscore.load(output).intervals["phase"]


def test_a_malformed_result_names_its_plugin(cli, install, tmp_path):
    env = install("halves", HALVES.replace("away.astype(int)", "away + 0.5"))
    done = cli("score", EXAMPLE, "-o", tmp_path / "o.score.json", "--segmenter", "halves", env=env)
    assert done.returncode == 1
    assert "'halves' gave a wrong result for mouth" in done.stderr


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"segmenter": "lsd"}, "Did you mean 'lds'"),
        ({"options": {"mode": 3}}, "Did you mean 'modes'"),
        ({"options": {"modes": "many"}}, "takes a whole number"),
        ({"options": {"modes": 0}}, "lies from 1 to"),
        ({"options": {"fit": "best"}}, "monotonic or gershgorin"),
        ({"parts": "left_corn"}, "Did you mean 'left_corner'"),
        ({"neutral": "2-1"}, "ends after it begins"),
        ({"neutral": "90-91"}, "is not seen from 90 to 91"),
    ],
)
def test_a_wrong_choice_is_refused_with_its_cure(how, message):
    with pytest.raises(facialscore.FacialScoreError, match=message):
        facialscore.score(EXAMPLE, **how)


def test_a_path_option_may_begin_at_home():
    options = configure(find(facialscore.Tracker, "aam"), {"model": "~/face.aam.npz"})
    assert options.model == Path.home() / "face.aam.npz"
