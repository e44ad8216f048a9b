"""A coder's work on disk, and the groups that it comes from."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from attrs import evolve

import facialscore
from facialscore import FacialScoreError
from facialscore.commands.loading import as_study

CODE = {"begin": 1.0, "end": 2.0, "label": "AU12", "side": "left", "intensity": "C"}
QUESTION = 'find a = anna.AU12 where a.side = "left" select a.begin, a.intensity'


def labels(path, tier="anna"):
    return facialscore.load(path).intervals.filter(tier=tier)["label"].to_list()


def test_a_killed_server_loses_nothing(talk, simulated, launch, serve):
    server = launch(talk)
    server.edit(add=[CODE])
    server.process.kill()
    server.process.wait()
    assert facialscore.load(talk.parent).query(QUESTION).rows() == [("talk", 1, "C")]
    assert len(as_study(sorted(talk.parent.glob("talk*")))) == 1

    facialscore.score(simulated, talk, neutral=(0, 0.5))
    assert facialscore.load(talk).tiers["mouth"].neutral.source == "given"
    serve(talk).stop()
    assert [each.name for each in talk.parent.glob("talk*")] == ["talk.score.json"]
    assert labels(talk) == ["AU12"]


def test_scoring_again_while_the_page_is_open(talk, simulated, serve):
    server = serve(talk)
    first, *_ = server.ask("members", scope=0, coder="anna", source="mouth.smile")["members"]
    origin = {name: first[name] for name in ("source", "source_time")}
    server.edit(add=[CODE | origin])
    edition = server.ask("sheet", recording=0)["edition"]
    facialscore.score(simulated, talk, neutral=(0, 0.5))
    assert "refused" not in server.edit(add=[CODE | {"label": "AU6"}])
    assert server.ask("sheet", recording=0)["edition"] > edition
    groups = server.ask("groups", scope=0, coder="anna")["groups"]
    assert {each["source"]: each.get("done") for each in groups}["mouth.smile"] == 1
    server.stop()
    assert facialscore.load(talk).tiers["mouth"].neutral.source == "given"
    assert labels(talk) == ["AU12", "AU6"]


def test_two_servers_share_a_score(talk, serve):
    def work(coder):
        server = serve(talk)
        for number in range(6):
            assert "refused" not in server.edit(add=[CODE | {"label": str(number)}], coder=coder)
        server.stop()

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, ["anna", "ben"]))
    assert labels(talk) == labels(talk, "ben") == list("012345")


def test_undoing_removes_only_what_the_edit_added(talk, serve):
    server = serve(talk)
    server.edit(add=[CODE])
    (done,) = server.edit(add=[CODE, CODE | {"label": "AU6"}])["done"]
    server.edit(remove=done["add"])
    assert labels(talk) == ["AU12"]
    server.edit(remove=[CODE])
    assert labels(talk) == []


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"add": [CODE], "coder": "mouth"}, "another tier named 'mouth'"),
        ({"add": [CODE], "coder": ""}, "name has 1 to 60"),
        ({"add": [CODE | {"end": 0.5}]}, "cannot end before"),
        ({"add": [CODE | {"end": 1e300}]}, "within the recording"),
        ({"remove": [CODE]}, "changed in another tab"),
        ({"add": [CODE], "recording": 1}, "no recording number 1"),
    ],
)
def test_a_bad_edit_changes_nothing(talk, serve, edit, said):
    before, server = talk.read_bytes(), serve(talk)
    assert said in server.edit(**edit)["refused"]
    server.stop()
    assert talk.read_bytes() == before


def test_a_score_from_python_is_coded_only_if_a_file_holds_it(talk, serve):
    score = facialscore.load(talk)
    changed = score.ask("find m = mouth.smile").with_tier("marked")
    assert "score.save" in serve(changed).edit(add=[CODE])["refused"]
    assert "refused" not in serve(score).edit(add=[CODE])
    assert labels(talk) == ["AU12"]


def test_groups_of_a_folder(talk, serve):
    score = facialscore.load(talk)
    rare = pl.DataFrame({"tier": "rare", "begin": [1, 5], "end": [2, 6], "rank": [2, 1]})
    rows = pl.concat([score.intervals, rare.with_columns(why="rank")], how="diagonal_relaxed")
    tiers = score.tiers | {"rare": facialscore.Tier("rare", 0, score.duration)}
    rows = rows.with_columns(pl.col("why").cast(str))
    evolve(score, recording="z", tiers=tiers, intervals=rows).save(talk.with_name("z.score.json"))
    server = serve(talk.parent)

    def members(source, scope=None):
        return server.ask("members", scope=scope, coder="anna", source=source)["members"]

    assert [(each["begin"], each["note"]) for each in members("rare")] == [(5, "1"), (1, "2")]
    mined = facialscore.mine(talk, miner="rare").occurrences.sort("rank")
    assert [each["note"] for each in members("rare", 0)] == mined["why"].to_list() != []
    blinks = len(score.events.filter(tier="left_eye", label="blink"))
    assert [each["recording"] for each in members("eyes.blink")] == [0] * blinks + [1] * blinks
    runs = score.mode_runs.filter(tier="mouth", mode=1)
    assert [each["begin"] for each in members("mouth.mode 1", 1)] == runs["begin"].to_list() != []
    server.edit(add=[CODE], recording=1)
    assert (labels(talk), labels(talk.with_name("z.score.json"))) == ([], ["AU12"])


def test_the_share_that_needs_no_viewing(talk, serve):
    score = facialscore.load(talk)
    times = score.curves["mouth.width"].times
    face = score.events.filter((pl.col("tier") != "head") | pl.col("cycles").is_not_null())
    busy = sum((begin <= times) & (times < end) for begin, end in face["begin", "end"].rows())
    share = serve(talk).ask("sheet", recording=0)["at_rest"]
    assert share == pytest.approx((busy == 0).mean(), abs=0.02)


def test_a_vocabulary_file(talk, serve):
    (file := talk.with_name("labels.txt")).write_text("\ufeffraised\r\n\r\n furrowed \r\n", "utf-8")
    assert serve(talk, vocabulary=file).ask("start")["vocabulary"] == ["raised", "furrowed"]
    file.write_text("raised", "utf-16")
    with pytest.raises(FacialScoreError, match="not UTF-8"):
        serve(talk, vocabulary=file)
