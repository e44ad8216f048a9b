import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import av
import polars as pl
import pytest

import facialscore
from facialscore import FacialScoreError, Miner, Study
from facialscore.commands import mining
from facialscore.mining import Findings

ROOT = Path(__file__).parents[2]
ROWS = pl.DataFrame({"recording": ["face"], "begin": [1], "end": [2], "label": ["x"]})


@pytest.fixture(scope="module")
def mined(performance):
    return facialscore.mine(performance[1], options={"gestures": 6})


def test_the_manual_runs(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/mining.md").read_text(), re.S)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        for line in code.splitlines() * (language == "sh"):
            assert (done := cli(*shlex.split(line)[1:])).returncode == 0, done.stderr
    assert len(names["first"]) and len(facialscore.load("gestures.csv").intervals)
    found = names["run"](Study([facialscore.load("example.score.json")]), None)
    assert len(found.occurrences) and not found.fault(["simulated"])


def test_the_tier_is_saved_and_no_input_or_tier_is_replaced(performance, tmp_path):
    performance[1].save(source := tmp_path / "in" / "face.score.json")
    before = source.read_bytes()
    for output in (source, source.parent):
        with pytest.raises(FacialScoreError, match="replace an input"):
            facialscore.mine(source, output)
    assert source.read_bytes() == before

    rare = facialscore.mine(source, tmp_path / "out", miner="rare", options={"top": 3})
    again = facialscore.load(tmp_path / "out")
    ranked = again.query("find r = rare select r.rank, r.why order by r.rank")
    assert ranked["r.why"].to_list() == rare.summary["why"].to_list()
    assert again["face"].provenance["miners"]["rare"]["options"]["top"] == 3
    with pytest.raises(FacialScoreError, match="--tier"):
        facialscore.mine(again, tmp_path / "more", miner="rare")
    second = facialscore.mine(again, miner="rare", options={"top": 3}, tier="odd")
    assert second.summary.equals(rare.summary) and {"rare", "odd"} < set(second.study["face"].tiers)


@pytest.mark.parametrize(
    "result",
    [
        None,
        Findings([], ROWS),
        Findings(ROWS.drop("label"), ROWS),
        Findings(ROWS, ROWS.drop("end")),
        Findings(ROWS, ROWS.with_columns(end=0)),
        Findings(ROWS, ROWS.with_columns(end=float("nan"))),
        Findings(ROWS, ROWS.with_columns(recording=pl.lit("other"))),
        Findings(ROWS, ROWS.with_columns(amplitude=pl.lit("big"))),
        Findings(ROWS, ROWS.with_columns(begin_status=pl.lit("guessed"))),
        Findings(ROWS, ROWS.with_columns(more=[1, 2])),
    ],
)
def test_a_malformed_result_names_the_plugin(performance, monkeypatch, result):
    monkeypatch.setattr(mining, "find", lambda *_: Miner("odd", "", lambda *_: result))
    with pytest.raises(FacialScoreError, match="miner 'odd' gave a malformed result"):
        facialscore.mine(performance[1], miner="odd")


def test_the_graph_counts_transitions(mined):
    labels, graph = mined.occurrences["label"].to_list(), mined.transitions()
    pairs = list(pairwise(labels))
    assert {(a, b): n for a, b, n in graph.edges(data="count")} == {
        p: pairs.count(p) for p in pairs
    }


@pytest.mark.parametrize(
    ("picture", "text"),
    [
        ("gallery", "gesture_6"),
        ("clusters", "mouth rest"),
        ("graph", "mouth: clusters"),
        ("sequence", "gesture_1"),
    ],
)
def test_figures(mined, tmp_path, picture, text):
    mined.draw(picture, path := tmp_path / "figure.svg", part="mouth")
    assert text in path.read_text()


def test_the_video_marks_a_gesture_while_it_lasts(mined, tmp_path):
    begin = mined.occurrences["begin"][0]
    mined.draw("video", path := tmp_path / "film.mp4", span=(begin - 0.2, begin + 0.19))
    with av.open(path) as film:
        column = [frame.to_ndarray(format="rgb24")[70:600, 910:] for frame in film.decode(video=0)]
    changed = [(abs(each.astype(int) - column[0]).max(2) > 100).sum() > 500 for each in column]
    assert len(changed) == 12 and not any(changed[:6]) and all(changed[7:])


@pytest.mark.parametrize(
    ("picture", "name", "how", "message"),
    [
        ("galery", "a.png", {}, "Did you mean 'gallery'"),
        ("video", "a.png", {}, "End it in .mp4"),
        ("sequence", "a.png", {"span": "9-3"}, "FROM-TO"),
        ("sequence", "a.png", {"span": "900-901"}, "earlier span"),
        ("gallery", "a.png", {"part": "moth"}, "Did you mean 'mouth'"),
    ],
)
def test_mistakes_in_pictures(mined, tmp_path, picture, name, how, message):
    with pytest.raises(FacialScoreError, match=message):
        mined.draw(picture, tmp_path / name, **how)
    assert not any(tmp_path.iterdir())
