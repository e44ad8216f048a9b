import pytest

import facialscore
from facialscore import FacialScoreWarning, Study

from .building import face, plain, rows

SMILES = [("smile", 1, 2, 3, 4), ("smile", 8, 9, 10, 11), ("smile", 14, 15, 16, 17)]
LOST = face(mouth=SMILES, left_eye=[("blink", 2, 2.1, 2.1, 2.3), ("unknown", 9, 14)])


def test_not_exists_does_not_claim_an_unknown_stretch():
    query = "find m = mouth.smile where not exists (b = left_eye.blink where b intersects m)"
    assert rows(LOST, f"{query} select m.begin") == [(14,)]
    assert LOST.ask(query).lost == 1
    with pytest.warns(FacialScoreWarning, match="Left out 1 row"):
        LOST.query(query)


def test_optional_does_not_claim_it_either():
    result = LOST.ask("find m = mouth.smile, optional b = left_eye.blink where b during m")
    assert result.table.select("m.begin", "b.begin").rows() == [(1, 2), (14, None)]
    assert result.lost == 1


def test_unknown_stretches_can_be_asked_about():
    query = "find m = mouth.smile where not exists (u = left_eye.unknown where u intersects m)"
    assert rows(LOST, f"{query} select m.begin") == [(1,), (14,)]
    assert rows(LOST, "find u = left_eye.unknown select u.duration, observed") == [(5, 15)]


def test_a_saved_tier_is_unknown_where_its_sources_were(tmp_path):
    score = face(
        mouth=[*SMILES[:2], ("unknown", 12, 13), SMILES[2], ("unknown", 18, 19)],
        left_eye=[("blink", 2, 2.1, 2.1, 2.3), ("unknown", 9, 14)],
    )
    query = "find m = mouth.smile where exists (b = left_eye.blink where b during m)"
    score.ask(query).save_tier("both", tmp_path)
    saved = facialscore.load(tmp_path)
    assert rows(saved, "find u = both.unknown select u.begin, u.end") == [(9, 14), (18, 19)]
    assert rows(saved, "find x = both select count(), observed") == [(1, 14)]
    result = saved.ask("find m = mouth.smile where not exists (x = both where x intersects m)")
    assert (result.table["m.begin"].to_list(), result.lost) == ([14], 1)


def test_a_part_that_was_not_tracked_is_unknown():
    study = Study([face("eyes", mouth=SMILES, left_eye=[]), face("none", mouth=SMILES)])
    result = study.ask(
        "find m = mouth.smile where not exists (b = left_eye.blink where b during m)"
    )
    assert (set(result.table["recording"]), result.lost) == ({"eyes"}, 3)


CUT = face(
    mouth=[("smile", 0, 1, 2, 3), ("smile", 6, 7, 8, 8), ("unknown", 8, 9)],
    left_eye=[("narrow", 0.1, 1, 2, 3), ("blink", 6.1, 6.2, 6.2, 6.4), ("blink", 15, 15, 15, 16)],
)


def test_a_cut_end_never_enters_a_lag():
    pairs = "find m = mouth.smile, e = left_eye.onset"
    for test in "e.begin - m.begin between 0s and 1s", "not abs(e.begin - m.begin) > 1s":
        result = CUT.ask(f"{pairs} where {test}")
        assert (result.table["m.begin"].to_list(), result.lost) == ([6], 1)
    result = CUT.ask("find m = mouth.smile select m.begin, m.duration, m.observed")
    assert result.table.drop("recording").rows() == [(0, None, 3), (6, None, 2)]
    assert (result.lost, result.blanks) == (0, 2)
    assert rows(CUT, "find m = mouth.smile select sum(m.duration)") == [(None,)]


def test_what_holds_wherever_a_cut_end_lies_is_true():
    query = "find m = mouth.smile, b = left_eye.blink where m.begin > 5s and "
    assert rows(CUT, f"{query} b during m select b.begin, overlap(b, m)") == [(6.1, 0.3)]
    assert rows(CUT, f"{query} b after m select b.begin") == [(15,)]


def test_next_does_not_leap_an_unknown_stretch():
    blinks = [("blink", t, t + 0.1, t + 0.1, t + 0.3) for t in (1, 3, 9)]
    score = face(left_eye=[*blinks[:2], ("unknown", 5, 6), blinks[2]])
    result = score.ask(
        "find a = left_eye.blink, b = left_eye.blink next a select b.begin - a.begin as gap"
    )
    assert (result.table["gap"].to_list(), result.lost) == ([2], 1)


def test_one_to_one_minds_a_hidden_rival():
    score = face(mouth=[("smile", 1, 2, 2, 3), ("unknown", 4, 7)], left_eye=[("blink", 5, 5, 5, 6)])
    query = "find m = mouth.smile, b = left_eye.blink nearest m"
    assert (score.ask(query).lost, score.ask(f"{query} one to one").lost) == (0, 1)


def test_an_interpolated_end_is_ordered_but_not_measured():
    study = plain(("x", 0, 1, ""), ("y", 2, 3, ""), begin_status=["measured", "interpolated"])
    query = "find a = x, b = y where a before b select b.begin - a.end, b.end - a.end"
    assert rows(study, query) == [(None, 2)]


def test_a_curve_is_not_read_at_a_cut_end():
    score = face(mouth=[("smile", 0, 1, 2, 3)], curves={"mouth.width": lambda t: t})
    values = ", ".join(f"{f}(mouth.width during m)" for f in ("first", "change", "last", "max"))
    assert rows(score, f"find m = mouth.smile select {values}") == [(None, None, 2.96, 2.96)]


def test_a_curve_has_no_statistic_across_unknown_frames():
    gap = {"left_eye.aperture": lambda t: t + [float("nan") if 9 < each < 14 else 0 for each in t]}
    score = face(mouth=SMILES, curves=gap)
    result = score.ask("find m = mouth.smile where min(left_eye.aperture during m) > 0")
    assert (result.table["m.begin"].to_list(), result.lost) == ([1, 14], 1)
