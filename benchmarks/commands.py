"""Times every command that takes scores, and its Python call, on simulated studies of four sizes.

    python -m benchmarks.commands [FOLDER] [--only query mine] [--sizes clip hour]

FOLDER keeps the inputs for the next run. The ten hours are one hour repeated under fresh jitter,
and the 1,000 recordings of 10 seconds are copies of 50. Long recordings have each smile labelled.
Ten hours are more frames than `synthesize` makes.
"""

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .process import measure

SIZES = {"clip": "3 seconds", "hour": "1 hour", "ten": "10 hours", "many": "1,000 recordings"}
LAG = "find m = mouth.smile.onset, e = left_eye.onset nearest m select e.begin - m.begin as lag"
LEARN = "{scores} --labels {labels}"
# Each job as a command, and as a call of the package `fs`.
JOBS = {
    "query": ("query {query} {scores} --format csv", "fs.load(scores).query(query)"),
    **{
        f"export {kind}": (
            f"export {{scores}} -o {{out}}/all.{kind}",
            f"fs.export(scores, out / 'all.{kind}')",
        )
        for kind in ("csv", "parquet", "eaf", "TextGrid")
    },
    **{
        f"report {kind}": (
            f"report {{scores}} -o {{out}}/report.{kind}",
            f"fs.report(scores, out / 'report.{kind}')",
        )
        for kind in ("png", "html")
    },
    "merge": (
        "merge {scores} {scores} --prefix a,b -o {out}/{score}",
        "fs.merge([scores, scores], out / score, prefixes=['a', 'b'])",
    ),
    **{
        f"mine {miner}": (
            f"mine {{scores}} --miner {miner} -o {{out}}/mined.csv",
            f"fs.mine(scores, out / 'mined.csv', miner='{miner}')",
        )
        for miner in ("aligned", "templates", "rare", "patterns")
    },
    "timing": ("timing {scores}", "str(fs.timing(scores))"),
    "timing, labelled": (f"timing {LEARN}", "str(fs.timing(scores, labels))"),
    "evaluate": (
        f"evaluate {LEARN} --hold-out {{unit}}",
        "fs.evaluate(scores, labels, hold_out=unit)",
    ),
    "train": (
        f"train {LEARN} -o {{out}}/model.skops",
        "fs.train(scores, labels, out / 'model.skops')",
    ),
    "predict": (
        "predict {scores} --model {model} -o {out}/predicted.csv",
        "fs.predict(scores, model, out / 'predicted.csv')",
    ),
    "agree": ("agree {scores} {other}", "str(fs.agree(scores, other))"),
    "synthesize": (
        "synthesize {scores} -o {out}/face.track.npz",
        "fs.synthesize(scores, out / 'face.track.npz')",
    ),
}
SENSELESS = {
    "clip": {"mine rare", "timing, labelled", "evaluate", "train"},
    "ten": {"synthesize"},
    "many": {"synthesize"},
}


def make(folder):
    """Run in a process of its own, whose memory the timed ones do not inherit."""
    import numpy as np
    import polars as pl
    from attrs import evolve

    import facialscore

    from . import motion, simulate

    def score(name, points):
        track = motion.track(np.arange(len(points)) / 30, points)
        return evolve(facialscore.score(track), recording=name)

    def save(size, scores, labels, model=True):
        """The other coding, for `agree`, is the same one a little later."""
        for each in scores:
            each.save(folder / size / "scores" / f"{each.recording}.score.json")
        facialscore.merge([folder / size / "scores"], folder / size / "other", offsets=[0.1])
        if labels:
            pl.DataFrame(labels).write_csv(folder / size / "labels.csv")
            facialscore.train(scores, pl.DataFrame(labels), folder / size / "model.skops")

    _, points, truth = simulate.simulate(3600, 30, seed=11)
    points, rng = points.astype(np.float32), np.random.default_rng(0)
    smiles = [each for each in truth if each.part == "mouth" and each.kind in simulate.LAGS]
    onsets, offsets = smiles[::2], smiles[1::2]
    for size, hours in ("hour", 1), ("ten", 10):
        copies = [points + 0.1 * rng.standard_normal(points.shape, "f") for _ in range(hours)]
        labels = [
            {"recording": size, "label": a.kind, "begin": a.begin + at, "end": b.end + at}
            for at in range(0, 3600 * hours, 3600)
            for a, b in zip(onsets, offsets, strict=False)
        ]
        save(size, [score(size, np.concatenate(copies))], labels)
    first = int(30 * onsets[0].begin) - 10
    save("clip", [score("clip", points[first : first + 90])], [])

    kinds = list(simulate.LAGS)
    few = [score("", simulate.simulate(10, 30, n, kinds[n % 2])[1]) for n in range(50)]
    labels = [
        {"recording": f"r{n}", "label": kinds[n % 2], "subject": f"s{n % 50 // 2}"}
        for n in range(1000)
    ]
    save("many", [evolve(few[n % 50], recording=f"r{n}") for n in range(1000)], labels)
    shutil.copy(folder / "many" / "model.skops", folder / "clip")


def program(name, folder, size, out, python):
    own, many = folder / size, size == "many"
    score = "" if many else f"{size}.score.json"
    values = {
        "query": LAG,
        "scores": own / "scores" / score,
        "other": own / "other" / score,
        "labels": own / "labels.csv",
        "model": own / "model.skops",
        "unit": "subjects" if many else "samples",
        "score": score or "merged",
        "out": out,
    }
    command, call = JOBS[name]
    if python:
        names = "".join(f"{key} = {value!r}; " for key, value in values.items())
        return ["-c", f"from pathlib import *; import facialscore as fs; {names}{call}"]
    return ["-m", "facialscore", *(word.format(**values) for word in command.split())]


def cell(name, folder, size):
    if name in SENSELESS.get(size, ()):
        return "-"
    runs = []
    for python in (False, True):
        with tempfile.TemporaryDirectory() as out:
            runs.append(measure([sys.executable, *program(name, folder, size, Path(out), python)]))
    mebibytes = max(memory for *_, memory in runs)
    times = ", ".join(f"{seconds:.1f}" for seconds, *_ in runs)
    return times + f" ({mebibytes / 1024:.1f} GiB)" * (mebibytes > 1024)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="how the rows' names begin")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if not (folder / "clip" / "model.skops").exists():
            with ProcessPoolExecutor(1) as apart:
                apart.submit(make, folder).result()
        print(
            "| Seconds: command, Python |", " | ".join(SIZES[size] for size in options.sizes), "|"
        )
        print("|---" * (1 + len(options.sizes)) + "|")
        for name in JOBS:
            if name.startswith(tuple(options.only)):
                cells = (cell(name, folder, size) for size in options.sizes)
                print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
