import re
from pathlib import Path

import numpy as np
import pytest

import facialscore
from benchmarks import simulate

from .building import face, rows

DOCS = Path(__file__).parents[2] / "docs"
RECIPES = dict(
    re.findall(r"## (.*?)\n.*?```query\n(.*?)```", (DOCS / "cookbook.md").read_text(), re.DOTALL)
)
SIGNING = "Head shakes in negation"
SMILES = [("smile", 1, 1.4, 3, 4), ("smile", 8, 8.6, 10, 11), ("smile", 19.2, 19.5, 20, 20)]
FACE = face(
    mouth=SMILES,
    nose=[("wrinkle", 1.05, 1.4, 3, 4)],
    left_eye=[
        ("narrow", 1.12, 1.5, 3, 4),
        ("blink", 6, 6.1, 6.1, 6.3),
        ("blink", 10.2, 10.3, 10.3, 10.5),
        ("unknown", 12, 17),
        ("blink", 18, 18.1, 18.1, 18.3),
    ],
    right_eye=[],
    left_brow=[("raise", 2, 2.3, 3, 3.5), ("raise", 6, 6.3, 7, 7.5)],
    right_brow=[("raise", 2.1, 2.3, 3, 3.5), ("raise", 5.96, 6.3, 7, 7.5)],
    a_mouth=SMILES,
    b_mouth=[("smile", 1.7, 2, 3, 4), ("smile", 9.5, 10, 11, 12)],
    curves={
        "mouth.width": lambda t: 0 * t + 0.6,
        "mouth.left_excursion": lambda t: 0 * t + 0.09,
        "mouth.right_excursion": lambda t: 0 * t + 0.03,
        "left_eye.aperture": lambda t: -t / 10,
        "right_eye.aperture": lambda t: 0 * t,
    },
    metadata={"subject": "s1"},
)
ANSWERS = {
    "Duchenne lag": [(0.12,)],
    "Nose, mouth and eye lags": [(0.05, 0.07)],
    "Left-right asymmetry of excursion": [(0.09, 0.03, 0.5)] * 3,
    "Smiles answered within a second": [(2, 0.5, 0.7)],
    "Time spent smiling": [(6.8, 0.34)],
    "Blinks at smile offset": [(10.2, 0.2)],
    "Blink rate": [("s1", 3, 12)],
    "Time between blinks": [(4.2,)],
    "Smiles without the eyes": [(8, 0.1), (19.2, 0.1)],
    "Which brow leads": [(2, 0.03, 0.5)],
    "Eye closure during a smile": [(-0.036, 0), (-0.056, 0), (-0.028, 0)],
    "The slowest smiles": [(8, 0.6), (1, 0.4), (19.2, 0.3)],
}


@pytest.mark.parametrize("title", [each for each in RECIPES if each != SIGNING])
def test_a_recipe_on_a_built_score(title):
    assert rows(FACE, RECIPES[title]) == ANSWERS[title]


def test_head_shakes_in_real_signing(data):
    score = facialscore.load(data / "formats" / "asl_ncslgr_nonmanuals.eaf")
    assert rows(score, RECIPES[SIGNING]) == [
        (13.333, "slight rapid head shake", 0, 0.9175),
        (102.9, "rapid", 0.067, 1),
        (129.3, "rapid", 0.034, 1),
    ]


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    path = tmp_path_factory.mktemp("simulated") / "person.csv"
    times, points, truth = simulate.simulate(120, 30, seed=7, smiles="spontaneous")
    simulate.write(path, times, points, truth)
    return facialscore.score(path), [each for each in truth if each.phase == "onset"]


def test_recipes_recover_a_simulation(simulated):
    score, onsets = simulated
    answers = {
        title: score.ask(query).table
        for title, query in RECIPES.items()
        if title not in (SIGNING, "Smiles answered within a second")
    }
    smiles = [each for each in onsets if each.kind == "spontaneous"]
    mouth, eye = (np.array([m.begin for m in smiles if m.part == p]) for p in ("mouth", "left_eye"))
    lags = answers["Duchenne lag"]["lag"]
    assert len(lags) >= 0.8 * len(mouth)
    assert lags.median() == pytest.approx(np.median(eye - mouth), abs=0.04)
    blinks = sum(each.kind == "blink" and each.part == "left_eye" for each in onsets)
    assert answers["Blink rate"]["blinks"].item() == pytest.approx(blinks, abs=1)
    assert abs(answers["Left-right asymmetry of excursion"]["asymmetry"].median()) < 0.1
    assert len(answers["Smiles without the eyes"]) <= 0.2 * len(mouth)


@pytest.mark.filterwarnings("ignore:In 1 match a value is left empty")
def test_the_references_examples(tmp_path, monkeypatch):
    text = (DOCS / "queries.md").read_text()
    first, optional, grouped = re.findall(r"```query\n(.*?)```", text, re.DOTALL)
    assert rows(FACE, first) == [(0.12, 0.4, 0.6)]
    assert rows(FACE, optional) == [(1, None), (8, 10.2), (19.2, None)]
    assert rows(FACE, grouped) == [("s1", 3, 12, 0.3)]
    monkeypatch.chdir(tmp_path)
    FACE.save("scores/r.score.json")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1])
    assert len(facialscore.load("marked").query("find s = smiles")) == 3
    assert {"smiles.csv", "smiles.png"} < {each.name for each in tmp_path.iterdir()}
