"""A coder's edits, made here with independent libraries that rewrite the whole file."""

import polars as pl
import pympi
import pytest
from praatio import textgrid

import facialscore
from facialscore import FacialScoreError

pytestmark = pytest.mark.filterwarnings("ignore:Parsing unknown version")


class Elan:
    extension = "eaf"

    def __init__(self, path):
        self.file = pympi.Eaf(path)

    def change(self, tier, number, begin=None, end=None, text=None):
        marks = self.file.tiers[tier][0]
        name = list(marks)[number]
        first, last, old, _ = marks[name]
        marks[name] = (first, last, text or old, None)
        for slot, time in ((first, begin), (last, end)):
            if time is not None:
                self.file.timeslots[slot] = round(time * 1000)

    def add(self, tier, begin, end, text):
        self.file.add_annotation(tier, round(begin * 1000), round(end * 1000), text)

    def delete(self, tier, number):
        marks, children = self.file.tiers[tier][0], self.file.tiers[f"{tier} details"][1]
        del marks[name := list(marks)[number]]
        del children[next(key for key, child in children.items() if child[0] == name)]

    def shift(self, seconds):
        self.file.timeslots = {k: v + round(seconds * 1000) for k, v in self.file.timeslots.items()}

    def rename(self, old, new):
        self.file.rename_tier(old, new)

    def save(self, path):
        self.file.to_file(path)


class Praat:
    extension = "TextGrid"

    def __init__(self, path):
        grid = textgrid.openTextgrid(path, False)
        self.tiers = {tier.name: [list(each) for each in tier.entries] for tier in grid.tiers}

    def change(self, tier, number, begin=None, end=None, text=None):
        marks = self.tiers[tier]
        old = marks[number][:]
        marks[number] = [begin or old[0], end or old[1], text or old[2]]
        for other in marks:  # neighbours share their boundary
            if begin and other[1] == old[0]:
                other[1] = begin
            if end and other[0] == old[1]:
                other[0] = end

    def add(self, tier, begin, end, text):
        self.tiers[tier].append([begin, end, text])

    def delete(self, tier, number):
        del self.tiers[tier][number]

    def shift(self, seconds):
        for marks in self.tiers.values():
            for mark in marks:
                mark[:-1] = [time + seconds for time in mark[:-1]]

    def rename(self, old, new):
        self.tiers = {new if name == old else name: marks for name, marks in self.tiers.items()}

    def save(self, path):
        grid = textgrid.Textgrid()
        for name, marks in self.tiers.items():
            kind = textgrid.PointTier if name == "facialscore" else textgrid.IntervalTier
            grid.addTier(kind(name, marks, 0, 20))
        grid.save(path, "short_textgrid", includeBlankSpaces=True)


@pytest.fixture(params=[Elan, Praat])
def editor(request, smile, tmp_path):
    path = tmp_path / f"talk.{request.param.extension}"
    facialscore.export(smile, path)
    editor = request.param(path)

    def result():
        editor.save(path)
        score = facialscore.load(path)
        score.save(tmp_path / "valid.score.json")
        return score

    editor.result = result
    return editor


def shape(score):
    return score.events.select("label", "begin", "onset_end", "offset_begin", "end").rows()


@pytest.mark.parametrize("time", [0.5, 1.15])
def test_a_moved_boundary_moves_its_event_and_its_neighbour(editor, time):
    editor.change("mouth", 1, begin=time)
    score = editor.result()
    assert shape(score) == [("smile", time, 1.2004, 3, 4)]
    assert score.intervals["end"][0] == time and score.tiers["mouth"].tracked
    assert score.intervals["begin_sd"].to_list()[1:3] == [None, 0.01]


def test_a_moved_event_moves_its_phase(editor):
    editor.change("mouth events", 0, end=4.5)
    assert editor.result().intervals["end"].to_list() == [1, 1.2004, 3, 4.5, 6]


def test_a_new_label_reaches_the_phases(editor):
    editor.change("mouth events", 0, text="pucker")
    score = editor.result()
    assert score.intervals["label"].to_list() == [None, *["pucker"] * 3, None]
    assert score.events.select("event", "side", "peak").row(0) == (7, "left", 2)


def test_a_retyped_phase_reshapes_its_event(editor):
    editor.change("mouth", 2, text="onset")
    assert shape(editor.result()) == [("smile", 1, 3, 3, 4)]


def test_a_deleted_event_leaves_no_label(editor):
    editor.delete("mouth events", 0)
    score = editor.result()
    assert score.events.is_empty() and score.intervals["label"].null_count() == 5


def test_an_event_drawn_into_a_rest(editor):
    editor.change("mouth", 4, end=5)
    for begin, end, phase in [(5, 5.2, "onset"), (5.2, 5.5, "offset"), (5.5, 6, "rest")]:
        editor.add("mouth", begin, end, phase)
    editor.add("mouth events", 5, 5.5, "pucker")
    score = editor.result()
    assert shape(score) == [("smile", 1, 1.2004, 3, 4), ("pucker", 5, 5.2, 5.2, 5.5)]
    assert score.intervals["event"].to_list()[4:] == [None, 8, 8, None]
    assert score.intervals["end_status"].to_list() == [*["measured"] * 7, "cut"]


def test_joined_phases(editor):
    editor.delete("mouth", 2)
    editor.change("mouth", 1, end=3)
    score = editor.result()
    assert shape(score) == [("smile", 1, 3, 3, 4)] and score.tiers["mouth"].tracked


def test_a_shift_of_everything_keeps_the_details(editor):
    editor.shift(10)
    score = editor.result()
    times = score.events.select("begin", "onset_end", "peak", "end").row(0)
    assert times == pytest.approx((11, 11.2, 12, 14), abs=1e-3)
    assert score.intervals["begin_status"][0] == "cut" and score.intervals["begin_sd"][1] == 0.01


def test_a_renamed_tier_keeps_its_events(editor):
    editor.rename("mouth", "lips")
    score = editor.result()
    assert list(score.tiers) == ["lips"] and score.events["tier"].to_list() == ["lips"]
    assert score.intervals["begin_status"][0] == "cut"


@pytest.mark.parametrize("extension", ["eaf", "TextGrid", "csv"])
@pytest.mark.parametrize("damage", [(":2.0,", ":2.0:"), (":2.0,", ":[1],"), (":7,", ":[7],")])
def test_damaged_details_are_named(smile, tmp_path, extension, damage):
    facialscore.export(smile, path := tmp_path / f"talk.{extension}")
    path.write_text(path.read_text().replace(*damage))
    with pytest.raises(FacialScoreError, match="damaged"):
        facialscore.load(path)


def test_a_time_edited_in_a_table_reaches_the_event(smile, tmp_path):
    facialscore.export(smile, path := tmp_path / "talk.csv")
    pl.read_csv(path).with_columns(pl.col("begin", "end").replace(1.0, 0.9)).write_csv(path)
    assert shape(facialscore.load(path)) == [("smile", 0.9, 1.2004, 3, 4)]
