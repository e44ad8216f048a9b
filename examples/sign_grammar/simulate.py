"""Three simulated signers, and the questions and negations marked in their recordings.

python -m examples.sign_grammar.simulate FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks import motion, simulate

LEAD = 0.2  # seconds by which the brows start to rise before a question


def main(folder: Path) -> None:
    (folder / "tracks").mkdir(parents=True, exist_ok=True)
    rows = ["recording,subject,tier,begin,end,label"]
    times = np.arange(40 * 50) / 50
    for seed, signer in enumerate("ABC"):
        rng = np.random.default_rng(seed)
        brows, yaw = np.zeros((2, len(times)))
        for number, begin in enumerate(np.arange(3, 36, 4) + rng.uniform(0, 1, 9)):
            end, label = begin + rng.uniform(1, 1.6), ("question", "negation")[number % 2]
            if label == "question":
                brows += motion.pulse(times, begin - rng.normal(LEAD, 0.05), end + 0.3, rise=0.25)
            else:
                yaw += 8 * motion.pulse(times, begin, end, 0.2, 0.2) * np.sin(15 * times)
            rows.append(f"{signer},Simulated {signer},grammar,{begin:.2f},{end:.2f},{label}")
        points = motion.landmarks(times, (sum(motion.BROWS.values()), brows), yaw=yaw, seed=seed)
        simulate.write(path := folder / "tracks" / f"{signer}.csv", times, points, [])
        path.with_suffix(".truth.csv").unlink()
    (folder / "marks.csv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
