"""Scoring again never destroys work."""

import polars as pl
import pytest
from attrs import evolve

import facialscore
from facialscore import FacialScoreError
from facialscore.model.pending import pending_path
from facialscore.pipeline import scores

from .conftest import clip, contents


@pytest.fixture
def coded(tmp_path):
    """An input, and its score with a coder's tier that has an event and a column of its own."""
    source, output = clip(tmp_path / "a.csv"), tmp_path / "a.score.json"
    rows = pl.DataFrame({"tier": "coder", "begin": [7.5], "end": 9.0, "label": "joy", "event": 0})
    coding = facialscore.Study.from_tables(rows.with_columns(note=pl.lit("sure")), rows)
    score = facialscore.score(source, subject="p1", metadata={"room": 2})
    facialscore.merge([score, coding], output)
    return source, output


def test_added_tiers_and_metadata_are_carried_over(coded):
    source, output = coded
    for how in ({"smallest": {"mouth.width": 0.5}}, {"parts": "left_corner"}):
        facialscore.score(source, output, metadata={"room": 3}, **how)
        score = facialscore.load(output)
        (row,) = score.intervals.filter(tier="coder").rows(named=True)
        assert (row["begin"], row["label"], row["note"]) == (7.5, "joy", "sure")
        assert score.events.filter(event=row["event"])["label"].to_list() == ["joy"]
        assert score.metadata == {"subject": "p1", "room": 3}
        assert score.tiers["mouth"].subject == "p1"
        assert ("smile" in score.events["label"]) == ("parts" in how)


def test_coding_that_is_still_pending_is_carried_over(coded):
    source, output = coded
    rows = pl.DataFrame({"tier": "second", "begin": [8.0], "end": 9.0, "label": "grin"})
    facialscore.Study.from_tables(rows).scores[0].save(pending := pending_path(output))
    facialscore.score(source, output)
    pending.unlink()
    assert {"coder", "second"} < facialscore.load(output).tiers.keys()


def test_a_moved_input_is_still_the_same_one(coded):
    source, output = coded
    assert "coder" in facialscore.score(source.rename(source.with_name("b.csv")), output).tiers


def test_a_plain_score_of_another_input_gives_way_with_its_metadata(tmp_path):
    facialscore.score(clip(tmp_path / "a.csv"), output := tmp_path / "x.score.json", subject="p1")
    assert facialscore.score(clip(tmp_path / "b.csv", first=0), output).metadata == {}


def other_input(source, output):
    clip(source, first=0)


def two_people(source, output):
    facialscore.merge({"a": (score := facialscore.score(source)), "b": score}, output)


def coded_mouth(source, output):
    score = facialscore.load(output)
    mouth = evolve(score.tiers["mouth"], tracked=False)
    evolve(score, tiers=score.tiers | {"mouth": mouth}).save(output)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (other_input, "made for another input.*coder"),
        (two_people, "a_mouth"),
        (coded_mouth, "a tier 'mouth' of its own"),
        (lambda _, output: output.write_text("My thesis"), "cannot be read as a score"),
        (lambda _, output: output.write_bytes(output.read_bytes()[:-9]), "is damaged"),
    ],
)
def test_work_that_cannot_go_on_is_not_replaced(coded, tmp_path, change, message):
    change(*coded)
    before = contents(tmp_path)
    with pytest.raises(FacialScoreError, match=message):
        facialscore.score(*coded)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("how", "message"), [({"face": 0}, "another input or face"), ({"fps": 60}, "now lasts")]
)
def test_codes_do_not_move_to_another_face_or_clock(coded, tmp_path, how, message):
    before = contents(tmp_path)
    with pytest.raises(FacialScoreError, match=message):
        facialscore.score(*coded, **how)
    assert contents(tmp_path) == before


def test_coding_during_the_run_is_carried_over(tmp_path, monkeypatch):
    facialscore.score(source := clip(tmp_path / "a.csv"), output := tmp_path / "a.score.json")
    rows = pl.DataFrame({"tier": "late", "begin": [8.0], "end": 9.0, "label": "grin"})
    score_track = scores.score_track

    def coded_meanwhile(*arguments):
        facialscore.Study.from_tables(rows).scores[0].save(pending_path(output))
        return score_track(*arguments)

    monkeypatch.setattr(scores, "score_track", coded_meanwhile)
    assert "late" in facialscore.score(source, output).tiers


def test_the_score_that_lends_its_neutral_is_replaced_only_by_its_own_input(tmp_path):
    facialscore.score(rest := clip(tmp_path / "rest.csv"), lender := tmp_path / "rest.score.json")
    with pytest.raises(FacialScoreError, match="would replace an input"):
        facialscore.score(clip(tmp_path / "b.csv", first=0), lender, neutral=lender)
    assert facialscore.score(rest, lender, neutral=lender).recording == "rest"


def test_no_table_replaces_a_score(coded, tmp_path):
    before = contents(tmp_path)
    with pytest.raises(FacialScoreError, match="is a score, which would be lost"):
        facialscore.compare(*coded, segmenters=["lds", "lds:modes=2"])
    assert contents(tmp_path) == before
