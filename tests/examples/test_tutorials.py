"""Each tutorial's commands, as its README has them."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import polars as pl
import pytest

import facialscore
from tests.reviewing.conftest import browser, launch, visit  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Runs a tutorial, and returns the rows that each command printed."""

    def run(name, review=None):
        page = (EXAMPLES / name / "README.md").read_text()
        script = "".join(re.findall("```sh\n(.*?)```", page, re.DOTALL))
        monkeypatch.chdir(tmp_path)
        printed = []
        for program, *words in map(shlex.split, re.split(r"\n(?=\S)", script)):
            if program == "python":
                monkeypatch.setattr(sys, "argv", words[1:])
                runpy.run_module(words[1], run_name="__main__")
            elif program == "cd":
                monkeypatch.chdir(*words)
            elif words[0] == "review":
                review(*words[1:])
            else:
                done = cli(*words)
                assert not done.returncode and "Warning" not in done.stderr, done.stderr
                printed.append([re.split(r"\s\s+", line) for line in done.stdout.splitlines()])
        return printed

    return run


def test_smile_lags(follow):
    *_, means, findings = follow("smile_lags")
    truth = pytest.approx({"posed": 0.03, "spontaneous": 0.14}, abs=0.025)
    assert {row[0]: float(row[-1]) for row in means[1:]} == truth
    assert (
        dict(pl.read_csv("lags.csv").group_by("recording.label").agg(pl.mean("lag")).rows())
        == truth
    )
    assert any(re.match(r"1\. mouth to \w+ eye", line[0]) for line in findings)
    assert Path("lags.png").read_bytes().startswith(b"\x89PNG")


def test_sign_grammar(follow):
    *_, counts, lags, _, exported = follow("sign_grammar")
    assert counts[1:] == [["negation", "12", "0", "12"], ["question", "15", "15", "0"]]
    # The rise starts 0.2 s early, and takes 47 ms to cover 5% of its way.
    assert [float(row[-1]) for row in lags[1:]] == pytest.approx([-0.153] * 3, abs=0.05)
    assert exported[1:] == [row[:2] for row in counts[1:]]


def test_coding(follow, launch, visit):  # noqa: F811
    from playwright.sync_api import expect

    from tests.reviewing.test_page import press, write

    def review(*arguments):
        page = visit((server := launch(*arguments)).url)
        page.get_by_text("gesture_1").first.click()
        expect(page.locator("#title")).to_contain_text("gesture_1")
        press(page, "2")
        write(page, "a", "6+12")
        press(page, "Shift+Enter")
        server.process.terminate()
        server.process.wait()

    *_, agreement = follow("coding", review)
    smiles = len(pl.read_csv("reference.csv")) // 2
    assert agreement[1][1:4] == ["AU12", str(smiles - 1), str(smiles)]
    assert float(agreement[1][5]) > 0.85
    disputes = facialscore.load("disputed.score.json").intervals.filter(tier="disagreements")
    assert disputes["label"].to_list().count("only_b") == 2
