"""Which files of a folder are scored, under what names, and with what metadata."""

import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning
from facialscore.batch.metadata import read_rows
from facialscore.batch.tasks import plan
from facialscore.pipeline.recipe import Recipe

from .conftest import ROOT, clip, contents


def test_an_untidy_folder_is_scored_in_place_and_again(cli, tmp_path):
    for name, first in (("s1/a.csv", 210), ("s2/a.csv", 30), ("b.csv", 300)):
        clip(tmp_path / name, first)
    (tmp_path / "cut.csv").write_text(clip(tmp_path / "cut.csv").read_text()[:-900])
    (tmp_path / "bad.mp4").write_text("not a video")
    (tmp_path / "empty.csv").touch()
    (tmp_path / "b.txt").write_text("The lamp was moved.")
    (tmp_path / "labels.csv").write_text("recording,label\nb,posed\n")
    score = facialscore.score(tmp_path / "b.csv", tmp_path / "old.score.json")
    facialscore.export(score, tmp_path / "b.eaf")
    for name in ("curves.csv", "curves.parquet", "events.csv"):
        facialscore.export(score, tmp_path / name, what=name.split(".")[0])

    done = cli("score", ".", "-o", "out", "--jobs", 2, cwd=tmp_path)
    assert done.returncode == 1
    assert "Scored 4 recordings. Passed over 7 other files" in done.stderr
    assert "2 failed: bad.mp4, empty.csv" in done.stderr
    assert "The last row of cut.csv is incomplete" in done.stderr
    study = facialscore.load(tmp_path / "out")
    assert study.recordings == ["b", "cut", "s1/a", "s2/a"]
    assert "smile" in study["s1/a"].events["label"]
    assert "smile" not in study["s2/a"].events["label"]

    first = contents(tmp_path / "out")
    for name in ("bad.mp4", "empty.csv"):
        (tmp_path / name).unlink()
    done = cli("score", ".", "-o", "out", "--jobs", 1, "--again", cwd=tmp_path)
    assert done.returncode == 0
    assert "Scored 4 recordings." in done.stderr
    assert contents(tmp_path / "out") == first


def test_only_what_is_stale_is_redone(tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    for name in ("a", "b", "sub/c"):
        clip(folder / f"{name}.csv")
    facialscore.score(folder, out, jobs=1)
    clip(folder / "b.csv", first=30)
    (out / "sub/c.score.json").unlink()
    study = facialscore.score(folder, out, jobs=1)
    assert study.summary == "Scored 2 recordings. Kept 1 that was up to date."
    assert "headers" not in vars(study)  # nothing is in memory yet
    assert study.query("find s = mouth.smile")["recording"].to_list() == ["a", "sub/c"]
    (folder / "sub/c.csv").unlink()
    with pytest.warns(FacialScoreWarning, match="not make or keep: sub/c.score.json"):
        study = facialscore.score(folder, out, options={"modes": 2}, jobs=1)
    assert study.summary == "Scored 2 recordings."


def names(*sources):
    return {task.input.name: task.input.path.name for task in plan(sources, Recipe()).tasks}


def test_equal_names_are_told_apart(tmp_path):
    for name in ("day1/a.csv", "day2/a.csv", "day2/b.csv"):
        clip(tmp_path / name)
    assert list(names(tmp_path / "day1", tmp_path / "day2")) == ["day1/a", "day2/a", "b"]
    assert list(names(tmp_path / "day1", tmp_path / "day1" / "a.csv")) == ["a"]
    for name in ("b.mp4", "b.track.npz", "out/b.mp4.track.npz", "out/b.mp4.score.json"):
        (path := tmp_path / "day2" / name).parent.mkdir(exist_ok=True)
        path.write_text("...")
    with pytest.warns(FacialScoreWarning, match="only in extension"):
        assert names(tmp_path / "day2") == {"a": "a.csv", "b.csv": "b.csv", "b.mp4": "b.mp4"}


def test_linked_folders_are_walked_once(tmp_path):
    clip(tmp_path / "in/own/a.csv")
    clip(tmp_path / "disk/b.csv")
    links = {"far": "disk", "far_again": "disk", "alias": "in/own", "own/loop": "in", "up": "."}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    assert list(names(tmp_path / "in")) == ["far/b", "own/a"]


def test_a_later_folder_does_not_replace_an_equal_name(tmp_path):
    facialscore.score(clip(tmp_path / "day1/a.csv"), f"{tmp_path}/out/")
    before = contents(tmp_path / "out")
    with pytest.raises(FacialScoreError, match="which has the same name"):
        facialscore.score(clip(tmp_path / "day2/a.csv", first=30), tmp_path / "out")
    assert contents(tmp_path / "out") == before


def test_a_kept_track_spares_tracking(cli, probe, blank_video, tmp_path):
    (env, notes), folder = probe, tmp_path / "videos"
    folder.mkdir()
    shutil.copy(blank_video, folder / "a.mp4")

    def trackings(*more):
        done = cli(*more, "--tracker", "probe", env=env, cwd=folder)
        assert done.returncode == 0, done.stderr
        return len((notes / "tracked").read_text().split())

    assert trackings("fit", ".", "-o", "study.modes.json", "--tracks", "out") == 1
    assert trackings("score", ".", "-o", "out", "--model", "study.modes.json") == 1
    assert facialscore.load(folder / "out").recordings == ["a"]
    assert trackings("score", "a.mp4", "-o", "out", "--mirrored") == 1
    assert trackings("score", "a.mp4", "-o", "out", "--face", "0") == 2
    assert trackings("compare", "a.mp4", "--segmenter", "lds,probe") == 3


def test_a_table_gives_metadata_and_neutrals(tmp_path):
    clip(tmp_path / "in/rest.csv", first=0, frames=40)
    clip(tmp_path / "in/sub/held.csv", first=245, frames=25)  # all of it within a smile
    clip(tmp_path / "in/own.csv")
    (table := tmp_path / "in/table.csv").write_text(
        "\ufeffOur study\nRecording;Subject;age;neutral\n"
        "rest.csv;007;31;\nsub\\held;007;31;rest\nown;8;NA;7-7.4\n"
    )
    study = facialscore.score(tmp_path / "in", metadata=table, jobs=2)
    held, rest = study["sub/held"], study["rest"]
    assert held.metadata == {"subject": "007", "age": 31}
    assert held.tiers["mouth"].subject == "007"
    assert held.tiers["mouth"].neutral.levels == rest.tiers["mouth"].neutral.levels
    assert "smile" in held.events["label"]
    sources = [each.tiers["mouth"].neutral.source for each in (rest, held, study["own"])]
    assert sources == ["estimated", "recording", "given"]
    alone = facialscore.score(tmp_path / "in/own.csv", metadata=table)
    assert (alone.metadata, alone.tiers["mouth"].neutral.source) == ({"subject": "8"}, "given")


def test_one_recording_gets_the_neutral_that_its_study_would_give_it(tmp_path):
    rest, talk, out = clip(tmp_path / "rest.csv"), clip(tmp_path / "talk.csv"), f"{tmp_path}/out/"
    table = pl.DataFrame({"recording": ["rest", "talk"], "subject": "a", "neutral": ["rest", "NA"]})
    with pytest.raises(FacialScoreError, match="The neutral of talk is 'rest'"):
        facialscore.score(talk, out, metadata=table)
    facialscore.score(rest, out, metadata=table)
    assert facialscore.score(talk, out, metadata=table).tiers["mouth"].neutral.source == "recording"


def test_an_emptied_cell_takes_its_value_away(tmp_path):
    source, output = clip(tmp_path / "a.csv"), tmp_path / "a.score.json"
    table = pd.DataFrame({"recording": ["a", "b"], "subject": [4, None], "age": 31, "dose": 1e-5})
    first = facialscore.score(source, output, metadata=table)
    assert first.metadata == {"subject": "4", "age": 31, "dose": 1e-5}
    second = facialscore.score(source, output, metadata=table.assign(age=None).drop(columns="dose"))
    assert second.metadata == {"subject": "4", "dose": 1e-5}


def test_decimal_commas_are_read_and_grouped_thousands_refused(tmp_path):
    (table := tmp_path / "table.csv").write_text("recording;weight;trials\na;61,5;1045\n")
    assert read_rows(table) == [{"recording": "a", "weight": 61.5, "trials": 1045}]
    table.write_text("recording;weight;trials\na;61,5;1.045\n")
    with pytest.raises(FacialScoreError, match=r"1\.045 may group thousands"):
        read_rows(table)


def test_a_changed_neutral_makes_its_borrowers_stale(tmp_path):
    for name in ("rest", "talk", "other"):
        clip(tmp_path / f"in/{name}.csv")
    table = pd.DataFrame({"recording": ["rest", "talk", "other"], "subject": ["a", "a", "b"]})
    table["neutral"] = ["rest", None, None]
    facialscore.score(tmp_path / "in", tmp_path / "out", metadata=table, jobs=1)
    clip(tmp_path / "in/rest.csv", first=0)
    study = facialscore.score(tmp_path / "in", tmp_path / "out", metadata=table, jobs=1)
    assert study.summary.startswith("Scored 2 recordings. Kept 1")
    (tmp_path / "in/rest.csv").write_text("")
    with pytest.warns(FacialScoreWarning, match="Left out|also holds"):
        study = facialscore.score(tmp_path / "in", tmp_path / "out", metadata=table, jobs=1)
    assert "neutral is from rest" in study.failed[tmp_path / "in/talk.csv"]
    assert "is empty" in study.failed[tmp_path / "in/rest.csv"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"file": ["a"]}, "no column `recording`"),
        ({"recording": ["a", "a"], "subject": ["1", "2"]}, "two values of subject"),
        ({"recording": ["aa"]}, "Did you mean 'a'"),
        ({"recording": ["c"]}, "may be 'x/c' or 'y/c'"),
        ({"recording": ["a"], "neutral": ["bb"]}, "Did you mean 'b'"),
        ({"recording": ["a"], "neutral": ["2-1"]}, "no span of seconds"),
        ({"recording": ["a", "b"], "neutral": ["b", "a"]}, "from each other"),
    ],
)
def test_a_faulty_table_is_refused_before_any_work(tmp_path, columns, message):
    for name in ("a", "b", "x/c", "y/c"):
        clip(tmp_path / f"{name}.csv")
    with pytest.raises(FacialScoreError, match=message):
        facialscore.score(tmp_path, tmp_path / "out", metadata=pl.DataFrame(columns))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("output", "how", "message"),
    [
        ("out", {"report": "sheet.doc"}, "does not say what to draw"),
        ("out", {"report": "a.csv"}, "would replace an input"),
        ("out", {"jobs": 0}, "from 1"),
        ("out.score.json", {}, "need a folder"),
    ],
)
def test_a_faulty_request_is_refused_before_any_work(tmp_path, monkeypatch, output, how, message):
    monkeypatch.chdir(clip(tmp_path / "a.csv").parent)
    with pytest.raises(FacialScoreError, match=message):
        facialscore.score(".", output, **how)
    assert list(contents(tmp_path)) == ["a.csv"]


def test_the_manuals_commands_and_table_work(cli, tmp_path):
    page = (ROOT / "docs" / "studies.md").read_text()
    (tmp_path / "people.csv").write_text(re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1])
    for name in ("p1/rest", "p1/joke", "p2/joke"):
        clip(tmp_path / f"recordings/{name}.csv", first=0, frames=60)
    for line in re.findall(r"^facialscore ((?!.*--scheduler).*)$", page, re.MULTILINE):
        done = cli(*shlex.split(line), cwd=tmp_path)
        assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
    joke = facialscore.load(tmp_path / "scores")["p1/joke"]
    assert (joke.metadata["age"], joke.provenance["recipe"]["neutral"]) == (31, "p1/rest")
    assert "model" in joke.provenance


def test_a_script_needs_no_main_guard(tmp_path):
    for name in "ab":
        clip(tmp_path / f"in/{name}.csv")
    script = "import facialscore\nprint('once')\nprint(facialscore.score('in', jobs=2).recordings)"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (done.stdout.decode().splitlines(), done.stderr) == (["once", "['a', 'b']"], b"")
