"""One set of modes for a study, and the comparison of segmenters."""

import hashlib
import io
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import facialscore
from facialscore import FacialScoreError
from facialscore.commands.comparing import adjusted_rand
from facialscore.testing import simulated_track

from .conftest import EXAMPLE, clip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One face is mostly at rest and one mostly smiles, so alone each has another mode 0."""
    folder = tmp_path_factory.mktemp("study")
    simulated_track(8, [(3, 5)], seed=1).save(folder / "in/brief.track.npz")
    simulated_track(8, [(1, 7)], seed=2).save(folder / "in/long.track.npz")
    facialscore.fit(folder / "in", folder / "spectral.modes.json", segmenter="spectral", jobs=1)
    return folder


def mode_at(score, time):
    return score.mode_runs.filter(pl.col("end") > time, tier="mouth")["mode"][0]


def test_a_mode_means_the_same_in_every_recording(folder):
    model = folder / "spectral.modes.json"
    brief, long = (facialscore.score(p, model=model) for p in sorted((folder / "in").iterdir()))
    assert mode_at(brief, 4) == mode_at(long, 4) != mode_at(brief, 0.5) == mode_at(long, 0.5)
    assert long.provenance["segmenter"]["name"] == "spectral"
    assert long.provenance["model"]["sha256"] == hashlib.sha256(model.read_bytes()).hexdigest()


def test_a_model_is_the_same_for_any_workers_and_a_new_one_makes_scores_stale(cli, folder):
    model, made = folder / "lds.modes.json", []
    for jobs, modes in ((1, 2), (2, 2), (1, 3)):
        cli("fit", folder / "in", "-o", model, "--jobs", jobs, "--set", f"modes={modes}")
        made.append(model.read_bytes())
        study = facialscore.score(folder / "in", folder / "out", model=model, jobs=1)
        assert ("Kept 2" in study.summary) == (jobs == 2)
        assert study.mode_runs.filter(tier="mouth")["mode"].n_unique() == modes
    assert made[0] == made[1] != made[2]


def part(**changes):
    return lambda model: model["parts"]["mouth"].update(changes)


@pytest.mark.parametrize(
    ("change", "how", "message"),
    [
        (None, {"segmenter": "lds"}, "Leave out --segmenter"),
        (None, {"options": {"mouth.modes": 5}}, "fixes the option mouth.modes"),
        (None, {"parts": "left_corner"}, "no modes for left_corner"),
        (lambda model: model.update(version="2.0"), {}, "Upgrade facialscore"),
        (lambda model: model.update(format="other"), {}, "holds no modes"),
        (part(dimensions=80), {}, "other landmarks of mouth"),
        (part(arrays={"x": {"type": "object", "shape": [], "data": ""}}), {}, "is damaged"),
        (part(arrays={"x": {"type": "int8", "shape": [9], "data": ""}}), {}, "is damaged"),
        (part(arrays={}), {}, "modes for mouth are damaged"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(folder, tmp_path, change, how, message):
    model = json.loads((folder / "spectral.modes.json").read_text())
    if change:
        change(model)
    (file := tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(FacialScoreError, match=message):
        facialscore.score(folder / "in/long.track.npz", model=file, **how)


def test_fit_replaces_nothing_but_a_model(tmp_path):
    (notes := tmp_path / "notes.json").write_text("{}")
    with pytest.raises(FacialScoreError, match="is not replaced"):
        facialscore.fit(clip(tmp_path / "a.csv"), notes)


def test_compare_prints_and_draws(cli, tmp_path):
    both = "--segmenter", "lds,spectral", "--segmenter", "lds:modes=1", "--set", "restarts=2"
    done = cli("compare", EXAMPLE, *both, "-o", tmp_path / "c.svg", "--format", "csv")
    mouth = pl.read_csv(io.StringIO(done.stdout)).filter(tier="mouth", a="lds")
    spectral, single = mouth.rows(named=True)
    assert spectral["event_f1"] == 1
    assert 0.5 < spectral["mode_ari"] < 1
    assert (single["changes_b"], single["change_f1"], single["mode_ari"]) == (0, 0, 0)
    assert "Agreement of lds and spectral" in (tmp_path / "c.svg").read_text()


def test_a_segmenter_agrees_with_itself():
    table = facialscore.compare(simulated_track(), segmenters=["lds", "lds:sample=96"]).table
    measures = table.filter(tier="mouth")["change_f1", "mode_ari", "event_f1", "kappa", "error"]
    assert measures.row(0) == (1, 1, 1, 1, 0)


def test_the_adjusted_rand_index_is_scikit_learns():
    rng = np.random.default_rng(0)
    a = rng.integers(0, 4, 500)
    b = np.where(rng.random(500) < 0.6, 3 - a, rng.integers(0, 6, 500))
    assert adjusted_rand(a, b) == pytest.approx(adjusted_rand_score(a, b))


def test_a_stored_model_of_format_1_0_still_applies():
    here = Path(__file__).parent
    example = here.parents[1] / "examples" / "simulated.csv"
    score = facialscore.score(example, model=here / "simulated-1.0.modes.json")
    smile = score.intervals.filter(label="smile")
    assert smile["phase"].to_list() == ["onset", "apex", "offset"]
    assert smile["mode"].n_unique() == 3
