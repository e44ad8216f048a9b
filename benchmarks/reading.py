"""Reading an hour of OpenFace output, against `pandas.read_csv`. The files are simulated.

Each reading runs in a process of its own, and is timed without its imports.
"""

import argparse
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from .simulate import simulate

INTENSITIES = (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 45)
# OpenFace 2's blocks after the first five columns: names, format, and a typical mean and spread.
BLOCKS = {
    "gaze": ([f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"], "%.6f", 0, 0.3),
    "angle": (["gaze_angle_x", "gaze_angle_y"], "%.3f", 0, 0.2),
    "eyes": ([f"eye_lmk_{axis}_{n}" for axis in "xy" for n in range(56)], "%.1f", 500, 50),
    "eyes 3D": ([f"eye_lmk_{axis}_{n}" for axis in "XYZ" for n in range(56)], "%.1f", 0, 100),
    "pose": ([f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"], "%.3f", 0, 1),
    "2D": ([f"{axis}_{n}" for axis in "xy" for n in range(68)], "%.1f", 0, 0),
    "3D": ([f"{axis}_{n}" for axis in "XYZ" for n in range(68)], "%.1f", 0, 100),
    "model": (
        [f"p_{n}" for n in ("scale", "rx", "ry", "rz", "tx", "ty", *range(34))],
        "%.3f",
        0,
        9,
    ),
    "intensity": ([f"AU{n:02}_r" for n in INTENSITIES], "%.2f", 2, 0.5),
    "presence": ([f"AU{n:02}_c" for n in sorted((*INTENSITIES, 28))], "%.2f", 0, 0),
}
READERS = {
    "pandas.read_csv": ("import pandas", "pandas.read_csv(path)"),
    "facialscore": (
        "from facialscore.pipeline.reading import choose_reader, read, reading_job",
        "job = reading_job(path); read(job, choose_reader(job), {})",
    ),
}
TIMED = """
import resource, sys, time
{}
path, start = sys.argv[1], time.perf_counter()
{}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""


def write(path: Path, blocks: list[str], minutes: int) -> int:
    """One simulated minute, repeated. Returns the number of columns."""
    times, points, _ = simulate(60, 30, seed=1)
    rng, names, formats, values = np.random.default_rng(1), [], [], []
    for block in blocks:
        columns, style, mean, spread = BLOCKS[block]
        names += columns
        formats += [style] * len(columns)
        noise = rng.normal(mean, spread, (len(times), len(columns)))
        values.append(np.hstack([points[..., 0], points[..., 1]]) if block == "2D" else noise)
    minute = io.StringIO()
    np.savetxt(minute, np.hstack(values), formats, delimiter=", ")
    rows = minute.getvalue().splitlines() * minutes
    with path.open("w") as file:
        print("frame, face_id, timestamp, confidence, success", *names, sep=", ", file=file)
        file.writelines(f"{n + 1}, 0, {n / 30:.3f}, 0.98, 1, {row}\n" for n, row in enumerate(rows))
    return 5 + len(names)


def measure(reader: str, path: Path, runs: int) -> tuple[float, ...]:
    """The best run's seconds and peak MiB."""
    command = [sys.executable, "-c", TIMED.format(*READERS[reader]), str(path)]
    return min(tuple(map(float, subprocess.check_output(command).split())) for _ in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print("| OpenFace file |", " | ".join(READERS), "| Faster by |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "openface.csv")
        for blocks in (list(BLOCKS), ["2D"]):
            columns = write(path, blocks, options.minutes)
            peer, ours = (measure(reader, path, options.runs) for reader in READERS)
            print(
                f"| {options.minutes} min, {columns} columns, {path.stat().st_size / 1e6:.0f} MB",
                *(f"{seconds:.2f} s, {peak:.0f} MiB" for seconds, peak in (peer, ours)),
                f"{peer[0] / ours[0]:.1f}x |",
                sep=" | ",
            )


if __name__ == "__main__":
    main()
