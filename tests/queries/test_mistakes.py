import random
import re
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

from facialscore import FacialScoreError, FacialScoreWarning, Study

from .building import face, plain
from .test_cookbook import FACE

SCORE = face(mouth=[("smile", 1, 2, 3, 4)], nose=[], curves={"mouth.width": lambda t: t})
TWO = "find a = mouth, b = nose"


@pytest.mark.parametrize(
    ("query", "marked", "message"),
    [
        ("find a = mouht", "mouht", "Did you mean 'mouth'?"),
        ("find a = mouth.smiel", "smiel", "Did you mean 'smile'?"),
        ("find a = mouth.smile.onsett", "onsett", "Did you mean 'onset'"),
        (f"{TWO}\nwhere a durng b", "durng", "Line 2, column 9"),
        (f"{TWO} where a overlaps_by b", "overlaps_by", "Did you mean 'overlap"),
        (f"{TWO} were a before b", "were", "Did you mean 'where'?"),
        (f"{TWO} where a before c", "c", "No variable 'c'"),
        (f"{TWO} where a.duration > 200", "200", "needs a unit"),
        (f"{TWO} where b.begin - a.end between 0 and 1s", "0", "needs a unit"),
        (f"{TWO} nearest a within 1", "1", "needs a unit"),
        (f"{TWO} tolerance 33", "33", "needs a unit"),
        (f"{TWO} where a.duration", "a.duration", "a condition is needed"),
        (f"{TWO} where a.label = smile", "smile", "Text needs quotes"),
        (f"{TWO} where a.label = 'smile", "'", "never closed"),
        (f"{TWO} where a.label ~ '('", "'('", "unclosed group"),
        (f"{TWO} select a.durration", "durration", "Did you mean 'duration'?"),
        (f"{TWO} select recording.subjct", "subjct", "Did you mean 'subject'?"),
        (f"{TWO} select max(mouth.widht during a)", "mouth.widht", "'mouth.width'"),
        (f"{TWO} select meen(a.duration)", "meen", "Did you mean 'mean'"),
        (f"{TWO} select a.begin, count()", "a.begin", "many values in a group"),
        (f"{TWO} select a.end as x, b.end as x", "b.end as x", "Two columns"),
        (f"{TWO} where count() > 1", "count()", "belongs in 'select'"),
        (f"{TWO} order by 1", "1", "Name a column"),
        (f"{TWO} where a.label = '\udce9'", " ", "not UTF-8"),
        (f"{TWO} limit 1 limit 2", "limit 2", "given twice"),
        ("find a = mouth, a = nose", "a = nose", "is taken"),
        ("find optional a = mouth", "optional a = mouth", "cannot be optional"),
        ("find a = smile", "smile", "Did you mean mouth.smile or nose.smile?"),
        ("find mouth.smile", ".", "as in 'm = mouth.smile'"),
        ("find a = mouth.onset.smile", "onset", "Write mouth.smile.onset."),
        (f"{TWO} group by subject", "subject", "a.subject or b.subject or recording.subject."),
        (f"{TWO} select average(a.duration)", "average", "Did you mean 'mean'?"),
        (f"{TWO} select a.start", "start", "Did you mean 'begin'?"),
        (f"{TWO} select 'a.end'", "'a.end'", "without quotes"),
        (f"{TWO} where a.begin after b.end", "a.begin after b.end", "two whole intervals"),
        (f"{TWO} where a.duration > 0,5s", ",", "with a point"),
        (f"{TWO} where 1s < a.duration <= 2s", "<=", "x between"),
        (f"{TWO} where a within 1s of b", "within", "limit a lag"),
        (f"{TWO} where true & true", "&", "Write 'and'"),
        (f"{TWO} where n > 1 select count() as n", "n", "one at a time"),
        (f"{TWO} where", "", "ends too soon. Expected"),
    ],
)
def test_an_error_points_at_its_place(query, marked, message):
    with pytest.raises(FacialScoreError) as caught:
        SCORE.query(query)
    first, line, caret = str(caught.value).split("\n")
    assert message in first
    assert line[caret.index("^") : len(caret)] == marked


def test_frames_need_a_rate():
    with pytest.raises(FacialScoreError, match="no frame rate"):
        plain(("x", 0, 1, "")).query("find a = x where a.duration > 2 frames")


@pytest.mark.parametrize(
    ("test", "meant"),
    [
        ("a.label = 'smiel'", "smile"),
        ("'Onset' = a.phase", "onset"),
        ("a.end_status != 'Cut'", "cut"),
        ("a.subject = 'S1'", "s1"),
        ("recording.subject in ('s1', 's1 ')", "s1"),
        ("recording = 'R'", "r"),
    ],
)
def test_misspelt_text_in_a_test_is_questioned(test, meant):
    with pytest.warns(FacialScoreWarning, match=f"Did you mean '{meant}'") as caught:
        FACE.ask(f"find a = mouth where {test} and a.phase != 'shift'")
    assert len(caught) == 1


@pytest.mark.parametrize(
    "query",
    [
        "find a = mouth " + "#" * 10_000,
        f"{TWO} where {'(' * 33}a before b{')' * 33}",
        f"{TWO} where {'not ' * 2000} a before b",
        f"{TWO} select 1{'+1' * 4000}",
        f"{TWO} select 1 as n0" + "".join(f", n{n} + n{n} as n{n + 1}" for n in range(99)),
        f"{TWO} select 1 as n0" + "".join(f", n{n}{'+1' * 99} as n{n + 1}" for n in range(9)),
    ],
    ids=["length", "brackets", "negations", "sums", "doubling names", "nested names"],
)
def test_a_query_past_a_limit_is_refused(query):
    with pytest.raises(FacialScoreError, match="limit of"):
        SCORE.query(query)


def test_a_query_at_the_limits_runs():
    study = plain(*[("x", n, n + 1, "") for n in range(101)])
    chain = ", ".join(f"v{n + 1} = x next v{n}" for n in range(99))
    assert len(study.query(f"find v0 = x, {chain}")) == 2
    with pytest.raises(FacialScoreError, match="100 variables"):
        study.query(f"find v0 = x, {chain}, more = x")
    assert study.query(f"find a = x select 1{'+1' * 110} as n, n{'+1' * 110} as m")["m"][0] == 221
    assert len(study.query(f"find a = x where {'abs(' * 32}a.begin{')' * 32} < 2s")) == 2
    nested = "".join(f" where exists (v{n + 1} = x next v{n}" for n in range(32))
    assert len(study.query(f"find v0 = x{nested}{')' * 32}")) == 69


def test_too_many_rows_are_refused():
    begin = pl.int_range(30_000, eager=True)
    study = Study.from_tables(pl.DataFrame({"tier": "x", "begin": begin, "end": begin + 1}))
    with pytest.raises(FacialScoreError, match="500,000,000 pairs"):
        study.query("find a = x, b = x")
    with pytest.raises(FacialScoreError, match="more than 1,000 matches"):
        study.query("find a = x", max_rows=1000)
    first = study.query("find a = x where not exists (b = x where b.end <= a.begin)")
    assert first["a.begin"].to_list() == [0]


@pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_garbled_query_never_crashes(count=800):
    docs = "".join(p.read_text() for p in (Path(__file__).parents[2] / "docs").glob("[cq]*.md"))
    queries = re.findall(r"```query\n(.*?)```", docs, re.DOTALL)
    queries = [re.findall(r'"[^"]*"|\w+(?:\.\w+)*(?:\(\))?|[<>]=|\S', each) for each in queries]
    words = [word for each in queries for word in each]
    words += [
        "true",
        "is missing",
        "optional",
        "group by",
        "order by",
        "limit 0",
        "0",
        "/ 0",
        "'x'",
    ]
    dice, answered, study = random.Random(1), 0, Study([FACE])
    for _ in range(count):
        query = list(dice.choice(queries))
        place = dice.randrange(len(query))
        query[place : place + dice.randint(0, 2)] = dice.choices(
            dice.choice([words, query]), k=dice.randint(0, 1)
        )
        with suppress(FacialScoreError):
            study.query(" ".join(query))
            answered += 1
    assert answered > count / 20
