import re
import shlex
from pathlib import Path

import pytest
from attrs import evolve
from typer.testing import CliRunner

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning
from facialscore.cli import app

STARTS = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".HTML": b"<!doctype"}


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("extension", STARTS)
def test_every_format_is_the_same_on_every_run(face, tmp_path, extension, count):
    paths = [tmp_path / f"{name}{extension}" for name in "ab"]
    for path in paths:
        facialscore.report([face(str(n), lost=2) for n in range(count)], path)
    assert paths[0].read_bytes().startswith(STARTS[extension])
    assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [
        ("a.jpg", {}, "does not say what to draw"),
        ("a.png", {"tiers": "mouht"}, "Did you mean 'mouth'"),
        ("a.png", {"begin": 3, "end": 2}, "must come after"),
        ("a.png", {"begin": 9}, "within 0 to 8 s"),
        ("a.png", {"end": float("nan")}, "number of seconds"),
        ("a.png", {"width": 7}, "millimetres"),
        ("a.png", {"wrap": 0}, "above 0"),
        ("a.png", {"wrap": 0.001}, "the most is 200"),
        ("a.png", {"each": "png"}, "Name a folder"),
        ("a", {"each": "gif"}, "no format 'gif'"),
    ],
)
def test_mistakes_write_nothing(face, tmp_path, name, choices, message):
    with pytest.raises(FacialScoreError, match=message):
        facialscore.report(face(), tmp_path / name, **choices)
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_replaced(cli, tmp_path):
    table = tmp_path / "notes.csv"
    table.write_text(text := "tier,begin,end,label\nhands,0,1,up\n")
    done = cli("report", table, "-o", table)
    assert done.returncode == 1 and "would replace an input" in done.stderr
    assert table.read_text() == text


def test_a_picture_of_each_recording(face, tmp_path):
    scores = [face("day 1/a"), face("day 2/a.b"), face("short", seconds=2)]
    with pytest.warns(FacialScoreWarning, match="1 of the recordings"):
        facialscore.report(scores, tmp_path, each="svg", begin=3)
    written = sorted(each.relative_to(tmp_path).as_posix() for each in tmp_path.rglob("*.svg"))
    assert written == ["day 1/a.svg", "day 2/a.b.svg"]


def test_the_manuals_examples(face, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "reports.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    for name in ("smile", "scores/a", "scores/b"):
        evolve(face(), recording=Path(name).name).save(f"{name}.score.json")
    commands = re.findall(r"^facialscore (report .*)", manual, re.MULTILINE)
    assert commands
    for command in commands:
        arguments = shlex.split(command, comments=True)
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert Path(arguments[arguments.index("-o") + 1]).exists()
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert Path("mouth.pdf").exists()
