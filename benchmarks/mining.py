"""Gestures and rare events in BUHMAP, beside scikit-learn on curve statistics; and the times."""

import sys
import tempfile
from itertools import combinations, product
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import scale

import facialscore

from .process import measure
from .simulate import simulate, write

BUHMAP = Path(__file__).parents[2] / "shared" / "data" / "buhmap"
CURVES = ["mouth.width", "mouth.opening", "mouth.lift", "left_brow.height", "left_eye.aperture"]
CURVES += ["head.yaw", "head.pitch", "head.forward"]


def agreement(truth, found):
    """Accuracy under the best one-to-one matching (equation 6), and the adjusted Rand index."""
    counts = contingency_matrix(truth, found)
    matched = counts[linear_sum_assignment(-counts)].sum()
    return matched / len(truth), adjusted_rand_score(truth, found)


def statistics(scores):
    def of(values):
        values = values[np.isfinite(values)]
        return [
            values.mean() - values[0],
            np.log(values.std()),
            np.log(abs(np.diff(values)).mean()),
        ]

    return scale([np.ravel([of(score.curves[c].values) for c in CURVES]) for score in scores])


def gestures(scores, **options):
    return facialscore.mine(scores, miner="aligned", options=options).occurrences["label"]


def rare(scores):
    return facialscore.mine(scores, miner="rare").summary["recording"][:3]


def outliers(scores):
    usual = LocalOutlierFactor(3).fit(statistics(scores)).negative_outlier_factor_
    return [scores[number].recording for number in usual.argsort()[:3]]


def people(study, together=1):
    """The scores and signs of each choice of so many people."""
    labels = pl.read_csv(BUHMAP / "labels.csv").filter(pl.col("recording").is_in(study.recordings))
    for rows in map(pl.concat, combinations(labels.partition_by("subject"), together)):
        yield [study[name] for name in rows["recording"]], rows["label"].to_list()


def planted(study, rank):
    """(people, clips): whether each sadness clip, alone among the other signs, is ranked."""
    hits = []
    for scores, signs in people(study):
        sad = [score for score, sign in zip(scores, signs, strict=True) if sign == "sadness"]
        others = [score for score in scores if score not in sad]
        hits.append([each.recording in rank([*others, each]) for each in sad])
    return np.array(hits)


def accuracy(study):
    print("| People pooled | Method | Accuracy | Worst | Adjusted Rand |\n|---|---|---|---|---|")
    methods = {
        "aligned, 8 kinds": lambda scores: gestures(scores, gestures=8),
        "aligned, count unknown": gestures,
        "k-means, 8 kinds": lambda s: (
            KMeans(8, n_init=20, random_state=0).fit(statistics(s)).labels_
        ),
    }
    for together, name in product((1, 2, 7), methods):
        found = [agreement(signs, methods[name](s)) for s, signs in people(study, together)]
        right, rand = np.transpose(found)
        print(
            f"| {together} | {name} | {right.mean():.3f} | {right.min():.3f} | {rand.mean():.3f} |"
        )
    print("\n| Sadness in the top three | People, first clip | All clips |\n|---|---|---|")
    for name, rank in {"rare": rare, "local outlier factor": outliers}.items():
        hits = planted(study, rank)
        print(f"| {name} | {hits[:, 0].sum()} of {len(hits)} | {hits.sum()} of {hits.size} |")


def times(inputs):
    print(f"\n| Seconds | {' | '.join(inputs)} |\n|---|{'---|' * len(inputs)}")
    for miner in ("aligned", "templates", "rare"):
        command = [sys.executable, "-m", "facialscore", "mine", "--miner", miner]
        runs = [measure([*command, path]) for path in inputs.values()]
        print(f"| {miner} | {' | '.join(f'{run[0]:.2f}' for run in runs)} |")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        inputs = {"BUHMAP, 280 clips": Path(scratch, "buhmap")}
        facialscore.score(BUHMAP / "clips", inputs["BUHMAP, 280 clips"])
        accuracy(facialscore.load(inputs["BUHMAP, 280 clips"]))
        for minutes in (6, 60):
            table, score = Path(scratch, "long.csv"), Path(scratch, f"{minutes}.score.json")
            write(table, *simulate(60 * minutes, fps=30, seed=1))
            facialscore.score(table, score)
            inputs[f"{minutes} simulated minutes"] = score
        times(inputs)


if __name__ == "__main__":
    main()
