import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from benchmarks.grade import grade, read

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "simulated.csv"


@pytest.mark.parametrize("command", ["--help", "plugins"])
def test_help_and_the_plugin_list_import_nothing_heavy(command):
    run = [sys.executable, "-X", "importtime", "-m", "facialscore", command]
    imports = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not re.search(r"\| +(numpy|polars|av|cv2)\n", imports)


def test_scoring_one_table_imports_only_what_it_needs(tmp_path):
    command = ["facialscore", "score", EXAMPLE, "-o", tmp_path / "a.score.json"]
    run = [sys.executable, "-X", "importtime", "-m", *command]
    imports = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    assert "polars" in imports
    assert not re.search(r"\| +(av|cv2|matplotlib|rich|scipy|facialscore.batch.workers)\n", imports)


def test_the_readme_commands_give_the_answer_shown(cli, tmp_path):
    readme = (ROOT / "README.md").read_text()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    lines = re.findall(r"^uv run facialscore (.*(?:simulated|example).*)$", readme, re.MULTILINE)
    results = [cli(*shlex.split(line), cwd=tmp_path) for line in lines]
    assert [done.returncode for done in results] == [0, 0]
    assert (tmp_path / "example.png").read_bytes().startswith(b"\x89PNG")
    *words, begin, lag = results[1].stdout.split()
    shown = re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1].split()
    assert words == shown[:-2]
    assert [float(begin), float(lag)] == pytest.approx(list(map(float, shown[-2:])), abs=0.002)


def test_the_score_page_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "score-format.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "estimated" in capsys.readouterr().out


def test_exported_intervals_match_the_examples_truth(cli, tmp_path):
    cli("score", EXAMPLE, "-o", tmp_path / "a.score.json")
    cli("export", tmp_path / "a.score.json", "-o", tmp_path / "a.csv")
    truth = read(EXAMPLE.with_suffix(".truth.csv"))
    assert grade(truth, read(tmp_path / "a.csv"))["movement_f1"] > 0.9
    assert set(pl.read_csv(tmp_path / "a.csv")["recording"]) == {"simulated"}


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("absent.mp4", "out.score.json", "does not exist"),
        ("empty.mp4", "out.score.json", "is empty"),
        ("words.mp4", "out.score.json", "words.mp4"),
        ("face.csv", "face.csv", "would replace an input"),
        ("face.csv", "empty.mp4/out.score.json", "cannot be written"),
        ("face.csv", "out.csv", "A score is no .csv file"),
        pytest.param("long" * 99, "out.score.json", "too long", id="a long name"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(cli, tmp_path, source, output, message):
    files = {"empty.mp4": b"", "words.mp4": b"not a video", "face.csv": EXAMPLE.read_bytes()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = cli("score", source, "-o", output, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == files
