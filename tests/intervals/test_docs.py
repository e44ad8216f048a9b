import re
import shlex
from pathlib import Path

import facialscore

PAGE = (Path(__file__).parents[2] / "docs" / "intervals.md").read_text()


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_examples_run(smile, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    smile.save("talk.score.json")
    Path("words.csv").write_text(example("csv"))
    for line in example("sh").splitlines():
        done = cli(*shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
    assert "hello" in done.stdout
    exec(example("python"), names := {})
    assert names["answered"].select("a.begin", "b.begin").rows() == [(1, 1.5)]


def test_the_question_about_brows(data):
    corpus = facialscore.load(data / "formats" / "asl_ncslgr_nonmanuals.eaf")
    found = corpus.query(example("text"))
    questions, brows = (
        corpus.intervals.filter(tier=tier).select("begin", "end", "label").rows()
        for tier in ("yes-no question", "eye brows")
    )
    expected = [
        (label, round(begin - first, 3))
        for first, last, _ in questions
        for begin, end, label in brows
        if begin < last and first < end and label not in ("ONSET", "OFFSET")
    ]
    assert expected and sorted(found.select("b.label", "begin_lag").rows()) == sorted(expected)
