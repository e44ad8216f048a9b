import json
import shutil

import pytest
from attrs import evolve

import facialscore
from benchmarks import simulate
from facialscore import FacialScoreError, FacialScoreWarning, Score, Study
from facialscore.commands.loading import as_study

from .building import face, rows

pytestmark = pytest.mark.filterwarnings("error::facialscore.FacialScoreWarning")
TABLE = "tier,begin,end,label\nx,0,1,a\n"


@pytest.fixture
def folder(tmp_path):
    face("a", mouth=[("smile", 1, 2, 3, 4)]).save(tmp_path / "a.score.json")
    face("b", mouth=[("open", 5, 6, 7, 9)], nose=[]).save(tmp_path / "deep" / "b.score.json")
    return tmp_path


def test_a_folder_gives_the_scores_that_its_files_give(folder):
    study = facialscore.load(folder)
    for score, path in zip(study, sorted(folder.rglob("*.json")), strict=True):
        alone = facialscore.load(path)
        assert isinstance(alone, Score)
        assert (score.recording, score.tiers, score.inputs) == (
            alone.recording,
            alone.tiers,
            (path,),
        )
        assert score.intervals.equals(alone.intervals)
        assert score.events.equals(alone.events)


def test_other_files_are_passed_over(folder):
    simulate.write(folder / "landmarks.csv", *simulate.simulate(1, 30, 1))
    (folder / "video.mp4").write_bytes(bytes(range(256)) * 9)
    (folder / "labels.csv").write_text("recording,label\na,posed\n")
    (folder / "settings.json").write_text('{"tier": 1}')
    (folder / "empty.txt").touch()
    (folder / "coded.csv").write_text(TABLE)
    assert facialscore.load(folder).recordings == ["a", "coded", "b"]
    with pytest.raises(FacialScoreError, match="Score it first"):
        facialscore.load(folder / "landmarks.csv")


@pytest.mark.parametrize("name", ["a.csv", "copy.csv", "a.eaf", "exports/a.TextGrid", "a.parquet"])
def test_an_export_beside_its_score_is_not_counted(folder, name):
    facialscore.export(folder / "a.score.json", folder / name)
    assert facialscore.load(folder).recordings == ["a", "b"]


def test_a_whole_studys_exports_are_not_counted(folder):
    study = facialscore.load(folder)
    facialscore.export(study, folder / "all.csv")
    facialscore.export(study, folder / "events.csv", what="events")
    assert facialscore.load(folder).recordings == ["a", "b"]


def test_an_export_answers_as_its_score_does(folder):
    facialscore.export(folder, folder / "all.csv")
    query = "find m = mouth.smile.onset select m.begin, m.end"
    assert rows(facialscore.load(folder / "all.csv"), query) == [(1, 2)]
    assert rows(facialscore.load(folder / "all.csv"), "find m = mouth.pucker") == []


def test_other_annotations_of_a_scored_recording_are_reported(folder):
    (folder / "a.csv").write_text(TABLE)
    with pytest.warns(FacialScoreWarning, match="facialscore merge"):
        assert facialscore.load(folder).recordings == ["a", "b"]


def test_paths_tell_equal_names_apart(folder):
    shutil.copy(folder / "a.score.json", folder / "deep" / "a.score.json")
    assert facialscore.load(folder).recordings == ["a", "deep/a", "b"]
    given = [folder / "a.score.json", folder / "deep", folder / "deep" / "b.score.json"]
    assert as_study(given).recordings == ["a", "deep/a", "b"]
    with pytest.raises(FacialScoreError, match="2 recordings are named 'r'"):
        as_study([face(mouth=[]), face(mouth=[])])


def test_a_table_of_several_recordings_is_a_study(tmp_path):
    (tmp_path / "t.csv").write_text("recording,tier,begin,end,label\nq,x,0,1,a\np,y,2,3,b\n")
    study = facialscore.load(tmp_path / "t.csv")
    assert isinstance(study, Study)
    assert [(each.recording, list(each.tiers)) for each in study] == [("p", ["y"]), ("q", ["x"])]


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(FacialScoreError, match="holds no scores"):
        facialscore.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "text"), [("c.score.json", ""), ("c.score.json", "{"), ("c.eaf", "<")]
)
def test_a_damaged_file_is_never_dropped(folder, name, text):
    (folder / name).write_text(text)
    with pytest.raises(FacialScoreError, match=name):
        facialscore.load(folder)


@pytest.mark.parametrize(
    ("table", "column", "row", "value"),
    [
        ("intervals", "begin", 2, "soon"),
        ("intervals", "begin", 2, True),
        ("intervals", "begin", 2, None),
        ("intervals", "begin", 2, 6.5),
        ("intervals", "end", 1, 1e10),
        ("intervals", "phase", 1, "rising"),
        ("intervals", "tier", 0, "chin"),
        ("intervals", "event", 1, 9),
        ("intervals", "event", 1, 0.5),
        ("events", "peak", 0, 19),
        ("events", "amplitude", 0, -1),
    ],
)
def test_a_fault_is_traced_to_its_file_and_place(folder, table, column, row, value):
    path = folder / "deep" / "b.score.json"
    document = json.loads(path.read_text())
    document[table][column][row] = value
    path.write_text(json.dumps(document))
    with pytest.raises(FacialScoreError, match=f"b.score.json is not .* /{table}/{column}/{row}:"):
        facialscore.load(folder)


def test_a_scores_own_columns_stay_its_own(folder):
    score = face("c", mouth=[])
    evolve(score, intervals=score.intervals.with_columns(coder=1)).save(folder / "c.score.json")
    study = facialscore.load(folder)
    assert ["coder" in each.intervals for each in study] == [False, True, False]
