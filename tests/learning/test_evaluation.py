import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from attrs import evolve
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import facialscore
from facialscore import FacialScoreError, FacialScoreWarning
from facialscore.learning import Blend, Method
from facialscore.learning.evaluation import estimate


def test_single_smiles_are_told_apart_by_the_eyes_lag(smiles):
    found = facialscore.evaluate(*smiles, classifier="timing")
    assert (found.unit, found.held_out, found.folds) == ("mouth.smile events", "subjects", 4)
    assert found.accuracy.value >= 0.9
    assert np.trace(found.confusion) / len(smiles[1]) == pytest.approx(found.accuracy.value)
    assert re.match("lag .*eye", found.features[0].feature)


def test_shuffled_labels_give_chance(smiles):
    study, labels = smiles
    shuffled = labels.with_columns(pl.col("label").shuffle(0))
    found = facialscore.evaluate(study, shuffled, classifier="timing")
    assert found.balanced_accuracy.low < 0.5
    assert "not clearly above chance" in str(found)


def test_a_subject_is_never_in_its_own_training(clips, install):
    study, labels = clips
    own = labels.with_columns(label=pl.col("subject").is_in(["p0", "p2"]).cast(pl.String))
    person = dict(labels["recording", "subject"].rows())
    install(
        lambda _: Method(
            lambda sample: {"who": 1 + int(person[sample.score.recording][1])},
            KNeighborsClassifier(1),
        )
    )
    assert facialscore.evaluate(study, own, classifier="own").accuracy.value == 0
    leaky = facialscore.evaluate(study, own, classifier="own", hold_out="recordings")
    assert leaky.accuracy.value == 1


def test_the_interval_covers_the_truth_when_subjects_differ():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(8), 40)
    found = [
        estimate(rng.random(320) < rng.beta(6, 2, 8)[groups], groups * 0, groups, 0.5)
        for _ in range(500)
    ]
    assert 0.93 <= np.mean([each.low <= 0.75 <= each.high for each in found]) <= 0.99


@pytest.mark.parametrize("classifier", ["timing", "dynamics"])
def test_imported_tiers_need_no_curves(classifier):
    rng, rows, labels = np.random.default_rng(0), [], []
    for n in range(18):
        kind, begin = ["early", "late", "never"][n % 3], rng.uniform(1, 2)
        rows.append((f"r{n}", "hand sign", begin, begin + 1, "point"))
        if kind != "never":
            begin += rng.normal(0.2 if kind == "late" else -0.2, 0.03)
            rows.append((f"r{n}", "brows", begin, begin + 1, "raised"))
        labels.append((f"r{n}", f"p{n // 9}", kind))
    table = pl.DataFrame(rows, ["recording", "tier", "begin", "end", "label"], orient="row")
    labels = pl.DataFrame(labels, ["recording", "subject", "label"], orient="row")
    study = facialscore.Study.from_tables(table)
    assert facialscore.evaluate(study, labels, classifier=classifier).accuracy.value == 1


def test_a_merged_tier_gives_no_labels_away(clips):
    study, labels = clips
    labels = labels.with_columns(pl.col("label").shuffle(0))
    codes = labels.select("recording", tier=pl.lit("coder"), begin=0.5, end=1.0, label="label")
    merged = facialscore.merge([study, facialscore.Study.from_tables(codes)])
    model = facialscore.train(merged, labels)
    assert not any("coder" in name for name in model.content["features"])
    assert facialscore.predict(merged, model).equals(facialscore.predict(study, model))
    asked = facialscore.train(merged, labels, tiers="coder")
    assert all("coder" in name for name in asked.content["features"])


def test_an_imported_tier_that_states_the_labels_is_not_learnt_from():
    labels = pl.DataFrame({"recording": list("abcd"), "label": ["yes", "no"] * 2})
    stated = labels.with_columns(pl.col("label").str.to_uppercase(), tier=pl.lit("answer"))
    other = labels.with_columns(label=pl.lit("raise"), tier=pl.lit("brows"))
    study = facialscore.Study.from_tables(pl.concat([stated, other]).with_columns(begin=0, end=1))
    with pytest.warns(FacialScoreWarning, match="'answer' states the labels"):
        assert facialscore.train(study, labels).content["tiers"] == ["brows"]


def test_subjects_that_only_some_scores_state_are_not_ignored(clips):
    first, *others = clips[0]
    scores = [evolve(first, metadata={"subject": "p0"}), *others]
    with pytest.raises(FacialScoreError, match="no subject for 'c1', and others have one"):
        facialscore.evaluate(scores, clips[1].drop("subject"))


def test_too_few_subjects_are_refused_and_none_are_warned_of(clips, install):
    study, labels = clips
    with pytest.raises(FacialScoreError, match="at least 2 subjects"):
        facialscore.evaluate(study, labels.with_columns(subject=pl.lit("me")))
    with pytest.raises(FacialScoreError, match="Too few subjects have the label 'quick'"):
        facialscore.evaluate(study, labels.with_columns(subject="label"))
    install(lambda _: Method(lambda sample: {"one": 1}, LogisticRegression()))
    with pytest.warns(FacialScoreWarning, match="No subjects"):
        found = facialscore.evaluate(study, labels.drop("subject"), classifier="own")
    assert (found.held_out, found.folds) == ("recordings", 10)


class Inventive(ClassifierMixin, BaseEstimator):
    def fit(self, table, labels):
        self.classes_ = np.unique(labels)
        return self

    def predict(self, table):
        return ["other"] * len(table)


@pytest.mark.parametrize(
    "made",
    [
        LogisticRegression(),
        Method(lambda sample: 1 / 0),
        Method(lambda sample: [1.0]),
        Method(lambda sample: {}),
        Method(lambda sample: {"word": "wide"}),
        Method(lambda sample: {"pair": [1, 2]}),
        Method(lambda sample: {1: 1}),
        Method(lambda sample: {"one": 1}, LinearRegression()),
        Method(lambda sample: {"one": 1}, Inventive()),
        Method(lambda sample: {"unknown": None}, LogisticRegression()),
    ],
)
def test_a_malformed_result_names_the_plugin(clips, install, made):
    install(lambda _: made)
    with pytest.raises(FacialScoreError, match="The classifier 'own'"):
        facialscore.evaluate(*clips, classifier="own")


def test_the_stored_trees_vote_as_scikit_learns_do():
    rng = np.random.default_rng(0)
    table, classes, new = rng.normal(size=(60, 4)), np.arange(60) % 3, rng.normal(size=(30, 4))
    blend = Blend(20)
    blend._fit_forest(table, classes, np.ones(4))
    forest = ExtraTreesClassifier(20, random_state=0).fit(table, classes)
    np.testing.assert_allclose(blend._votes(new), forest.predict_proba(new))


def test_the_command_prints_json(folder, cli):
    found = json.loads(cli("evaluate", "scores", "--labels", "labels.csv", "--format=json").stdout)
    assert (found["samples"], found["chance"], found["balanced_chance"]) == (16, 0.75, 0.5)
    assert found["interval"][0] <= found["accuracy"] <= found["interval"][1]


def test_the_manuals_examples_run(folder, install):
    page = (Path(__file__).parents[2] / "docs" / "classifying.md").read_text()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["predicted"]["label"].to_list() == ["quick"]
    install(names["SIZE"].run)
    found = facialscore.evaluate("scores", "labels.csv", classifier="own")
    assert found.features[0].feature == "size of the largest smile"
