"""No command puts its output in the place of someone's work."""

import shutil

import pytest

import facialscore

CODE = {"begin": 1.0, "end": 2.0, "label": "AU12"}
COMMANDS = {
    "mine": lambda score, out: facialscore.mine(score, out, miner="rare"),
    "merge": lambda score, out: facialscore.merge([score], out),
    "agree": lambda score, out: facialscore.agree(score, output=out, tiers="left_eye=right_eye"),
    "query": lambda score, out: facialscore.load(score).ask("find m = mouth").save_tier("m", out),
}


def labels(path):
    return facialscore.load(path).intervals.filter(tier="anna")["label"].to_list()


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("output", ["out.score.json", "out"])
def test_running_again_loses_no_codes(name, output, talk, serve):
    for _ in range(2):  # without codes, it is replaced
        COMMANDS[name](talk, out := talk.with_name(output))
    (server := serve(out)).edit(add=[CODE])
    server.stop()
    with pytest.raises(facialscore.FacialScoreError, match="codes by anna"):
        COMMANDS[name](talk, out)
    assert labels(out) == ["AU12"]


def test_codes_that_the_source_has_are_not_lost(talk, serve):
    for label in ("AU12", "AU6"):
        serve(talk).edit(add=[CODE | {"label": label}])
        facialscore.merge([talk], out := talk.with_name("out.score.json"))
    assert labels(out) == ["AU12", "AU6"]


def test_no_output_replaces_the_landmarks(simulated, tmp_path, cli):
    table = shutil.copy(simulated, tmp_path / "clip.csv")
    merged = facialscore.merge({"a": facialscore.score(table, score := tmp_path / "c.score.json")})
    for write in (
        lambda: facialscore.export(score, table),
        lambda: facialscore.export(merged, table),
        lambda: facialscore.report(score, table),
        lambda: facialscore.synthesize(score, table),
        lambda: facialscore.mine(score, table, miner="rare"),
        lambda: facialscore.timing(score).save(table),
    ):
        with pytest.raises(facialscore.FacialScoreError, match="would replace an input"):
            write()
    assert "would replace an input" in cli("query", "find m = mouth", score, "-o", table).stderr
    assert table.read_bytes() == simulated.read_bytes()


def test_an_interval_file_is_coded_in_a_score_beside_it(tmp_path, serve):
    words, beside = tmp_path / "words.csv", tmp_path / "words.score.json"
    words.write_text(text := "tier,begin,end,label\nwords,0,3,well\n")
    serve(words).stop()
    assert not beside.exists()
    for label in ("AU12", "AU6"):
        (server := serve(words)).edit(add=[CODE | {"label": label}])
        server.stop()
    assert labels(beside) == ["AU12", "AU6"] and words.read_text() == text

    words.write_text(text + "words,3,4,hello\n")
    with pytest.warns(facialscore.FacialScoreWarning, match="only be viewed"):
        serve(words).edit(add=[CODE | {"label": "AU1"}])
    assert labels(beside) == ["AU12", "AU6"]
