import json
import sys
from subprocess import PIPE, Popen

import pytest

import facialscore

from .building import face, rows

LAG = "find a = x, b = y where b.begin - a.begin between 0s and 1s select b.begin - a.begin as lag"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "study.csv"
    path.write_text(
        "recording,tier,begin,end,label\n"
        "q,x,0,1,=1+1\nq,y,0.25,2,b\np,y,5.5,6,b\np,x,5,6,\x1b[2J\nq,y,7,8,b\n"
    )
    return path


def test_formats(cli, table):
    done = cli("query", LAG, table)
    assert done.stdout.splitlines() == ["recording    lag", "p          0.500", "q          0.250"]
    assert done.stderr == "2 rows; tolerance 0ms.\n"
    found = json.loads(cli("query", LAG, table, "--format", "json").stdout)
    assert found == [{"recording": "p", "lag": 0.5}, {"recording": "q", "lag": 0.25}]


def test_text_stays_text(cli, table):
    query = "find a = x select a.label"
    assert "q,'=1+1\n" in cli("query", query, table, "--format", "csv").stdout
    assert "\x1b" not in cli("query", query, table).stdout


def test_a_query_file_an_output_and_a_plot(cli, table, tmp_path):
    (tmp_path / "lag.txt").write_text(f"# lags\r\n{LAG}, b.duration as '$x$'\r\n", "utf-8-sig")
    cli("query", "lag.txt", table, "-o", "out.csv", "--plot", "out.svg", cwd=tmp_path)
    assert (tmp_path / "out.csv").read_text() == "recording,lag,$x$\np,0.5,0.5\nq,0.25,1.75\n"
    assert ">$x$ (s)<" in (tmp_path / "out.svg").read_text()


def test_a_closed_pipe_is_no_error(table):
    command = [sys.executable, "-m", "facialscore", "query", LAG, table, "--format=csv"]
    with Popen(command, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert not process.stderr.read()


def test_explain(cli, table):
    assert "window b.begin <= a.begin + 1s" in cli("query", LAG, table, "--explain").stdout


def test_matches_are_saved_as_a_tier(cli, table, tmp_path):
    cli("query", LAG, table, "--save-tier", "pair", "-o", tmp_path / "marked")
    marked = facialscore.load(tmp_path / "marked")
    assert rows(marked, "find p = pair") == [(5, 6, "pair"), (0, 2, "pair")]
    assert len(marked.intervals) == 7


def test_a_mistake_is_one_message(cli, table):
    done = cli("query", "find a = x where a.duration > 1", table)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: Line 1, column 31: A time needs a unit.")


def test_the_query_comes_first(cli, table):
    assert "query first and in quotes" in cli("query", table, LAG).stderr


def test_no_output_replaces_an_input(tmp_path):
    path, question = tmp_path / "r.score.json", tmp_path / "question.txt"
    face(mouth=[("smile", 0, 1, 2, 3)]).save(path)
    question.write_text("find m = mouth.smile")
    result, before = facialscore.load(path).ask(question), path.read_bytes()
    for write in (
        lambda: result.save(path),
        lambda: result.save(question),
        lambda: result.save_tier("new", path),
        lambda: result.save_tier("new", tmp_path),
    ):
        with pytest.raises(facialscore.FacialScoreError, match="would replace an input"):
            write()
    assert path.read_bytes() == before
    assert rows(result.with_tier("new"), "find n = new select n.begin_status") == [("cut",)]
