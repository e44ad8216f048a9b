import json
import math
import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning

A = [(1, 2, "AU12", "B"), (1, 2, "AU6", "B"), (4, 5, "AU12", "C"), (7, 8, "AU4", "A")]
B = [(1.1, 2.2, "AU12", "C"), (4, 6, "AU12", "C"), (7, 8, "AU4", "A"), (9, 10, "AU1", "A")]


def coding(rows, tier="facs", recordings=("r",)):
    columns = ["recording", "tier", "begin", "end", "label", "intensity"]
    named = [(name, tier, float(b), float(e), *rest) for name in recordings for b, e, *rest in rows]
    return facialscore.Study.from_tables(pl.DataFrame(named, columns, orient="row"))


def code(server, events, label, coder="anna", late=0):
    spans = events.select(pl.col("begin") + late, "end").to_dicts()
    server.edit(add=[span | {"label": label} for span in spans], coder=coder)


@pytest.mark.parametrize("recordings", [["r"], ["r", "s", "t"]])
def test_two_coders(recordings):
    found = facialscore.agree(coding(A, "anna", recordings), coding(B, "ben", recordings), fps=10)
    rows, count = {row["label"]: row for row in found.table.to_dicts()}, len(recordings)
    frames = [
        [b * 10 <= n < e * 10 for n in range(100)] for b, e in [(1, 2), (4, 5), (1.1, 2.2), (4, 6)]
    ]
    kappa = cohen_kappa_score(*(list(map(max, *frames[n : n + 2])) for n in (0, 2)))
    assert rows["AU12"] == pytest.approx(
        {"tiers": "anna=ben", "label": "AU12", "a": 2 * count, "b": 2 * count, "matched": count}
        | {"f1": 0.5, "f1_overlap": 1, "kappa": kappa, "facs_ratio": None}
        | {"begin_error": 0.05, "begin_bias": 0.05, "end_error": 0.6, "end_bias": 0.6}
    )
    assert rows["(all)"]["f1"] == 0.5
    assert rows["(all)"]["facs_ratio"] == pytest.approx((2 / 3 + 1 + 1 + 0) / 4)
    assert found.disagreements.filter(recording="r")["begin", "end", "label", "code"].rows() == [
        (1, 2, "only_a", "AU6"),
        (1, 2.2, "intensity", "AU12"),
        (4, 6, "timing", "AU12"),
        (9, 10, "only_b", "AU1"),
    ]
    assert list(found.study["r"].tiers) == ["anna", "b_ben", "disagreements"]


def test_labels_can_be_mapped_or_ignored():
    words = coding([(1, 2, "smile", None), (4, 5, "grin", None)])
    units = coding(A[:3])
    assert facialscore.agree(words, units).table["f1"][-1] == 0
    assert facialscore.agree(words, units, rename={"smile": "AU6+AU12"}).table["matched"][-1] == 2
    assert facialscore.agree(words, units, ignore_labels=True).table["b", "f1"].rows() == [(2, 1)]


def test_time_that_one_side_did_not_see_is_left_out():
    phases = {"phase": [None, "unknown"], "label": ["AU12", None], "begin": [1, 3], "end": [2, 9]}
    blind = facialscore.Study.from_tables(pl.DataFrame({"tier": "facs"} | phases))
    found = facialscore.agree(blind, coding([A[0], A[2]]))
    assert found.table["a", "b", "f1", "kappa"].row(-1) == (1, 1, 1, 1)
    assert "left out 1" in found.notes[-1]


def test_a_coder_against_the_machine(talk, serve):
    events, server = facialscore.load(talk).events, serve(talk)
    smiles, blinks = events.filter(label="smile"), events.filter(tier="left_eye", label="blink")
    code(server, smiles[1:], "AU12", late=0.1)
    code(server, blinks, "AU45")
    found = facialscore.agree(talk)
    assert found.table["tiers"][0] == "anna=mouth,left_eye,right_eye"
    assert found.table["label", "a", "b"].rows()[:2] == [
        ("AU12", len(smiles) - 1, len(smiles)),
        ("AU45", len(blinks), len(blinks)),
    ]
    assert found.table["begin_bias"][0] == -0.1
    assert found.disagreements["begin", "label"].rows() == [(smiles["begin"][0], "only_b")]


def test_copies_of_one_score_are_compared_by_their_coders(talk, serve):
    smiles = facialscore.load(talk).events.filter(label="smile")
    (other := talk.with_name("other.score.json")).write_bytes(talk.read_bytes())
    code(serve(talk), smiles[:1], "AU12")
    code(serve(other), smiles[:3], "AU12", "ben")
    assert facialscore.agree(talk, other).table["tiers", "f1"].row(-1) == ("anna=ben", 0.5)


def test_a_score_agrees_with_its_export(talk):
    facialscore.export(talk, elan := talk.with_name("talk.eaf"))
    table = facialscore.agree(talk, elan).table
    assert table["tiers"].n_unique() == 7
    assert set(table["f1"]) == set(table["kappa"]) == {1}


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ({}, "not plain which tiers"),
        ({"tiers": "moth=nose"}, "Did you mean 'mouth'"),
        ({"tiers": "mouth"}, "compared with itself"),
        ({"tiers": "mouth=nose", "rename": {"smiel": "flare"}}, "Did you mean 'smile'"),
        ({"tolerance": float("nan")}, "--tolerance"),
        ({"fps": 0}, "--fps"),
    ],
)
def test_mistakes(talk, how, said):
    with pytest.raises(FacialScoreError, match=said):
        facialscore.agree(talk, **how)


def test_recordings_are_paired_by_name():
    with pytest.warns(FacialScoreWarning, match="only one side has: r, t"):
        found = facialscore.agree(coding(A, recordings="rs"), coding(A, recordings="st"))
    assert found.table["a", "f1"].row(-1) == (4, 1)
    found = facialscore.agree(
        coding(A, recordings="rs"), coding(A, recordings="st"), all_coded=True
    )
    assert found.table["a", "b", "f1"].row(-1) == (8, 8, 0.5)
    assert list(found.study["t"].tiers) == ["b_facs", "disagreements"]
    with pytest.raises(FacialScoreError, match="No recording is in both"):
        facialscore.agree(coding(A, recordings="rs"), coding(A, recordings="tu"))


def test_the_manuals_examples(talk, serve, cli, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "review.md").read_text()
    smiles, server = facialscore.load(talk).events.filter(label="smile"), serve(talk)
    code(server, smiles, "AU12")
    code(server, smiles[1:], "AU12", "ben")
    server.stop()
    monkeypatch.chdir(talk.parent)
    monkeypatch.setattr("webbrowser.open", lambda link: None)
    for example in re.findall("```python\n(.*?)```", page, re.DOTALL):
        exec(example, {"facialscore": facialscore})
    for line in re.findall("^facialscore (agree .*)", page, re.MULTILINE):
        done = cli(*shlex.split(line, comments=True))
        assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)[-1]["f1"] == 1
    groups = serve("disputed.score.json").ask("groups", scope=0, coder="anna")["groups"]
    assert [each["count"] for each in groups if each["source"] == "disagreements.only_a"] == [1]


def test_a_clip_that_one_coder_threw_out_is_a_disagreement(talk, serve):
    for name in "abcd":
        facialscore.load(talk).save(talk.parent / "clips" / name / talk.name)
    server, code = serve(talk.parent / "clips"), {"begin": 1.0, "end": 2.0, "label": "AU12"}
    for recording in range(3):
        server.edit(add=[code], recording=recording)
    server.edit(add=[code], coder="ben")
    server.edit(add=[code | {"label": "", "odd": True}], coder="ben", recording=1)
    server.stop()
    found = facialscore.agree(talk.parent / "clips")
    assert found.table.select("a", "b", "matched").row(0) == (2, 1, 1)
    assert found.disagreements.select("recording", "label").rows() == [("b/talk", "only_a")]
    assert "2 of 4 recordings, which a side has not coded: c/talk, d/talk" in found.notes[-1]
    whole = facialscore.agree(talk.parent / "clips", all_coded=True, fps=1)
    frames = math.ceil(facialscore.load(talk).duration)
    anna, ben = ([n < count for n in range(4 * frames)] for count in (3, 1))
    assert whole.table["a", "b", "kappa"].row(0) == pytest.approx(
        (3, 1, cohen_kappa_score(anna, ben))
    )


def test_a_coder_beside_an_interval_file_is_not_taken_to_have_seen_every_clip(tmp_path, serve):
    facialscore.merge([coding(A, "words", "rs")], tmp_path)
    server, code = serve(tmp_path), {"begin": 1.0, "end": 2.0, "label": "AU12"}
    for coder, recording in ("anna", 0), ("anna", 1), ("ben", 0):
        server.edit(add=[code], coder=coder, recording=recording)
    assert facialscore.agree(tmp_path).table["a", "b"].row(0) == (1, 1)
