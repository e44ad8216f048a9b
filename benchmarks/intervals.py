"""Reading and writing the score of a simulated hour, beside pympi-ling and praatio.

The peers give a file's annotations as text. facialscore also decodes their details into a score.
"""

import tempfile
import timeit
import warnings
from pathlib import Path

import pympi
from praatio import textgrid

import facialscore

from .simulate import simulate, write


def best(action):
    return min(timeit.repeat(action, "gc.enable()", number=1, repeat=5))


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder / "hour.csv", *simulate(3600, 30, seed=1))
        score = facialscore.score(folder / "hour.csv")
        print(f"{len(score.intervals)} intervals, {len(score.events)} events\n")
        print("| Job | Peer | Peer, s | facialscore, s |\n|---|---|---|---|")
        compare(score, folder / "a.eaf", "pympi-ling", pympi.Eaf, pympi.Eaf.to_file)
        compare(
            score,
            folder / "a.TextGrid",
            "praatio",
            lambda path: textgrid.openTextgrid(path, False),
            lambda grid, path: grid.save(path, "long_textgrid", includeBlankSpaces=True),
        )


def compare(score, path, peer, read, save):
    ours = best(lambda: facialscore.export(score, path))
    held = read(path)
    theirs = best(lambda: save(held, path.with_stem("peer")))
    print(f"| Write {path.suffix} | {peer} | {theirs:.2f} | {ours:.2f} |")
    theirs, ours = best(lambda: read(path)), best(lambda: facialscore.load(path))
    print(f"| Read {path.suffix} | {peer} | {theirs:.2f} | {ours:.2f} |")


if __name__ == "__main__":
    main()
