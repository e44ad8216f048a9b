import attrs
import numpy as np
import polars as pl

import facialscore
from benchmarks.motion import BLINK, BROWS, OPEN, SMILE, SQUINT, landmarks, pulse, track

RAISE = BROWS["left"] + BROWS["right"]
KINDS = ("smile", "brows", "open", "smile and nod", "shake")


def perform(kinds, seed=0, segmenter="lds", name="face", sway=0.0, speeds=(0.6, 1.7)):
    """The score of a simulated face that makes gestures at random speeds, and their middles."""
    rng = np.random.default_rng(seed)
    lengths = 1.6 * np.exp(rng.uniform(*np.log(speeds), len(kinds)))
    ends = np.cumsum(lengths + 1.2)
    times = np.arange(0, ends[-1] + 1, 1 / 30)
    actions = [(BLINK, pulse(times, t, t + 0.25, 0.1, 0.15)) for t in np.arange(2, ends[-1], 7.3)]
    head = {
        axis: sway
        * np.sin(rng.uniform(0.3, 1.5, (4, 1)) * times + rng.uniform(0, 6, (4, 1))).sum(0)
        for axis in ("yaw", "pitch", "roll")
    }
    for kind, length, end in zip(kinds, lengths, ends, strict=True):
        held = rng.uniform(0.8, 1.1) * pulse(times, end - length, end, length / 4, length / 4)
        wave = held * np.sin(2 * np.pi * rng.choice([2.5, 3]) * (times - end) / length)
        shapes = {"smile": SMILE + SQUINT, "brows": RAISE, "open": OPEN, "one brow": BROWS["left"]}
        actions += [(shape, held) for word, shape in shapes.items() if word in kind]
        head["pitch"] += 8 * wave * ("nod" in kind)
        head["yaw"] += 12 * wave * ("shake" in kind) * rng.choice([-1, 1])
    source = track(times, landmarks(times, *actions, **head, seed=seed))
    score = facialscore.score(source, segmenter=segmenter)
    return attrs.evolve(score, recording=name), ends - lengths / 2


def labels_at(occurrences, middles):
    covering = (occurrences.filter(pl.col("begin") < t, pl.col("end") > t) for t in middles)
    return [rows["label"][0] if len(rows) else "" for rows in covering]
