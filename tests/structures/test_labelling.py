import pandas as pd
import polars as pl
import pytest

from facialscore import FacialScoreError, FacialScoreWarning, Study
from facialscore.labelling import read_labels

NAMES = ["day1/a", "day1/b", "day2/b", "007"]
ROWS = pl.DataFrame({"recording": NAMES, "tier": "t", "begin": 0.0, "end": 9.0})
STUDY = Study.from_tables(ROWS, metadata={name: {"subject": name[-1]} for name in NAMES})
CLEAN = "recording,label\nday1/a,x\nday1/b,y\nday2/b,x\n007,y\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "labels.csv").write_bytes(text.encode())
        return read_labels(tmp_path / "labels.csv", STUDY)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n") + ",\r\n",
        "Label , Recording,n\n x,a.mp4,\ny,C:\\my\\day1\\b.MOV,\nx,day2/b.score.json,\ny,007,\n",
        CLEAN + "007,y\n",
    ],
)
def test_a_file_as_people_save_it(read, text):
    rows = read(text).table.select("recording", "label", "subject").rows()
    assert rows == [
        ("007", "y", "7"),
        ("day1/a", "x", "a"),
        ("day1/b", "y", "b"),
        ("day2/b", "x", "b"),
    ]


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_frame_leaves_out_what_it_does_not_label(frame):
    with pytest.warns(FacialScoreWarning, match="Left out 2 of 4"):
        labels = read_labels(frame({"recording": NAMES[:3], "label": [0, 1, None]}), STUDY)
    assert labels.study.recordings == NAMES[:2] and labels.classes == ["0", "1"]
    with pytest.raises(FacialScoreError, match="at least 3 subjects, and the labels name 2"):
        labels.need_subjects(3, "This")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "day1/c,x\n", "1 recording that the scores lack: 'day1/c'"),
        (CLEAN.replace("day2/b", "b"), "may be 'day1/b' or 'day2/b'"),
        (CLEAN.replace(",y", ",x"), "only one class, 'x'"),
        (CLEAN.replace(",y", ",X"), "Spell them alike"),
        (CLEAN + "007,x\n", "disagree or overlap for '007'"),
        (CLEAN + ",x\n", "without a recording"),
        ("recording,label\n", "no labels"),
        ("file,label\na,x\n", "no column 'recording'"),
        ("recording,label,subject\na,x,s\n007,y,\n", "no subject for '007'"),
        ("recording,label,begin,end\na,x,0,5\na,y,4,6\n", "overlap"),
        ("recording,label,begin,end\na,x,0,\na,y,4,6\n", "both its begin and its end"),
        ("recording,label,begin,end\na,x,3,2\na,y,4,6\n", "does not end after"),
        ("recording,label,begin,end\na,x,0,soon\n", "'soon'"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(FacialScoreError, match=message):
        read(text)


@pytest.mark.filterwarnings("ignore:Left out")
def test_a_span_labels_the_events_whose_middle_it_holds(read):
    labels = read("recording,label,begin,end\na,x,0,2\na,y,2,4\n007,y,,\n")
    begins = pl.Series([1.8, 1.0, 5.0, 5.0, 1.0])
    events = {"recording": ["day1/a"] * 3 + ["007", "day2/b"], "begin": begins, "end": begins + 1}
    found = labels.attach(pl.DataFrame(events))
    assert found.select("begin", "label").rows() == [(1.8, "y"), (1, "x"), (5, "y")]
