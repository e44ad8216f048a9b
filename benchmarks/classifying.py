"""The classifiers against curve statistics with extra trees, on subjects held out.

    python -m benchmarks.classifying

The peer gets the same curves, spans and folds. Figures are balanced accuracies; seconds are CPU
time from scores in memory.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict

import facialscore
from facialscore.labelling import read_labels
from facialscore.learning.samples import examples_of

from .smiles import clip_study, lag_study

DATA = Path(__file__).parents[2] / "shared" / "data"


def curve_statistics(sample):
    row = []
    for name in sorted(sample.score.curves):
        curve = sample.score.curves[name]
        kept = (curve.times >= sample.begin) & (curve.times <= sample.end)
        values = curve.values[kept & np.isfinite(curve.values)]
        values = values - values[0] if len(values) > 1 else np.zeros(2)
        for series in (values, np.diff(values)):
            row += [series.mean(), series.std(), series.min(), series.max()]
    return row


def peer(study, labels):
    examples = examples_of(read_labels(labels, study))
    predicted = cross_val_predict(
        ExtraTreesClassifier(300, class_weight="balanced", random_state=0),
        [curve_statistics(sample) for sample in examples.samples],
        examples.labels,
        groups=examples.subjects,
        cv=GroupKFold(min(10, len(set(examples.subjects)))),
    )
    return balanced_accuracy_score(examples.labels, predicted)


def scored(folder):
    with tempfile.TemporaryDirectory() as scores:
        facialscore.score(folder, scores)
        return facialscore.load(scores)


def shuffled(study, labels, runs=20):
    """The mean figure, and the share of runs whose interval lies above chance."""
    found = [
        facialscore.evaluate(
            study, labels.with_columns(pl.col("label").shuffle(seed)), classifier="timing"
        ).balanced_accuracy
        for seed in range(runs)
    ]
    return np.mean([f.value for f in found]), np.mean([f.low > f.chance for f in found])


def main():
    lags = lag_study(people=8, seconds=180)
    sets = {
        "BUHMAP, 8 signs": (scored(DATA / "buhmap/clips"), DATA / "buhmap/labels.csv"),
        "LSE_GFE, 3 classes": (scored(DATA / "lse_gfe/clips"), DATA / "lse_gfe/intervals.csv"),
        "Simulated smiles that differ in lags": lags,
        "Simulated clips that overlap, 3 to 1": clip_study(people=40, each=4),
    }
    print("| Data | Curve statistics | `dynamics` | `timing` | Peer, s | `dynamics`, s |")
    print("|---|---|---|---|---|---|")
    for name, (study, labels) in sets.items():
        start = time.process_time()
        theirs, middle = peer(study, labels), time.process_time()
        ours, end = facialscore.evaluate(study, labels), time.process_time()
        timing = facialscore.evaluate(study, labels, classifier="timing")
        cells = [
            "{:.3f} ({:.2f} to {:.2f})".format(*each.balanced_accuracy) for each in (ours, timing)
        ]
        times = f"{middle - start:.1f} | {end - middle:.1f}"
        print(f"| {name} | {theirs:.3f} | {' | '.join(cells)} | {times} |")
    print("\nShuffled labels: {:.3f}; above chance in {:.0%} of runs.".format(*shuffled(*lags)))


if __name__ == "__main__":
    main()
