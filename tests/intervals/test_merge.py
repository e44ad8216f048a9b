import attrs
import numpy as np
import pytest

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning


def test_two_people(tracked, cli, tmp_path):
    for name in "ab":
        attrs.evolve(tracked, metadata={"subject": name}).save(tmp_path / f"{name}.score.json")
    sources = sorted(tmp_path.iterdir())
    both = tmp_path / "both.score.json"
    done = cli("merge", *sources, "--prefix", "a,b", "--offset", "0,-250ms", "-o", both)
    assert done.returncode == 0, done.stderr
    merged = facialscore.load(both)
    for table, time in [("intervals", "end"), ("events", "peak"), ("mode_runs", "begin")]:
        a, b = (getattr(merged, table).filter(tier=f"{who}_mouth")[time] for who in "ab")
        assert len(a) and np.allclose(a - b, 0.25)
    a, b = merged.curves["a_mouth.width"], merged.curves["b_mouth.width"]
    assert np.allclose(a.times - b.times, 0.25) and np.array_equal(a.values, b.values, True)
    linked = merged.intervals.join(merged.events, on="event")
    assert len(linked) and linked["tier"].equals(linked["tier_right"])
    assert merged.metadata == {"a_subject": "a", "b_subject": "b"}
    tier = merged.tiers["b_mouth"]
    assert (tier.subject, tier.offset, tier.begin, tier.tracked) == ("b", -0.25, -0.25, True)


def test_an_imported_tier_is_observed_to_the_end(smile, load_text):
    coded = load_text("tier,begin,end,label\nwords,0.2,0.5,hello\n")
    assert facialscore.merge([smile, coded]).tiers["words"].end == 6
    grid = (
        'File type = "ooTextFile"\n"TextGrid" 0 2 <exists> 1 "IntervalTier" "words" 0 2 1 0 2 "a"'
    )
    excerpt = facialscore.merge([smile, load_text(grid, "a.TextGrid")], offsets=[0, 1])
    assert (excerpt.tiers["words"].begin, excerpt.tiers["words"].end) == (1, 3)


def test_recordings_are_matched_by_name(smile, load_text, tmp_path):
    for name in ("one", "two", "three"):
        attrs.evolve(smile, recording=name, metadata={}).save(tmp_path / f"in/{name}.score.json")
    load_text("recording,subject,tier,begin,end\none,p1,a,1,2\ntwo,p2,a,3,4\nfour,p2,a,0,1\n")
    with pytest.warns(FacialScoreWarning) as warnings:
        facialscore.merge([tmp_path / "in", tmp_path / "coded.csv"], tmp_path / "out")
    assert ["(three)" in str(warnings[0].message), "(four)" in str(warnings[1].message)] == [1, 1]
    study = facialscore.load(tmp_path / "out")
    assert study["two"].metadata == {"subject": "p2"} and list(study["three"].tiers) == ["mouth"]
    assert study["two"].intervals.filter(tier="a")["begin"].to_list() == [3]
    with (
        pytest.warns(FacialScoreWarning),
        pytest.raises(FacialScoreError, match="replace an input"),
    ):
        facialscore.merge([tmp_path / "in", tmp_path / "coded.csv"], tmp_path / "in")


def test_both_videos_stay_in_step_in_elan(smile, tmp_path):
    people = {}
    for name in "ab":
        (video := tmp_path / f"{name}.mp4").touch()
        people[name] = attrs.evolve(smile, provenance={"video": {"path": str(video)}})
    with pytest.warns(FacialScoreWarning, match="starts 0.5 s after"):
        merged = facialscore.merge(people, tmp_path / "both.eaf", offsets=[0, -0.5])
    back = facialscore.load(tmp_path / "both.eaf")
    assert back.intervals.equals(merged.intervals)
    assert [each["offset"] for each in back.provenance["media"]] == [0, -0.5]


def test_mistakes(smile, tmp_path):
    smile.save(path := tmp_path / "talk.score.json")
    for how, message in [
        ({}, "both give talk a tier 'mouth'. Give each source its own prefix"),
        ({"prefixes": ["a"]}, "2 sources need 2 prefixes"),
        ({"prefixes": "ab", "offsets": [0, float("nan")]}, "number of seconds"),
        ({"prefixes": "ab", "output": path}, "would replace an input"),
    ]:
        with pytest.raises(FacialScoreError, match=message):
            facialscore.merge([path, path], **how)
