import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import skops.io
from attrs import evolve
from sklearn.ensemble import RandomForestClassifier

import facialscore
from facialscore import FacialScoreError
from facialscore.learning import Method, ScoreFeatures
from facialscore.learning.model import Model

# Trained on lag_study(people=3, seconds=90, first_seed=100), which is simulated.
STORED = Path(__file__).with_name("models") / "simulated-1.0.skops"


def test_the_first_formats_model_labels_new_smiles(smiles):
    study, labels = smiles
    predicted = facialscore.predict(study, STORED)
    assert predicted.columns[:2] == ["recording", "label"]
    assert len(predicted) == len(labels)
    assert (predicted["label"] == labels["label"]).mean() >= 0.9


def test_the_first_formats_model_keeps_its_meaning(smiles):
    model = Model.load(STORED)
    row = np.linspace(-1, 1, len(model.content["features"]))
    assert model.learner.predict_proba([row])[0, 0] == pytest.approx(0.39164797)
    weighty = model.content["features"][model.learner.feature_importances_ > 0.005]
    assert set(weighty) <= set(ScoreFeatures().fit(smiles[0]).get_feature_names_out())


def test_the_commands_save_a_model_that_predicts_as_in_memory(folder, cli):
    assert not cli("train", "scores", "--labels", "labels.csv", "-o", "m.skops").returncode
    rows = json.loads(cli("predict", "scores", "--model", "m.skops", "--format", "json").stdout)
    assert (
        rows == facialscore.predict("scores", facialscore.train("scores", "labels.csv")).to_dicts()
    )
    assert list(rows[0]) == ["recording", "label", "probability"]
    assert b"sklearn" not in zipfile.ZipFile("m.skops").read("schema.json")


def test_a_model_reads_as_skops_reads_it(clips, tmp_path):
    facialscore.train(*clips, path := tmp_path / "m.skops", classifier="timing")
    for each in (path, STORED):
        np.testing.assert_equal(Model.load(each).content, skops.io.load(each))


def test_predicting_loads_no_scikit_learn(folder):
    code = (
        "import sys, facialscore; table = facialscore.predict('new', sys.argv[1]); "
        "print(len(table), 'sklearn' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, STORED], text=True)
    assert printed == "1 False\n"


def test_a_plugins_learner_is_stored_without_its_objects(clips, install, tmp_path):
    install(lambda _: Method(lambda s: {"end": s.end}, RandomForestClassifier(5)))
    model = facialscore.train(*clips, path := tmp_path / "m.skops", classifier="own")
    assert facialscore.predict(clips[0], path).equals(facialscore.predict(clips[0], model))
    assert b"sklearn" not in zipfile.ZipFile(path).read("schema.json")


def test_other_spans_are_samples_themselves(smiles):
    study, _ = smiles
    events = study.events.filter(pl.col("label").is_in(["open", "raise"]), tier="mouth")
    events = pl.concat([events, study.events.filter(tier="left_brow", label="raise")])
    events = events.sort("recording", "begin")["recording", "tier", "begin", "end", "label"]
    model = facialscore.train(study, events)
    spans = facialscore.predict(study, model, spans=facialscore.Study.from_tables(events))
    assert spans.sort("recording", "begin")["label"].equals(events["label"])
    found = facialscore.predict(study, model).filter(kind="mouth.open")
    assert set(found["label"]) == {"open"}


@pytest.mark.filterwarnings("ignore:.*no event to label")
def test_a_recordings_label_can_go_to_each_of_its_events(clips):
    model = facialscore.train(*clips, events="mouth.smile", classifier="timing")
    assert set(facialscore.predict(clips[0], model)["kind"]) == {"mouth.smile"}
    with pytest.raises(FacialScoreError, match=r"Did you mean 'mouth\.smile'"):
        facialscore.train(*clips, events="mouth.smiles")


def test_scores_without_the_models_curves_are_refused(clips):
    with pytest.raises(FacialScoreError, match="lacks what the model was trained on"):
        facialscore.predict(evolve(clips[0].scores[0], curves={}), STORED)


@pytest.mark.filterwarnings("ignore:.*no event to label")
def test_no_output_replaces_an_input(folder):
    with pytest.raises(FacialScoreError, match="replace an input"):
        facialscore.train("scores", "labels.csv", "labels.csv")
    Path("m.skops").write_bytes(STORED.read_bytes())
    with pytest.raises(FacialScoreError, match="replace an input"):
        facialscore.predict("scores", "m.skops", "m.skops", format="csv")


class Untrusted:
    pass


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: pickle.dumps(content), "not a classifier's model"),
        (lambda content: STORED.read_bytes()[:5000], "not a classifier's model"),
        (lambda content: skops.io.dumps(content | {"x": Untrusted()}), "not a classifier's model"),
        (lambda content: skops.io.dumps(content | {"x": np.array([None])}), "not a classifier's"),
        (lambda content: skops.io.dumps(content | {"version": "2.0"}), "Upgrade"),
        (lambda content: skops.io.dumps(content | {"learnt": {}}), "damaged"),
        (lambda content: skops.io.dumps(content | {"kinds": 3}), "damaged"),
    ],
)
def test_a_bad_model_is_refused(spoil, message, tmp_path):
    (path := tmp_path / "m.skops").write_bytes(spoil(skops.io.load(STORED)))
    with pytest.raises(FacialScoreError, match=message):
        Model.load(path)
