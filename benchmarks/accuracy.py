"""Timing on simulated recordings, and events on real ones. All with default settings."""

import csv
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import facialscore

from .grade import distance, gaps, grade
from .motion import CURVES
from .simulate import simulate, write

HERE = Path(__file__).parent
DATA = HERE.parents[1] / "shared" / "data"
SEEDS = range(101, 111)
RUNS = {
    **{f"{fps} frames a second": {"fps": fps} for fps in (25, 30, 60)},
    **{name: {"profile": curve} for name, curve in list(CURVES.items())[1:]},
    "1.5x the jitter": {"jitter": 0.003},
    "2x the jitter": {"jitter": 0.004},
    "3x the head motion": {"head_degrees": 15},
}


def timing(score, truth):
    """grade.py's figures, and the share of true ends inside the stated 90% range."""
    found = score.intervals.filter(pl.col("phase").is_in(["onset", "offset"])).to_dicts()
    truth, inside = [movement._asdict() for movement in truth], []
    for true in truth:
        alike = [
            row for row in found if (row["tier"], row["phase"]) == (true["part"], true["phase"])
        ]
        best = min(alike, key=lambda row: distance(row, true), default=None)
        if best and distance(best, true) < 0.8:
            ends = zip(gaps(best, true), (best["begin_sd"], best["end_sd"]), strict=True)
            inside += [abs(error) < 1.645 * sd for error, sd in ends if sd]
    return [*grade(truth, found).values(), np.mean(inside)]


def peer_timing(path, truth):
    found = path.with_suffix(".found.csv")
    subprocess.run([sys.executable, HERE / "baseline.py", path, found], check=True)
    with found.open() as file:
        figures = grade([movement._asdict() for movement in truth], list(csv.DictReader(file)))
    return list(figures.values())[:2]


def simulations():
    print("| Simulation | F1 | Lag error, ms | Lag bias, ms | Inside 90% range ", end="")
    print("| Peer's F1 | Peer's lag error, ms |\n|---|---|---|---|---|---|---|")
    for name, how in RUNS.items():
        rows = []
        for seed in SEEDS:
            times, points, truth = simulate(120, seed=seed, **{"fps": 30} | how)
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, "simulated.csv"), times, points, truth)
                rows.append(timing(facialscore.score(path), truth) + peer_timing(path, truth))
        row = "| {} | {:.3f} | {:.1f} | {:.1f} | {:.2f} | {:.2f} | {:.0f} |"
        print(row.format(name, *np.mean(rows, axis=0)), flush=True)


def buhmap_rates(study):
    labels = pl.read_csv(DATA / "buhmap" / "labels.csv")

    def share(signs, tiers, label, holds):
        events = study.events.filter(pl.col("tier").str.contains(tiers))
        events = events.filter(label=label) if label else events
        clips = labels.filter(pl.col("label").str.contains(signs))["recording"]
        return np.mean([holds((events["recording"] == clip).sum()) for clip in clips])

    smiles = share("smile", "mouth", "smile", lambda count: count == 1)
    others = share("head|neutral|sad|^nod", "mouth", "smile", lambda count: count == 0)
    return {
        "One `smile` in each smile clip and none in the others": (smiles + others) / 2,
        "A brow `raise` in `head_up` and `head_forward`": share("_up|_forw", "brow", "raise", bool),
        "No mouth or brow event in `neutral`": 1 - share("neutral", "mouth|brow", None, bool),
        "No mouth event in `nod`": 1 - share("^nod", "mouth", None, bool),
        "No mouth event in `head_shake`": 1 - share("shake", "mouth", None, bool),
    }


def lse_rates(study, marked, tiers, label):
    """The share of marked intervals that an event intersects, and the share of equally long
    windows, every 0.1 s outside all marked intervals, that one does."""
    intervals = pl.read_csv(DATA / "lse_gfe" / "intervals.csv")
    chosen = intervals.filter(pl.col("label").str.contains(marked))
    length, inside, outside = (chosen["end"] - chosen["begin"]).median(), [], []

    def touches(spans, begin, end):
        return bool(((spans["begin"] < end) & (spans["end"] > begin)).any())

    for score in study:
        events = score.events.filter(pl.col("tier").str.contains(tiers))
        events = events.filter(label=label) if label else events
        spans = chosen.filter(recording=score.recording).select("begin", "end")
        inside += [touches(events, *span) for span in spans.rows()]
        taken = intervals.filter(recording=score.recording)
        windows = [(at, at + length) for at in np.arange(0, score.duration - length, 0.1)]
        outside += [touches(events, *each) for each in windows if not touches(taken, *each)]
    return np.mean(inside), np.mean(outside)


def blink_figures():
    """The documented query against Eyeblink8's blinks, matched one to one by overlap."""
    page = (HERE.parent / "docs" / "scoring.md").read_text()
    query = re.search(r"```blinks\n(.*?)```", page, re.DOTALL)[1]
    errors, counts = [], 0
    for path in sorted((DATA / "eyeblink8").glob("*.csv")):
        found = facialscore.score(path, fps=30, signals="ear").query(query)
        frames = pl.read_csv(path, infer_schema_length=None)
        shut = np.diff(frames["tag"].to_numpy() != "0", prepend=False, append=False)
        true = list(np.flatnonzero(shut).reshape(-1, 2) / 30)
        counts += len(true) + len(found)
        for begin, end in found.select("begin", pl.coalesce("end", "closed")).rows():
            hits = [n for n, blink in enumerate(true) if blink[0] < end and begin < blink[1]]
            errors += [(begin, end) - true.pop(n) for n in hits[:1]]
    return 2 * len(errors) / counts, *1000 * np.mean(errors, 0), *1000 * np.abs(errors).mean(0)


def replay_errors(score):
    """For each movement of the face, by how many frames it is off when synthesised and rescored."""
    again = facialscore.score(facialscore.synthesize(score)).intervals
    moves = score.intervals.drop_nulls("amplitude").filter(pl.col("tier") != "head")
    errors = []
    for tier, phase, begin, end in moves["tier", "phase", "begin", "end"].rows():
        alike = again.filter(tier=tier, phase=phase)["begin", "end"].to_numpy()
        errors.append(abs(alike - (begin, end)).max(1).min(initial=np.inf) * score.tiers[tier].fps)
    return np.array(errors)


def real_recordings():
    print("| Real recordings | Measured |\n|---|---|")
    study = facialscore.score(DATA / "buhmap" / "clips")
    for name, rate in buhmap_rates(study).items():
        print(f"| BUHMAP: {name} | {rate:.3f} |")
    replayed = np.concatenate([replay_errors(score) for score in study]) <= 1
    print(f"| BUHMAP: movements within a frame after synthesis | {replayed.mean():.2f} |")
    study = facialscore.score(DATA / "lse_gfe" / "clips")
    for name, how in {
        "negations that a `shake` intersects": ("negation", "head", "shake"),
        "questions that a brow event intersects": ("question", "brow", None),
    }.items():
        print("| LSE_GFE: {} | {:.2f}; {:.2f} outside |".format(name, *lse_rates(study, *how)))
    row = "| Eyeblink8: event F1 | {:.3f} |\n| Eyeblink8: begin and end, signed mean error "
    row += "| {:.0f} and {:.0f} ms |\n| Eyeblink8: the same, absolute | {:.0f} and {:.0f} ms |"
    print(row.format(*blink_figures()))


if __name__ == "__main__":
    real_recordings()
    print()
    simulations()
