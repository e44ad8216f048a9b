import polars as pl
import pytest

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning

EXPECTED = [("brows", 1.5, 62.25, "up"), ("eyes", 3, 4, "shut")]


@pytest.mark.parametrize(
    "text",
    [
        "tier,begin,end,label\nbrows,1.5,62.25,up\neyes,3,4,shut",
        "\ufeffMy study;;;\r\n\r\n Tier ;BEGIN;End;Label\r\nbrows;1,5;62,25; up\r\n"
        ";;;\r\neyes;3;4;shut\r\n",
        '"","label","tier","start_ms","stop_ms"\n"1","up","brows",1500,62250\n'
        '"2","shut","eyes",3000,4000\n',
        "tier\tonset\tduration\ttrial_type\nbrows\t1.5\t60.75\tup\neyes\t3\t1\tshut\n",
        "tier,begin,end,event\nbrows,0:01.5,00:01:02.250,up\neyes,0:03,0:04,shut\n",
        "tier,start_frame,end_frame,start_s,end_ms,behavior\nbrows,3,124,1.5,62250,up\n"
        "eyes,6,8,3,4000,shut\n",
        # ELAN's rows of annotations
        "brows\t\t00:00:01.500\t1.5\t00:01:02.250\t62.25\t00:01:00.750\t60.75\tup\n"
        "eyes\t\t00:00:03.000\t3.0\t00:00:04.000\t4.0\t00:00:01.000\t1.0\tshut\n",
        "brows\t7\t1500\t62250\t60750\tup\neyes\t8\t3000\t4000\t1000\tshut\n",
        '"#file:///talk.mp4 -- offset: 0"\n\nbrows\t00:00:01.500\t00:01:02.250\tup\n'
        "eyes\t00:00:03.000\t00:00:04.000\tshut\n",
        # ELAN's column for each tier
        "Begin Time - msec\tEnd Time - msec\tbrows\teyes\n1500\t62250\tup\t\n3000\t4000\t\tshut\n",
        "End Time - msec\tBegin Time - msec\tbrows\teyes\n62250\t1500\tup\t\n4000\t3000\t\tshut\n",
        "Anfangszeit - ss.msec\tDauer - ss.msec\tbrows\teyes\n1.5\t60.75\tup\t\n3.0\t1.0\t\tshut\n",
    ],
)
def test_one_table_in_many_forms(load_text, rows, text):
    assert rows(load_text(text)) == EXPECTED


def test_elan_values_that_are_numbers_or_hold_quotes(load_text, rows):
    assert rows(load_text("AU\t\t1.0\t2.5\t12\n")) == [("AU", 1, 2.5, "12")]
    text = 'a\t\t1.0\t2.0\tso "well\na\t\t3.0\t4.0\tthen" he\n'
    assert [row[3] for row in rows(load_text(text))] == ['so "well', 'then" he']


def test_a_quotation_at_the_start_of_an_elan_value(load_text, rows):
    assert rows(load_text('a\t\t1.0\t2.0\t"So" he said "no"\n'))[0][3] == '"So" he said "no"'


def test_elan_exports_of_several_files(load_text):
    study = load_text("a\t\t1.0\t2.0\tx\tone.eaf\na\t\t1.0\t2.0\ty\ttwo.eaf\n")
    assert study.recordings == ["one", "two"]
    text = "Begin Time - PAL\tEnd Time - PAL\ta\tb\tFile\n00:00:01:05\t00:00:02:00\tx\t\tone.eaf\n"
    score = load_text(text)
    assert (score.recording, list(score.tiers), score.intervals["begin"][0]) == (
        "one",
        ["a", "b"],
        1.2,
    )


def test_a_study_in_one_table(load_text, tmp_path):
    study = load_text(
        "recording,subject,tier,begin,end,label,force\n"
        "007,p1,a,0,1,'=x,1\n007,p1,a,1,2,y,2.5\n008,p2,a,0,1,NA,3\n"
    )
    assert study["007"].metadata == {"subject": "p1"}
    assert study.intervals.select("label", "force").rows() == [("=x", 1), ("y", 2.5), ("NA", 3)]
    for name in ("again.csv", "again.parquet"):
        facialscore.export(study, tmp_path / name)
        again = facialscore.load(tmp_path / name)
        assert again.intervals.equals(study.intervals) and again["008"].metadata["subject"] == "p2"
    assert "'=x" in (tmp_path / "again.csv").read_text()


@pytest.mark.parametrize(
    ("files", "names"),
    [(["a.mp4", "b.mp4"], ["a", "b"]), (["p1/a.mp4", "p2/a.mp4"], ["p1/a.mp4", "p2/a.mp4"])],
)
def test_the_rows_of_several_videos_are_not_pooled(load_text, files, names):
    lines = [f"{file},mouth,0,1,smile" for file in files]
    assert load_text("\n".join(["Video,tier,begin,end,label", *lines])).recordings == names


def test_numbers_with_empty_cells_as_r_writes_them(load_text):
    score = load_text("tier,begin,end,force,note\na,0,1,2.5,NA\na,1,2,NA,x\n")
    assert score.intervals["force", "note"].rows() == [(2.5, "NA"), (None, "x")]


def test_a_damaged_parquet_file_gets_one_message(tmp_path, capfd):
    """The damage is one at which Polars panics."""
    table = pl.DataFrame({"tier": ["a"] * 9, "begin": range(9), "end": range(1, 10)})
    table.write_parquet(path := tmp_path / "a.parquet")
    sound, causes = path.read_bytes(), set()
    for place in range(4, 100):  # the first column's pages
        path.write_bytes(sound[:place] + b"\x7e" + sound[place + 1 :])
        try:
            facialscore.load(path, reader="intervals")
        except FacialScoreError as error:
            causes.add(type(error.__cause__))
            if pl.exceptions.PanicException in causes:
                break
    assert pl.exceptions.PanicException in causes and capfd.readouterr().err == ""


def test_parquet_of_other_types(tmp_path, rows):
    table = pl.DataFrame({"tier": ["a"], "begin": [1500], "end": [2000], "label": [12]})
    kinds = {"tier": pl.Categorical, "begin": pl.Duration("ms"), "end": pl.Duration("ms")}
    table.cast(kinds).write_parquet(tmp_path / "a[1].parquet")
    assert rows(facialscore.load(tmp_path / "a[1].parquet")) == [("a", 1.5, 2, "12")]


def test_phases_without_numbers_make_events(load_text):
    phases = ["Onset", "apex", "offset", "onset", "offset"]
    lines = [f"mouth,{n},{n + 1},smile,{phase}" for n, phase in enumerate(phases)]
    events = load_text("\n".join(["tier,begin,end,label,phase", *lines])).events
    times = events.select("begin", "onset_end", "offset_begin", "end")
    assert times.rows() == [(0, 1, 2, 3), (3, 4, 4, 5)]


def test_numbers_that_are_no_events_can_be_saved(tmp_path):
    row = {"subject": 12, "tier": "a", "begin": 0, "end": 1, "label": "x", "event": 3}
    pl.DataFrame([row]).write_parquet(tmp_path / "a.parquet")
    with pytest.warns(FacialScoreWarning, match="event_imported"):
        facialscore.load(tmp_path / "a.parquet").save(tmp_path / "a.score.json")
    score = facialscore.load(tmp_path / "a.score.json")
    assert score.tiers["a"].subject == "12" and score.intervals["event_imported"][0] == 3


def test_a_column_with_another_meaning_is_kept(load_text):
    with pytest.warns(FacialScoreWarning, match="phase_imported"):
        score = load_text("tier,begin,end,label,phase\nhand,0,1,wave,stroke\n")
    assert score.intervals.select("phase", "phase_imported").row(0) == (None, "stroke")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tier,begin,end\na,0,1\na,3,2\n", "line 3: it ends at 2.0 s, before"),
        ("tier,begin,end\na,0,1\na,,2\n", "line 3: the begin is missing"),
        ("tier,begin,end\n,0,1\n", "line 2: the tier is missing"),
        ("tier,begin,end\na,0,soon\n", "line 2: 'soon'"),
        ("tier,begin,end\na,0,inf\n", "line 2"),
        ('tier,begin,end\na,0,999\na,0,"1,200"\n', "may group thousands"),
        ("tier,begin,end,end\na,0,1,2\n", "two columns"),
        ("tier,begin_frame,end_frame\na,0,10\n", "frames. Add the columns begin and end"),
        ("tier,start_ms,duration\na,1000,500\n", "a unit for only one"),
        ("tier,begin,end,end_status\na,0,1,cutt\n", "'cutt' is none of"),
        ("a\t\t00:00:01:05\t00:00:02:00\tx\n", "counts frames"),
    ],
)
def test_bad_tables(load_text, text, message):
    with pytest.raises(FacialScoreError, match=message):
        load_text(text)


def boris(*lines):
    return "\n".join(line.replace("|", "\t") for line in lines) + "\n"


OLD = ["Observation id|play", "", "Time offset (s)|0.0", "variable|value", "age|4", ""]
OLD += ["Time|Media file path|Total length|FPS|Subject|Behavior|Modifier 1|Comment|Status"]
STEPS = [(1, "child", "smile", "START"), (2, "", "bell", "POINT"), (2.5, "child", "look", "START")]
STEPS += [(3, "child", "smile", "STOP"), (4, "child", "look", "STOP")]
OBSERVATION = "Observation id|Observation date|Media duration (s)|FPS|age|Subject|Behavior"


@pytest.mark.parametrize(
    "text",
    [
        boris(*OLD, *(f"{t}|a.mp4|60.0|25.0|{who}|{what}|||{how}" for t, who, what, how in STEPS)),
        boris(
            f"{OBSERVATION}|Behavior type|Time|Image index",
            *(f"play|2024-01-02|60|25|4|{who}|{what}|{how}|{t}|NA" for t, who, what, how in STEPS),
        ),
        boris(
            f"{OBSERVATION}|Behavior type|Start (s)|Stop (s)|Duration (s)",
            "play|2024-01-02|20.0;40.0|25;25|4|child|smile|STATE|1.000|3.000|2.000",
            "play|2024-01-02|20.0;40.0|25;25|4|No focal subject|bell|POINT|2.000|2.000|NA",
            "play|2024-01-02|20.0;40.0|25;25|4|child|look|STATE|2.500|4.000|1.500",
        ),
    ],
)
def test_boris(load_text, rows, text):
    score = load_text(text)
    expected = [("behavior", 2, 2, "bell"), ("child", 1, 3, "smile"), ("child", 2.5, 4, "look")]
    assert sorted(rows(score)) == expected
    assert (score.recording, score.metadata) == ("play", {"age": 4})
    assert (score.tiers["child"].end, score.tiers["child"].fps) == (60, 25)


def test_tables_without_rows(load_text):
    for text in (boris(*OLD), "tier,begin,end,label\n"):
        assert load_text(text).intervals.is_empty()


def test_boris_states_without_a_partner(load_text, rows):
    with pytest.warns(FacialScoreWarning, match="never stop"):
        score = load_text(boris(*OLD, "5|a.mp4|60|25|child|cry|||START"))
    assert rows(score, "end_status") == [("child", 5, 60, "cry", "cut")]
    with pytest.raises(FacialScoreError, match="line 8: this STOP of 'cry' has no partner"):
        load_text(boris(*OLD, "5|a.mp4|60|25|child|cry|||STOP"))
