import numpy as np
import polars as pl
import pytest
from scipy import stats

import facialscore
from benchmarks import findings
from facialscore import FacialScoreError
from facialscore.structures import combine
from facialscore.structures.permutation import Stratum, corrected, fit
from tests.queries.building import face

EYE, NOSE = "left_eye.begin - mouth.begin", "nose.begin - mouth.begin"


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def row(found, difference=EYE):
    return found.ranking.filter(difference=difference).row(0, named=True)


def test_partners_go_by_equation_3_and_cut_ends_enter_no_lag():
    score = face(
        mouth=[("smile", 0, 0.4, 1, 1.5), ("smile", 5, 5.5, 6, 7), ("smile", 10, 10.5, 11, 12)],
        nose=[
            ("wrinkle", 0.1, 0.5, 1, 1.5),
            ("wrinkle", 4.9, 4.95, 4.95, 5),
            ("wrinkle", 5.2, 5.6, 6, 7),
        ],
        left_eye=[("narrow", 5.3, 5.9, 6, 7), ("unknown", 9, 13)],
    )
    found = facialscore.timing(score)
    lags = found.distribution(NOSE, "nose.begin - left_eye.end").drop("subject", "cluster")
    assert [each[-2:] for each in lags.rows()] == [(None, None), (0.2, -0.7), (None, None)]
    assert found.structure.absent[2].tolist() == [False, True, False]
    assert len(found.table) == 3 * 12 and "too few events" in str(found)
    hidden = found.table.filter(pl.col("difference").str.contains("mouth.begin"), begin=0)
    assert len(hidden) == 4 and not hidden["lag"].count()


def test_the_fit_is_an_analysis_of_variance(rng):
    lags = rng.normal(size=(6, 2, 1))
    paired = [Stratum(str(n), "recording", np.array([0.0, 1]), each) for n, each in enumerate(lags)]
    found = fit(paired, [each.second for each in paired])
    assert found.p[0] == pytest.approx(stats.ttest_rel(lags[:, 0], lags[:, 1]).pvalue)

    values, second = rng.normal(size=(9, 1)), np.arange(9) % 2.0
    values[0] = np.nan
    groups = [Stratum(None, "subject", second, values)]
    found, samples = fit(groups, [second]), (values[2::2, 0], values[1::2, 0])
    assert found.p[0] == pytest.approx(stats.ttest_ind(*samples).pvalue)
    assert corrected(groups, found.p, 9999, True)[0] == pytest.approx(found.p[0], abs=0.02)


@pytest.mark.parametrize("design", [{}, {"subjects": 4}, {"subjects": 12, "within": False}])
def test_the_eyes_rank_first_and_the_nose_is_found_too(rng, design):
    found = facialscore.timing(*findings.experiment(rng, **design))
    assert set(found.pairs.head(2)["second"]) == {"left_eye", "right_eye"}
    assert set(found.pairs.head(2)["first"]) == {"mouth"}
    for name, means in (EYE, (0.03, 0.14)), (NOSE, (0.02, 0.07)):
        assert (row(found, name)["mean_a"], row(found, name)["mean_b"]) == pytest.approx(
            means, abs=0.01
        )
    assert row(found)["scope"] == found.pairs.filter(second="nose")["scope"][0] == "shared"
    assert ("too few to permute" in " ".join(str(found).split())) == (design == {"subjects": 4})


def test_opposite_habits_are_personal(rng):
    found = facialscore.timing(*findings.experiment(rng, 4, 3, effect=lambda n: [1, -1, 1, 0][n]))
    assert row(found)["scope"] == "personal"
    shifts = found.subjects.filter(difference=EYE).sort("subject")["shift"].to_list()
    assert shifts == pytest.approx([0.11, -0.11, 0.11, 0], abs=0.02)
    assert "Earlier in 'spontaneous' for s1" in " ".join(str(found).split())


def test_one_person_shows_nothing_about_people(rng):
    assert row(facialscore.timing(*findings.experiment(rng, 1, 5)))["scope"] == "sample"
    found = facialscore.timing(*findings.experiment(rng, 1, 1))
    assert "too few subjects" in str(found) and row(found)["p"] is None and row(found)["effect"] > 2


def test_spans_label_single_smiles(rng):
    kinds = rng.integers(3, size=60)
    study = findings.smiles({"r": rng.normal(0.1 * (kinds == 2)[:, None], 0.03, (60, 2))}, rng)
    begins = 4 * np.arange(60)
    labels = pl.DataFrame({"recording": "r", "label": kinds, "begin": begins, "end": begins + 4})
    found = facialscore.timing(study, labels).ranking.filter(difference=EYE).drop_nulls("scope")
    assert sorted(found.select("a", "b").rows()) == [("0", "2"), ("1", "2")]


def test_recordings_that_differ_by_themselves_are_no_finding():
    runs = [findings.no_effect(np.random.default_rng(seed), subjects=6) for seed in range(20)]
    assert sum(map(bool, runs)) <= 2


def test_clusters_only_where_there_are_some(rng):
    assert findings.clustered(rng, findings.mixed(rng, 200)) == 2
    assert (
        findings.clustered(rng, rng.normal(rng.choice([0, 0.15, 0.3], (150, 1)), 0.02, (150, 2)))
        == 3
    )
    for shape in findings.SHAPES.values():
        assert findings.clustered(rng, shape(rng, (200, 2))) == 1
    rows = findings.smiles({"r": rng.normal(0.1, 0.04, (600, 2))}, rng).intervals
    on_frames = rows.with_columns((pl.col("begin", "end") * 25).round() / 25)
    assert "No clusters" in str(facialscore.timing(facialscore.Study.from_tables(on_frames)))


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"parts": ["mouth"]}, "from 2 to 12"),
        ({"parts": ["mouth", "nose limit 1"]}, "names no intervals"),
        ({"parts": ["mouth", "noze"]}, r"^There is no tier 'noze'. Did you mean 'nose'\?$"),
        ({"parts": ["mouth.open", "nose"]}, "no mouth.open"),
        ({"within": 0.01}, "raise --within"),
        ({"within": float("nan")}, "above 0"),
    ],
)
def test_mistakes_are_named(how, message):
    score = face(mouth=[("smile", 5, 5.5, 6, 7)], nose=[("wrinkle", 5.2, 5.6, 6, 7)])
    with pytest.raises(FacialScoreError, match=message):
        facialscore.timing(score, **how)


def test_two_parts_of_one_tier_keep_their_names():
    structure = combine(face(mouth=[("smile", 5, 5.5, 6, 7)]), ["mouth.onset", "mouth.offset"], 3)
    assert structure.lags([structure.named("mouth.offset.begin - mouth.onset.end")]) == 0.5
