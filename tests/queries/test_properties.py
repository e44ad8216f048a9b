import os
import random
from collections import Counter

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from facialscore import Score, Study, Tier
from facialscore.queries.engine import setting, sweep

from .oracle import RELATIONS, Interval, Writer, relation

pytestmark = pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
seeds = st.integers(0, 2**32)
EXAMPLES = int(os.environ.get("QUERY_EXAMPLES", "300"))


def tiers(end):
    return [Tier(name, 0, end / 1000, labels=("p", "q")) for name in "xyz"]


def table(intervals):
    rows = pl.DataFrame(intervals, Interval.__annotations__, orient="row")
    return rows.with_columns(pl.col("begin", "end") / 1000)


def crowded(dice):
    """Points, ties, overlaps and the odd very long interval, in no order."""
    begins = [10 * dice.randint(0, 9) for _ in range(dice.randint(0, 14))]
    lengths = dice.choices([0, 10, 10, 20, 30, 50, 900], k=len(begins))
    return [
        Interval(begin, begin + length, number, dice.choice("xyz"), dice.choice("pq"))
        for number, (begin, length) in enumerate(zip(begins, lengths, strict=True))
    ]


@settings(max_examples=EXAMPLES)
@given(seeds)
def test_a_query_equals_its_brute_force_evaluation(seed):
    dice = random.Random(seed)
    recordings = {name: crowded(dice) for name in "abc"}
    study = Study(Score(name, tiers(1000), table(rows)) for name, rows in recordings.items())
    query = Writer(dice)
    expected = [(name, *row) for name, rows in recordings.items() for row in query.answer(rows)]
    with pytest.MonkeyPatch.context() as patch:
        if seed % 3 == 0:
            patch.setattr(setting, "_BLOCK", 4)
            patch.setattr(sweep, "_CHUNK", 7)
        result = study.ask(query.text("number"))
    assert Counter(result.table.rows()) == Counter(expected), query.text("number")
    assert result.lost == 0


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 8)), min_size=2, max_size=12),
    st.integers(0, 6),
)
@example([(0, 0), (0, 0), (0, 1), (1, 0), (1, 1), (2, 0)], 1)
def test_exactly_one_relation_holds_for_any_pair(spans, tolerance):
    intervals = [Interval(b, b + length, n, "x", "p") for n, (b, length) in enumerate(spans)]
    tests = ", ".join(f"a {name} b as {name}" for name in [*RELATIONS, "intersects"])
    found = Score("r", tiers(20), table(intervals)).query(
        f"find a = x, b = x select a.number, b.number, {tests} tolerance {tolerance}ms"
    )
    assert len(found) == len(spans) * (len(spans) - 1)
    for row in found.iter_rows(named=True):
        expected = relation(intervals[row["a.number"]], intervals[row["b.number"]], tolerance)
        assert [name for name in RELATIONS if row[name]] == [expected]
        assert row["intersects"] == (expected not in ("before", "after", "meets", "met_by"))


def with_the_face_lost(intervals, dice):
    """The rows of a score that misses one stretch of each tier, which no interval spans."""
    rows = []
    for tier in "xyz":
        own = [each for each in intervals if each.tier == tier]
        first = 10 * dice.randint(0, 14) + 5
        last = first + 10 * dice.randint(1, 4)
        if any(each.begin < first and last < each.end for each in own):
            first = last = -1
        else:
            span = {"begin": first, "end": last}
            rows.append({"tier": tier, "phase": "unknown", **span})
        for each in own:
            row = each._asdict()
            if first < each.begin < last:
                row |= {"begin": last, "begin_status": "cut"}
            if first < each.end < last:
                row |= {"end": first, "end_status": "cut"}
            rows += [row] * (row["begin"] < row["end"])
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col("begin", "end") / 1000)


class Labelled(Writer):
    labels = ("p", "q")


@settings(max_examples=EXAMPLES)
@given(seeds)
def test_losing_the_face_never_makes_a_false_claim(seed):
    dice = random.Random(seed)
    spans = [(10 * dice.randint(0, 15), 10 * dice.randint(1, 4)) for _ in range(16)]
    truth = [
        Interval(begin, begin + length, number, dice.choice("xyz"), dice.choice("pq"))
        for number, (begin, length) in enumerate(spans)
    ]
    query = Labelled(dice, size=200, one_to_one=False)
    seen = with_the_face_lost(truth, dice)
    result = Score("r", tiers(200), seen).ask(query.text("number"))
    found, expected = set(result.table.drop("recording").rows()), set(query.answer(truth))
    assert found <= expected, query.text("number")
    visible = {row for row in expected if set(row) <= {*seen["number"], None}}
    assert result.lost or visible <= found, query.text("number")
