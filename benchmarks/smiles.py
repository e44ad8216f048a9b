"""Labelled studies of simulated smiles.

The differences between the kinds are invented for testing, and say nothing about real people.
"""

import numpy as np
import polars as pl
from attrs import evolve

import facialscore

from .motion import BLINK, OPEN, SMILE, SQUINT, landmarks, pulse, track
from .simulate import LAGS, simulate, wander


def smile_clip(slow, person, seed, fps=30, rest=0.0):
    """A track of one smile. The two kinds overlap in speed, duration and eye narrowing.

    `rest` adds that many still seconds to each end.
    """
    rng, habit = np.random.default_rng(seed), np.random.default_rng(10**6 + person)
    varied = np.exp(rng.normal(0, 0.35, 6) + habit.normal(0, 0.25, 6))
    usual = [0.8, 1.4, 1.0, 0.8, 0.9, 0.4] if slow else [0.55, 1.2, 0.75, 0.8, 0.6, 0.3]
    rise, hold, fall, size, squint, parting = varied * usual
    end = 0.4 + rise + hold + fall
    times = np.arange(round((end + 0.4 + 2 * rest) * fps)) / fps
    smile = pulse(times - rest, 0.4, end, rise, fall)
    blink = rng.uniform(0.4, end - 0.3)
    actions = [
        (SMILE, size * smile),
        (SQUINT, 0.6 * min(squint, 1.5) * smile),
        (OPEN, parting * smile * rng.integers(2)),
        (BLINK, 0.7 * pulse(times - rest, blink, blink + 0.3, 0.1, 0.2) * rng.integers(2)),
    ]
    turns = {name: smile * wander(times - rest, 2, rng) for name in ("yaw", "pitch", "roll")}
    return track(times, landmarks(times, *actions, **turns, jitter=0.002, seed=seed))


def named(source, name):
    return evolve(facialscore.score(source), recording=name)


def clip_study(people, each):
    """A study of clips and its labels. One clip in four is quick."""
    rows = [(f"c{n}", f"p{n // each}", "slow" if n % 4 else "quick") for n in range(people * each)]
    scores = [named(smile_clip(n % 4, n // each, n), row[0]) for n, row in enumerate(rows)]
    labels = pl.DataFrame(rows, ["recording", "subject", "label"], orient="row")
    return facialscore.Study(scores), labels


def lag_study(people, seconds, first_seed=0):
    """A study of simulate.py's recordings, and a labelled span for each smile."""
    scores, rows = [], []
    for seed in range(first_seed, first_seed + people):
        times, points, truth = simulate(seconds, 30, seed)
        scores.append(named(track(times, points.astype(np.float32)), f"r{seed}"))
        mouth = [each for each in truth if each.part == "mouth" and each.kind in LAGS]
        pairs = zip(mouth[::2], mouth[1::2], strict=True)
        rows += [(f"r{seed}", f"p{seed}", up.kind, up.begin, down.end) for up, down in pairs]
    labels = pl.DataFrame(rows, ["recording", "subject", "label", "begin", "end"], orient="row")
    return facialscore.Study(scores), labels
