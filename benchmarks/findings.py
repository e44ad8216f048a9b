"""How often `timing` and `patterns` find what is there, and what is not. All data are simulated.

    python -m benchmarks.findings [RUNS] [scored|conditions|clusters|patterns ...]

`scored` goes from landmarks; the others build their intervals directly.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import facialscore

from . import simulate

KINDS = list(simulate.LAGS)
TIERS = {"mouth": "smile", "nose": "flare", "left_eye": "narrow", "right_eye": "narrow"}


def smiles(lags, rng):
    """A study of onsets. `lags` maps each recording to (smiles, 2) lags of the nose and eyes."""
    tables = []
    for recording, own in lags.items():
        delays = np.column_stack([np.zeros(len(own)), own[:, 0], own[:, 1], own[:, 1]])
        begins = 2 + 4 * np.arange(len(own))[:, None] + delays
        ends = begins + rng.uniform(0.2, 0.45, (len(own), 1))
        table = {
            "tier": list(TIERS) * len(own),
            "label": list(TIERS.values()) * len(own),
            "begin": (begins + rng.normal(0, 0.006, begins.shape)).ravel(),
            "end": (ends + rng.normal(0, 0.006, ends.shape)).ravel(),
        }
        tables.append(pl.DataFrame(table).with_columns(recording=pl.lit(recording)))
    return facialscore.Study.from_tables(pl.concat(tables).with_columns(phase=pl.lit("onset")))


def experiment(rng, subjects=8, takes=1, within=True, effect=lambda subject: 1, sway=0.0):
    """A study and its labels. `sway` is the SD of each subject's and each recording's own lags."""
    lags, rows = {}, []
    posed, spontaneous = np.array(list(simulate.LAGS.values()))
    for subject in range(subjects):
        habit = rng.normal(0, sway, 2)
        for kind in (0, 1) if within else (subject % 2,):
            for take in range(takes):
                mean = posed + habit + kind * effect(subject) * (spontaneous - posed)
                name = f"s{subject}_{kind}_{take}"
                lags[name] = rng.normal(mean + rng.normal(0, sway, 2), 0.03, (15, 2))
                rows.append({"recording": name, "subject": f"s{subject}", "label": KINDS[kind]})
    return smiles(lags, rng), pl.DataFrame(rows)


def independent(rng, recordings=1, seconds=120.0, bursts=1, lost=False):
    """Five tiers that know nothing of each other, though they may share their lost stretches."""
    rows = []
    for recording in range(recordings):
        for tier in "vwxyz":
            count = max(1, rng.poisson(seconds / 3 / bursts))
            begins = rng.uniform(0, seconds, (count, 1)) + 0.4 * np.arange(bursts)
            for begin, label in zip(begins, rng.choice(["p", "q"], count), strict=True):
                seen = begin[(begin < seconds) & (~np.bool_(lost) | (begin % 20 < 6))]
                rows += [(f"r{recording}", tier, t, t + rng.uniform(0.1, 0.4), label) for t in seen]
    return pl.DataFrame(rows, ["recording", "tier", "begin", "end", "label"], orient="row")


def planted(rng, times=10, **how):
    """Independent tiers, and `times` a p of v that a p of w and then a q of x follow."""
    table = independent(rng, **how)
    hosts = table.filter(tier="v", label="p").sample(times, seed=0)
    followers = []
    for tier, label, lag in ("w", "p", 0.2), ("x", "q", 0.5):
        begin = pl.col("begin") + rng.normal(lag, 0.02, times)
        end = begin + rng.uniform(0.1, 0.4, times)
        followers.append(
            hosts.with_columns(tier=pl.lit(tier), label=pl.lit(label), begin=begin, end=end)
        )
    return pl.concat([table, *followers])


def patterns_in(table, **options):
    study = facialscore.Study.from_tables(table)
    return facialscore.mine(study, miner="patterns", options=options)


def scopes(study, labels):
    return set(facialscore.timing(study, labels).ranking["scope"].drop_nulls())


def shuffled(rng, **design):
    study, labels = experiment(rng, **design)
    return scopes(study, labels.with_columns(label=rng.permutation(labels["label"])))


def no_effect(rng, **design):
    return scopes(*experiment(rng, effect=lambda subject: 0, sway=0.03, **design))


def clustered(rng, lags):
    return facialscore.timing(smiles({"r": lags}, rng)).table["cluster"].max() or 1


def mixed(rng, count):
    return rng.normal(np.array(list(simulate.LAGS.values()))[rng.integers(2, size=count)], 0.03)


SHAPES = {
    "normal": lambda rng, size: rng.normal(0.1, 0.05, size),
    "skewed": lambda rng, size: rng.lognormal(-2.5, 0.6, size),
    "flat": lambda rng, size: rng.uniform(-0.1, 0.3, size),
    "heavy-tailed": lambda rng, size: 0.03 * rng.standard_t(2, size),
}
TRIALS = {
    "conditions": {
        "False: labels shuffled, 4 subjects": lambda rng: shuffled(rng, subjects=4),
        "False: labels shuffled, 8 subjects": shuffled,
        "False: labels shuffled, 4 subjects, 3 takes": lambda rng: shuffled(
            rng, subjects=4, takes=3
        ),
        "False: recordings differ, 4 subjects": lambda rng: no_effect(rng, subjects=4),
        "False: recordings differ, 6 subjects, 2 takes": lambda rng: no_effect(
            rng, subjects=6, takes=2
        ),
        "False: subjects differ, 12 in two groups": lambda rng: no_effect(
            rng, subjects=12, takes=2, within=False
        ),
        "False: a shared effect called personal": lambda rng: (
            "personal" in scopes(*experiment(rng, 6, 3))
        ),
        "True: shared, 4 subjects": lambda rng: "shared" in scopes(*experiment(rng, 4)),
        "True: personal, 4 subjects, 3 takes": lambda rng: (
            "personal" in scopes(*experiment(rng, 4, 3, effect=lambda subject: (-1) ** subject))
        ),
    },
    "clusters": {
        **{
            f"False: clusters in 30 to 500 {name} lags": lambda rng, shape=shape: (
                clustered(rng, shape(rng, (rng.choice([30, 60, 120, 500]), 2))) > 1
            )
            for name, shape in SHAPES.items()
        },
        **{
            f"True: two clusters in {count} smiles": lambda rng, count=count: (
                clustered(rng, mixed(rng, count)) == 2
            )
            for count in (40, 80, 160, 320)
        },
    },
    "patterns": {
        **{
            f"False: independent tiers, {name}": lambda rng, how=how: len(
                patterns_in(independent(rng, **how)).summary
            )
            for name, how in {
                "2 minutes": {},
                "in bursts": {"bursts": 4},
                "with common gaps": {"seconds": 400, "lost": True},
                "60 clips of 2 s": {"recordings": 60, "seconds": 2},
            }.items()
        },
        "True: three parts, planted 10 times": lambda rng: any(
            "c = " in each
            for each in patterns_in(planted(rng)).summary.get_column("query", default=[])
        ),
    },
}


def scored(subjects=8):
    """Each subject poses for two minutes, and smiles spontaneously for two."""
    rows, truths = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(2 * subjects):
            kind, path = KINDS[seed % 2], Path(folder, f"{seed}.csv")
            times, points, truth = simulate.simulate(120, 30, 500 + seed, kind)
            simulate.write(path, times, points, truth)
            rows.append({"recording": str(seed), "subject": seed // 2, "label": kind})
            truths.append(pl.DataFrame(truth).filter(kind=kind, phase="onset"))
        study = facialscore.score([Path(folder, f"{row['recording']}.csv") for row in rows])
    found = facialscore.timing(study, pl.DataFrame(rows))
    mouth = pl.col("begin").filter(part="mouth").first().over("event")
    truth = pl.concat(each.with_columns(lag=pl.col("begin") - mouth) for each in truths)
    print("| Begin lag after the mouth | Pair's rank | p | Posed: found, true | Spontaneous |")
    print("|---|---|---|---|---|")
    for part in list(TIERS)[1:]:
        row = found.ranking.filter(difference=f"{part}.begin - mouth.begin").row(0, named=True)
        rank = found.pairs.select("first", "second").rows().index(("mouth", part)) + 1
        true = [truth.filter(part=part, kind=kind)["lag"].mean() for kind in KINDS]
        cells = [
            f"{1000 * row[f'mean_{k}']:.1f}, {1000 * t:.1f} ms"
            for k, t in zip("ab", true, strict=True)
        ]
        print(f"| {part} | {rank} | {row['p']:.3f} | {' | '.join(cells)} |")


def main(runs="400", *groups):
    if not groups or "scored" in groups:
        scored()
    print(f"\n| Finding | Share of {runs} runs |\n|---|---|")
    for group in TRIALS:
        for name, trial in TRIALS[group].items() if not groups or group in groups else ():
            hits = [bool(trial(np.random.default_rng(seed))) for seed in range(int(runs))]
            print(f"| {name} | {np.mean(hits):.1%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
