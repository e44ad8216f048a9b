"""Two minutes of a simulated face, and its true smiles as a reference coding.

python -m examples.coding.simulate FOLDER
"""

import sys
from pathlib import Path

from benchmarks import simulate


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    times, points, truth = simulate.simulate(120, 30, seed=3)
    simulate.write(folder / "talk.csv", times, points, truth)
    (folder / "talk.truth.csv").unlink()
    moves = [each for each in truth if each.part == "mouth" and each.kind in simulate.LAGS]
    rows = ["tier,begin,end,label"] + [
        f"reference,{onset.begin:.3f},{offset.end:.3f},{label}"
        for onset, offset in zip(moves[::2], moves[1::2], strict=True)
        for label in ("AU6", "AU12")
    ]
    (folder / "reference.csv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
