"""The experiment of Nishiyama et al. (2005, section 5), on simulated faces.

python -m examples.smile_timing.run FOLDER [SECONDS]
"""

import sys
from pathlib import Path

import polars as pl

import facialscore
from benchmarks import simulate


def main(folder: Path, seconds: float = 150) -> None:
    # 1. Four subjects, each filmed at 60 frames a second, once for each kind of smile.
    (folder / "landmarks").mkdir(parents=True, exist_ok=True)
    takes = [(subject, kind) for subject in "ABCD" for kind in ("posed", "spontaneous")]
    paths = [folder / "landmarks" / f"{subject}_{kind}.csv" for subject, kind in takes]
    for seed, (path, (_, kind)) in enumerate(zip(paths, takes, strict=True)):
        simulate.write(path, *simulate.simulate(seconds, 60, seed, kind))
    rows = [(f"{subject}_{kind}", f"Simulated {subject}", kind) for subject, kind in takes]
    labels = pl.DataFrame(rows, ["recording", "subject", "label"], orient="row")
    labels.write_csv(folder / "labels.csv")

    # 2. A facial score of each recording.
    study = facialscore.score(paths, folder / "scores")

    # 3. The timing of the smiles' onsets, and figure 8.
    found = facialscore.timing(study, folder / "labels.csv")
    print("These faces are simulated: the lags say nothing about real people.\n")
    print(found)
    found.save(folder / "lags.csv")
    found.plot(folder / "figure8.png")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *map(float, sys.argv[2:]))
