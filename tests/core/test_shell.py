import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest


def test_version(cli):
    assert cli("--version").stdout == f"facialscore {version('facialscore')}\n"


@pytest.mark.parametrize("arguments", [["--version"], ["query", "find w = words", "words.csv"]])
def test_a_closed_pipe_ends_quietly(arguments, tmp_path):
    (tmp_path / "words.csv").write_text("tier,begin,end,label\n" + "words,0,1,well\n" * 5000)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "facialscore", *arguments]
    how = {"cwd": tmp_path, "env": os.environ | {"PYTHONUNBUFFERED": ""}, "check": False}
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, **how)
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.skipif(os.name != "posix", reason="it needs /dev/stdout")
def test_a_score_can_be_piped(cli):
    example = Path(__file__).parents[2] / "examples" / "simulated.csv"
    assert json.loads(cli("score", example, "-o", "/dev/stdout").stdout)["recording"] == "simulated"
