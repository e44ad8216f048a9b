import attrs
import numpy as np
import polars as pl
import pytest

import facialscore
from benchmarks.mining import agreement
from facialscore import FacialScoreError, Modes, Score, Study, Tier
from facialscore.mining import Material, symbol_runs

from .faces import labels_at, perform

APART = [(1, 2, 3, 4), (5, 6, 7, 8), (9, 10, 11, 12)]
SHARING = [(1, 2, 3, 4), (2, 5, 1, 6), (3, 1, 5, 4)]


def planted(patterns, seed=0, name="planted", **provenance):
    """A run a frame, each symbol held for a random time; and the true spans."""
    rng, modes, spans = np.random.default_rng(seed), [], []
    for pattern in patterns:
        first = len(modes)
        modes += np.repeat(pattern, rng.integers(1, 9, len(pattern))).tolist()
        spans.append((first / 25, len(modes) / 25))
    edges = np.arange(len(modes) + 1) / 25
    runs = pl.DataFrame({"tier": "mouth", "begin": edges[:-1], "end": edges[1:], "mode": modes})
    tier = Tier("mouth", 0, edges[-1], modes=Modes("own", 13))
    return Score(name, [tier], pl.DataFrame(), mode_runs=runs, provenance=provenance), spans


def shuffled(patterns, times, seed=0):
    return [patterns[each % 3] for each in np.random.default_rng(seed).permutation(3 * times)]


def mine(scores, **options):
    return facialscore.mine(scores, miner="templates", options=options)


def spelled(pattern):
    return " ".join(map(str, pattern))


@pytest.mark.parametrize("patterns", [APART, SHARING])
@pytest.mark.parametrize(("times", "seed"), [(7, 0), (10, 1), (30, 2), (200, 3)])
def test_planted_patterns_are_recovered_exactly(patterns, times, seed):
    order = shuffled(patterns, times, seed)
    score, spans = planted(order, seed)
    found = mine(score).occurrences
    assert found["template"].to_list() == list(map(spelled, order))
    assert found.select("begin", "end").rows() == spans


def test_patterns_of_unequal_length_and_labels_as_symbols():
    order = shuffled(["ab", "cdef", "ghijklm"], 20)
    text = "".join(order)
    edges = np.arange(len(text) + 1)
    rows = pl.DataFrame({"tier": "t", "begin": edges[:-1], "end": edges[1:], "label": list(text)})
    found = mine(Study.from_tables(rows)).occurrences
    assert found["template"].to_list() == list(map(spelled, order))


def test_the_match_threshold_and_the_minimum_count():
    order = [*shuffled(APART, 10), (1, 2, 0, 3, 4), APART[1]]
    score, _ = planted(order)

    def counts(**options):
        return dict(mine(score, **options).summary.select("template", "count").rows())

    assert (counts()["1 2 3 4"], counts(match=1)["1 2 3 4"]) == (11, 10)
    assert counts(min_count=11, match=1) == {"5 6 7 8": 11, "1 2": 11, "3 4": 11}
    assert mine(score, min_count=12).occurrences.is_empty()


def test_a_shared_model_keeps_its_numbers_and_unrelated_numbers_are_refused():
    def study(*models):
        return [
            planted(shuffled(APART, 5, n), n, f"r{n}", model={"path": f"{n}", "sha256": model})[0]
            for n, model in enumerate(models)
        ]

    assert set(mine(study("x", "x")).summary["template"]) == set(map(spelled, APART))
    with pytest.raises(FacialScoreError, match="found separately"):
        mine(study("x", "y"))


@pytest.mark.parametrize("segmenter", ["lds", "spectral"])
def test_separately_scored_recordings_get_one_alphabet(segmenter):
    """Each recording has another most common gesture, and so other numbers for its modes."""
    plans = [["smile"] * 4 + ["open"] * 2, ["open"] * 4 + ["smile"] * 2]
    made = [perform(plan, n, segmenter, f"r{n}", speeds=(0.6, 1)) for n, plan in enumerate(plans)]
    found = mine([score for score, _ in made]).occurrences
    for part in ("mouth", "face"):
        labels = [
            label
            for score, middles in made
            for label in labels_at(found.filter(part=part, recording=score.recording), middles)
        ]
        smiles = {
            label
            for label, kind in zip(labels, plans[0] + plans[1], strict=True)
            if kind == "smile"
        }
        opens = {
            label for label, kind in zip(labels, plans[0] + plans[1], strict=True) if kind == "open"
        }
        assert smiles & opens <= {""}
        assert agreement(plans[0] + plans[1], labels)[0] >= 0.8


def test_symbols_do_not_depend_on_the_numbers_of_modes(performance):
    score = performance[1]
    renumbered = score.mode_runs.with_columns(mode=20 - pl.col("mode"))
    twin = attrs.evolve(score, recording="twin", mode_runs=renumbered)
    runs = symbol_runs(Material(Study([score, twin])))
    own, other = runs.partition_by("recording", include_key=False)
    assert own.equals(other) and own.filter(part="mouth")["symbol"].n_unique() > 2
