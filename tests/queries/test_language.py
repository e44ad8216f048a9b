import polars as pl
import pytest

from facialscore import FacialScoreWarning, Study
from facialscore.queries import quote

from .building import face, plain, rows

SMILES = face(
    mouth=[("smile", 1, 1.5, 3, 4), ("open", 6, 6.2, 6.2, 6.6), ("smile", 10, 10.4, 11, 12)],
    left_eye=[("narrow", 1.1, 1.5, 3, 4), ("blink", 10.2, 10.3, 10.3, 10.5)],
    curves={"mouth.width": lambda t: t / 10},
    metadata={"subject": "s1", "age": 31},
)


@pytest.mark.parametrize(
    ("selector", "spans"),
    [
        ("mouth.smile", [(1, 4), (10, 12)]),
        ("mouth.onset", [(1, 1.5), (6, 6.2), (10, 10.4)]),
        ("mouth.smile.onset", [(1, 1.5), (10, 10.4)]),
        ("mouth.smile.apex", [(1.5, 3), (10.4, 11)]),
        ('"mouth"."smile".offset', [(3, 4), (11, 12)]),
        ("mouth.raise", []),
        ("mouth.raise.onset", []),
        ("mouth.modes", []),
    ],
)
def test_selectors(selector, spans):
    assert rows(SMILES, f"find m = {selector} select m.begin, m.end") == spans


def test_the_usual_columns():
    table = SMILES.query("FIND m = mouth.open  # a comment")
    assert table.to_dicts() == [{"recording": "r", "m.begin": 6, "m.end": 6.6, "m.label": "open"}]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("m.duration", 3),
        ("m.peak - m.begin", 0.5),
        ("-m.duration / 2 + 1s", -0.5),
        ("m.duration / 1 frames", 75),
        ("m.amplitude / m.duration", 0.033333),
        ("m.duration / 0", None),
        ("m.event", 0),
        ("m.subject", "s1"),
        ("recording.age + 1", 32),
        ("recording.duration", 20),
        ("recording.fps", 25),
        ("observed(left_eye)", 20),
        ("min(mouth.width during m)", 0.1),
        ("max(mouth.width during m)", 0.396),
        ("mean(mouth.width during m)", 0.248),
        ("median(mouth.width during m)", 0.248),
        ("sd(mouth.width during m)", 0.087178),
        ("change(mouth.width during m)", 0.296),
        ('m.label matches "^sm"', True),
        ('m.label not in ("open", "smile")', False),
        ("m.side is missing", True),
        ('m.side = "left"', None),
        ("m.duration ≥ 3000 milliseconds and m.label ≠ \u2018open\u2019", True),
        ("m.duration between 3s and 3000ms and not false", True),
    ],
)
@pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
def test_values(value, expected):
    assert rows(SMILES, f"find m = mouth.smile select {value} limit 1") == [(expected,)]


def test_an_onset_span_is_the_same_interval_as_its_phase():
    found = rows(SMILES, "find a = mouth.smile.onset, b = mouth.onset nearest a select b.begin")
    assert found == [(6,), (6,)]


def test_the_tolerance_is_half_of_each_recordings_frame():
    parts = {"mouth": [("smile", 1, 2, 3, 4)], "left_eye": [("narrow", 1.015, 2, 3, 4)]}
    study = Study([face("slow", fps=25, **parts), face("fast", fps=50, **parts)])
    query = "find m = mouth.smile, e = left_eye.narrow where m equals e"
    result = study.ask(query)
    assert result.table["recording"].to_list() == ["slow"]
    assert result.tolerances == {"slow": 0.02, "fast": 0.01}
    assert len(study.query(f"{query} tolerance 15ms")) == 2
    assert study.query(f"{query} and e.begin <= m.begin tolerance 1s").is_empty()


def test_near_equality_is_not_transitive():
    chain = plain(("x", 0, 5, ""), ("y", 0.03, 5, ""), ("z", 0.06, 5, ""))
    query = "find a = x, b = y, c = z where a equals b and b equals c and c finishes a"
    assert len(chain.query(f"{query} tolerance 33ms")) == 1


def test_whole_frames_are_equal_despite_rounding():
    starts = [n / 30 for n in range(30, 60, 4)]
    score = face(fps=30, mouth=[("open", t, t, t, t + 2 / 30) for t in starts])
    assert len(score.query("find m = mouth.open where m.duration >= 2 frames")) == len(starts)
    assert score.query("find m = mouth.open where m.duration > 2 frames").is_empty()


@pytest.mark.parametrize(
    "name", ["eye brows", "next", "optional", 'a "b" \\', "眉", "1", "^.*$", "x.y"]
)
def test_any_name_can_be_quoted(name):
    study = plain((name, 0, 1, name), (name, 1, 2, "other"), **{name: [7, 8]})
    word = quote(name)
    table = study.query(f"find v = {word}.{word} select v.{word} as {word}")
    assert table.columns[1] == name
    assert table.row(0)[1:] == (7,)


def test_a_tables_own_columns():
    study = plain(("x", 0, 1, "a"), ("x", 1, 2, None), sure=[True, False], coder=["k", "k"])
    assert rows(study, "find a = x where a.sure select a.begin, recording.coder") == [(0, "k")]
    assert rows(study, 'find a = x where not a.sure and a.label != "a" select a.begin') == [(1,)]


GROUPS = Study(
    [
        face(
            "a", 10, metadata={"subject": "s"}, mouth=[("smile", 1, 2, 2, 3), ("smile", 4, 5, 5, 8)]
        ),
        face("b", 30, metadata={"subject": "s"}, mouth=[("unknown", 5, 15)]),
        face("c", 10, metadata={"subject": "t"}, mouth=[("open", 1, 2, 2, 3)]),
    ]
)


def test_a_recording_without_a_match_counts_zero():
    query = "find m = mouth.smile group by recording select count(), sum(m.duration), max(m.end)"
    assert GROUPS.query(query).rows() == [("a", 2, 6, 8), ("b", 0, 0, None), ("c", 0, 0, None)]


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("group by recording.subject select count / observed * 60", [("s", 4), ("t", 0)]),
        ("select count(*), mean(m.duration), sd(m.duration)", [(2, 3, 1.414214)]),
        ("select median(m.begin), min(m.begin), recording.duration", [(2.5, 1, 50)]),
        ('where recording.subject = "t" select count(), observed', [(0, 10)]),
        ("group by m.subject select count(), observed", [("s", 2, 30), ("t", 0, 10)]),
        ('where m.subject = "s" select count(), observed', [(2, 30)]),
        ("where recording.duration > 1h select count()", [(0,)]),
        ("where twice > 5s select m.duration as d, 2 * d as twice", [(4, 8)]),
        ("group by m.duration > 3s as long select long, count()", [(False, 1), (True, 1)]),
        ("select m.duration as d order by d desc", [(4,), (2,)]),
        ("select m.begin order by -m.duration limit 1", [(4,)]),
        ("group by recording select count() as n order by n, recording desc limit 1", [(0,)]),
    ],
)
def test_groups_and_order(clauses, expected):
    assert rows(GROUPS, f"find m = mouth.smile {clauses}") == expected


def test_a_rate_by_a_column_that_may_describe_recordings_is_questioned():
    study = plain(("x", 0, 1, ""), ("x", 0, 3, ""), recording=["a", "b"], task=["read", "talk"])
    query = "find a = x group by {}.task select observed"
    assert rows(study, query.format("recording")) == [("read", 1), ("talk", 3)]
    with pytest.warns(FacialScoreWarning, match=r"write recording\.task"):
        assert rows(study, query.format("a")) == [("read", 4), ("talk", 4)]


def test_optional_keeps_the_denominator():
    query = "find m = mouth.smile, optional b = left_eye.blink where b during m"
    assert rows(SMILES, f"{query} select m.begin, b.begin") == [(1, None), (10, 10.2)]
    assert rows(SMILES, f"{query} select count(b) / count()") == [(0.5,)]
    assert rows(SMILES, f"{query} and b is missing select m.begin") == [(1,)]


def test_a_result_gives_each_variable_of_each_match():
    result = SMILES.ask(
        "find m = mouth.smile, optional b = left_eye.blink where b during m order by m.end desc"
    )
    columns = "match", "variable", "tier", "begin", "end", "event"
    assert result.matches().select(columns).rows() == [
        (0, "m", "mouth", 10, 12, 2),
        (0, "b", "left_eye", 10.2, 10.5, 4),
        (1, "m", "mouth", 1, 4, 0),
    ]
    assert rows(result.with_tier("hit", "b"), "find h = hit") == [(10.2, 10.5, "hit")]


@pytest.mark.parametrize(
    "where",
    [
        "a before b and b before a",
        "a meets b and a intersects b",
        "a during b and b.begin - a.begin > 1s",
        "(a before b or a meets b) and b.end < a.begin - 1s",
        "a.duration between 2s and 1s",
    ],
)
def test_a_query_that_can_never_match_says_so(where):
    with pytest.warns(FacialScoreWarning) as caught:
        assert SMILES.query(f"find a = mouth, b = left_eye where {where}").is_empty()
    assert "can never match" in str(caught[0].message)


def test_a_window_narrower_than_a_frame_gets_a_warning(recwarn):
    query = "find a = mouth.smile, b = left_eye.narrow where b.begin - a.begin between 80ms and "
    SMILES.query(f"{query} 120ms")
    assert not recwarn
    with pytest.warns(FacialScoreWarning, match="30ms wide, but a frame lasts 40ms"):
        SMILES.query(f"{query} 110ms")


@pytest.mark.parametrize(
    "where",
    [
        "b during a or b overlapped_by a",
        "not (b before a or b after a)",
        "abs(b.end - a.end) + abs(b.begin - a.begin) < 1s",
        "overlap(a, b) > 0s",
        "b.begin between a.begin and a.end + a.duration / 2",
        "exists (c = y where c meets b) and b finishes a",
    ],
)
def test_no_cross_product_where_a_window_exists(where):
    """Pairing these 40,000 intervals with as many again is past the limit."""
    begin = pl.int_range(40_000, eager=True).cast(float)
    tiers = [
        pl.DataFrame({"tier": t, "begin": begin + (t == "y") / 4, "end": begin + 1}) for t in "xy"
    ]
    long = pl.DataFrame({"tier": "y", "begin": [-1.0], "end": [5e4]})
    study = Study.from_tables(pl.concat([*tiers, long]))
    query = f"find a = x, b = y where {where} select count()"
    assert "every pair" not in study.explain(query)
    assert study.query(query).item() < 4 * len(begin)


def test_the_plan_follows_the_windows():
    plan = SMILES.explain(
        "find a = mouth, c = mouth.smile, b = left_eye "
        "where b.begin - a.begin between 0s and 1s and c.begin - b.begin between 1s and 2s"
    )
    assert "every pair" not in plan
    assert plan.startswith("1. c = mouth.smile (2 intervals)")
