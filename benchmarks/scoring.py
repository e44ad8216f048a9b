"""Landmarks to a saved score, beside baseline.py. Whole processes, on simulated input."""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .process import measure

BASELINE = Path(__file__).with_name("baseline.py")
LITERAL = ["--set", "first_cut=literal", "--set", "fit=gershgorin"]
# Seconds, whether it is speech throughout, and our further arguments.
RUNS = {
    "3 seconds": (3, False, []),
    "2 minutes": (120, False, []),
    "2 minutes, the paper's cut and fit, every segment clustered": (
        *(120, False),
        [*LITERAL, "--set", "sample=5000"],
    ),
    "1 hour": (3600, False, []),
    "1 hour, the paper's cut and fit": (3600, False, LITERAL),
    "1 hour of speech": (3600, True, []),
    "10 hours": (36000, False, []),
}


def make(path, seconds, speech):
    """Run in a process of its own, whose memory the timed ones do not inherit."""
    from . import motion, simulate

    times, points, truth = simulate.simulate(seconds, 30, seed=7)
    if speech:
        opening, widening = motion.syllables(times, 1), 0.4 * motion.syllables(times, 2) - 0.2
        sway = {axis: 4 * motion.np.sin(rate * times) for axis, rate in [("yaw", 1), ("pitch", 2)]}
        points = motion.landmarks(times, (motion.OPEN, opening), (motion.SMILE, widening), **sway)
    simulate.write(path, times, points, truth)


def main():
    print("| Landmarks | baseline.py | facialscore | Faster by |\n|---|---|---|---|")
    for name, (seconds, speech, arguments) in RUNS.items():
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as apart:
            path = Path(folder, "simulated.csv")
            apart.submit(make, path, seconds, speech).result()
            apart.shutdown()
            peer = [sys.executable, BASELINE, path, Path(folder, "found.csv")]
            ours = [sys.executable, "-m", "facialscore", "score", path, *arguments, "-o"]
            repeats = 1 if seconds > 3600 or speech or "sample=5000" in arguments else 3
            outputs = [Path(folder, f"{run}.score.json") for run in range(repeats)]
            runs = [(measure(peer), measure([*ours, output])) for output in outputs]
        best = [min(each) for each in zip(*runs, strict=True)]
        cells = [f"{wall:.2f} s, {memory:.0f} MiB" for wall, _, memory in best]
        print(f"| {name} | {cells[0]} | {cells[1]} | {best[0][0] / best[1][0]:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
