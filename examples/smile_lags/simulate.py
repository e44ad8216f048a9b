"""Six simulated subjects, each recorded while posing smiles and while amused.

python -m examples.smile_lags.simulate FOLDER
"""

import sys
from itertools import product
from pathlib import Path

from benchmarks import simulate


def main(folder: Path) -> None:
    (folder / "recordings").mkdir(parents=True, exist_ok=True)
    rows = ["recording,subject,label"]
    for seed, (subject, kind) in enumerate(product("ABCDEF", simulate.LAGS)):
        path = folder / "recordings" / f"{subject}_{kind}.csv"
        simulate.write(path, *simulate.simulate(45, 30, seed, kind))
        path.with_suffix(".truth.csv").unlink()
        rows.append(f"{path.stem},Simulated {subject},{kind}")
    (folder / "labels.csv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
