import numpy as np
import polars as pl
import pytest

import facialscore
from benchmarks import findings
from tests.queries.building import face


def check_queries(mined, scores):
    assert len(mined.summary)
    for label, count, query in mined.summary.select("label", "occurrences", "query").rows():
        table = scores.ask(query).table
        ends = pl.min_horizontal("^.*begin$"), pl.max_horizontal("^.*end$")
        own = mined.occurrences.filter(label=label).select("recording", "begin", "end")
        assert sorted(table.select("recording", *ends).rows()) == sorted(own.rows())
        assert len(own) == count


def test_a_planted_pattern_is_found_once_whatever_its_names():
    names = {"v": 'eye "brows"', "w": "not", "p": "1 or #2", "q": "onset"}
    table = findings.planted(np.random.default_rng(0), 15)
    table = table.with_columns(pl.col("tier", "label").replace(names))
    mined = findings.patterns_in(table)
    check_queries(mined, facialscore.Study.from_tables(table))
    (query,) = mined.summary["query"]
    assert all(name in query for name in ('"eye \\"brows\\""."1 or #2"', '"not".', "x.onset"))
    assert 13 <= len(mined.occurrences) <= 17


@pytest.mark.parametrize("how", [{"bursts": 4}, {"seconds": 300, "lost": True}])
def test_independent_tiers_have_none(how):
    tables = (findings.independent(np.random.default_rng(seed), **how) for seed in range(6))
    assert sum(len(findings.patterns_in(each).summary) > 0 for each in tables) <= 1


def test_both_eyes_are_one_and_time_unseen_makes_no_pattern():
    rng = np.random.default_rng(0)

    def tier(label):
        begins = 4 * np.arange(60) + rng.uniform(0.01, 0.98, 60)
        own = [
            [(label, t, t + 0.1, t + 0.1, t + 0.2), ("unknown", t // 4 * 4 + 1.2, t // 4 * 4 + 4)]
            for t in begins.tolist()
        ]
        return [each for pair in own for each in pair]

    blinks = tier("blink")
    mirrored = [(k, *(t + 0.004 * (k == "blink") for t in times)) for k, *times in blinks]
    score = face(length=240, left_eye=blinks, right_eye=mirrored, mouth=tier("open"))
    assert facialscore.mine(score, miner="patterns").summary.is_empty()


def test_a_lag_from_an_end_with_its_relation():
    rng = np.random.default_rng(0)
    begins = np.cumsum(rng.uniform(3, 6, 20))
    ends = begins + rng.uniform(0.3, 1.5, 20)
    answers = ends + rng.uniform(0.2, 0.25, 20)
    table = {"begin": [*begins, *answers], "end": [*ends, *(answers + rng.uniform(0.2, 1, 20))]}
    table = pl.DataFrame(table | {"tier": ["speech"] * 20 + ["nod"] * 20})
    assert findings.patterns_in(table).summary.select("occurrences", "query").rows() == [
        (
            20,
            "find a = speech, b = nod where b.begin - a.end between 200ms and 250ms and a before b",
        )
    ]
    with pytest.raises(facialscore.FacialScoreError, match="Did you mean 'nod'"):
        findings.patterns_in(table, tiers="speech, nods")
    with pytest.warns(facialscore.FacialScoreWarning, match="two tiers"):
        assert findings.patterns_in(table, fewest=21).summary.is_empty()


def test_a_sign_corpus(data):
    corpus = facialscore.load(data / "formats" / "asl_ncslgr_nonmanuals.eaf")
    mined = facialscore.mine(
        corpus, miner="patterns", options={"tiers": "eye brows,nose,eye aperture"}
    )
    check_queries(mined, corpus)
    assert all(word in mined.summary["query"][0] for word in ("lowered", "wrinkle", "squint"))


def test_a_window_narrower_than_a_frame_draws_no_warning(recwarn):
    begins = np.cumsum(np.random.default_rng(0).uniform(3, 6, 20)).tolist()
    smiles = [("smile", t, t + 0.2, t + 0.6, t + 0.9) for t in begins]
    flares = [("flare", t + 0.105, t + 0.3, t + 0.5, t + 0.705) for t in begins]
    score = face(length=130, mouth=smiles, nose=flares)
    (query,) = facialscore.mine(score, miner="patterns").summary["query"]
    assert not recwarn
    with pytest.warns(facialscore.FacialScoreWarning, match="cannot resolve"):
        score.ask(query)
