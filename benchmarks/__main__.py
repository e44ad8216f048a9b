"""Runs every benchmark, or those named, and prints the tables of docs/benchmarks.md."""

import subprocess
import sys

from .accuracy import DATA

BENCHMARKS = {
    "accuracy": [],
    "scoring": [],
    "video": [],
    "reading": [],
    "intervals": [],
    "queries": [],
    "spectral": [],
    "mining": [],
    "findings": ["200"],
    "classifying": [],
    "aam": [],
    "review": [],
    "studies": [DATA / "video" / "cry_to_laugh.mp4"],
    "commands": [],
}

for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *BENCHMARKS[name]], check=True)
