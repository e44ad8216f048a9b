import json

import pytest

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning, ReadingJob
from facialscore_plugins.readers.intervals import READERS


def samples(data, *extensions):
    facts = json.loads((data / "formats" / "facts.json").read_text())
    found = [each for each in facts if each["file"].endswith(extensions)]
    assert found
    return [(facialscore.load(data / "formats" / each["file"]), each["facts"]) for each in found]


def counts(score):
    return {name: (score.intervals["tier"] == name).sum() for name in score.tiers}


def test_real_elan_files(data):
    for score, facts in samples(data, ".eaf", ".tsv"):
        assert counts(score) == facts["per_tier"]
        assert round(score.duration * 1000) == facts.get("last_ms", 17570)


@pytest.mark.filterwarnings("ignore:.*several tiers")
def test_real_textgrids(data):
    for score, facts in samples(data, ".TextGrid"):
        sizes = [int(tier.rpartition("/")[2]) for tier in facts["tiers_name_kind_total_nonempty"]]
        assert list(counts(score).values()) == sizes
        assert score.duration >= facts["xmax"]


def test_no_reader_claims_other_files(data, tmp_path):
    (tmp_path / "junk").write_bytes(bytes(range(256)) * 9)
    (tmp_path / "cut.parquet").write_bytes(b"PAR1 and no more")
    (tmp_path / "labels.csv").write_text("recording,label,begin,end\na,posed,1,2\n")
    (tmp_path / "emg.csv").write_text("p1,0.1,0.5,0.7,0.2\np1,0.2,0.6,0.1,0.9\n")
    others = [*data.glob("formats/*.csv"), *data.glob("formats/*.pts"), *data.glob("video/*")]
    for path in [*others, *tmp_path.iterdir(), data / "buhmap" / "labels.csv"]:
        job = ReadingJob(path, "other")
        assert not [each.name for each in READERS if each.load(each.recognises)(job)], path


def eaf(slots, tiers, header="", prologue=""):
    order = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}" {"" if time is None else f"TIME_VALUE={str(time)!r}"}/>'
        for n, time in enumerate(slots)
    )
    body = "".join(
        f'<TIER TIER_ID="{name}">{"".join(marks)}</TIER>' for name, marks in tiers.items()
    )
    return (
        f"{prologue}<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER>"
        f"<TIME_ORDER>{order}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"
    )


def mark(text, links, kind="ALIGNABLE"):
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    inner = f'<{kind}_ANNOTATION ANNOTATION_ID="{text}" {links}>{value}</{kind}_ANNOTATION>'
    return f"<ANNOTATION>{inner}</ANNOTATION>"


def timed(text, first, last):
    return mark(text, f'TIME_SLOT_REF1="t{first}" TIME_SLOT_REF2="t{last}"')


def child(text, parent, previous=None):
    after = f' PREVIOUS_ANNOTATION="{previous}"' if previous else ""
    return mark(text, f'ANNOTATION_REF="{parent}"{after}', "REF")


def test_times_that_elan_does_not_state(load_text, rows):
    tiers = {
        "gloss": [child("g", "y")],
        "parts": [child("y", "c", "x"), child("x", "c")],
        "words": [timed("a", 0, 2), timed("b", 2, 3), timed("c", 3, 4)],
        "other": [timed("o", 1, 4)],
    }
    header = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///talk.mp4" TIME_ORIGIN="10000"/>'
    score = load_text(eaf([0, 100, None, None, 3000], tiers, header), "a.eaf")
    guessed, measured = "interpolated", "measured"
    assert rows(score, "begin_status", "end_status")[:6] == [
        ("gloss", 12.5, 13, "g", guessed, measured),
        ("parts", 12, 12.5, "x", guessed, guessed),
        ("parts", 12.5, 13, "y", guessed, measured),
        ("words", 10, 11, "a", measured, guessed),
        ("words", 11, 12, "b", guessed, guessed),
        ("words", 12, 13, "c", guessed, measured),
    ]
    assert score.tiers["words"].begin == score.tiers["words"].offset == 10


def test_annotations_without_a_parent_are_counted(load_text, rows):
    tiers = {"a": [timed("x", 0, 1)], "b": [child("y", "z"), child("z", "y")]}
    with pytest.warns(FacialScoreWarning, match="2 annotations"):
        assert rows(load_text(eaf([0, 500], tiers), "a.eaf")) == [("a", 0, 0.5, "x")]


GRID = (
    'File type = "ooTextFile"\r\nObject class = "TextGrid"\r\n-1 2 <exists> 2 ! two tiers\r\n'
    '"IntervalTier" "a" -1 2 3\r\n-1 -0.5 ""\r\n-0.5 1e-3 "say ""hi""!\r\n[2]"\r\n0.001 2 ""\r\n'
    '"TextTier" "none" -1 2 0\r\n'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_textgrid(load_text, rows, encoding):
    score = load_text(GRID, "a.txt", encoding)
    assert rows(score) == [("a", -0.5, 0.001, 'say "hi"!\n[2]')]
    assert [(t.name, t.begin, t.end) for t in score.tiers.values()] == [
        ("a", -1, 2),
        ("none", -1, 2),
    ]


def test_repeated_tier_names_are_numbered_past_those_in_use(load_text):
    tiers = "".join(f'"TextTier" "{name}" 0 1 0\n' for name in ("a", "a", "a_2", "a"))
    with pytest.warns(FacialScoreWarning, match="several tiers 'a'"):
        score = load_text(f'File type = "ooTextFile"\n"TextGrid" 0 1 4\n{tiers}', "a.TextGrid")
    assert list(score.tiers) == ["a", "a_3", "a_2", "a_4"]


ENTITY = '<!DOCTYPE ANNOTATION_DOCUMENT [<!ENTITY e "expanded">]>'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (eaf([0, 1], {"a": [timed("&e;", 0, 1)]}, prologue=ENTITY), "not expanded"),
        (eaf([0, 1], {"a": [timed("x", 0, 1)]})[:-40], "damaged"),
        (eaf([9, 1], {"a": [timed("x", 0, 1)]}), "runs from 0.009 s to 0.001 s"),
        (eaf([0, "soon"], {"a": [timed("x", 0, 1)]}), "no number"),
        (GRID[:-30], "damaged in the tier 'a'"),
        (GRID.replace("2 3", "2 2"), "damaged in the tier 'a'"),
        (GRID.replace("<exists> 2", "<exists> 1"), "more than its sizes say"),
        ("ooBinaryFile\x08TextGrid\0\0", "Save as text file"),
    ],
)
def test_bad_files(load_text, text, message):
    with pytest.raises(FacialScoreError, match=message):
        load_text(text, "bad.txt")
