"""A small sound file of each kind, and the public calls that a user would give it to."""

import numpy as np
import polars as pl

import facialscore
from benchmarks import motion
from facialscore.labelling import read_labels

TIMES = np.arange(45) / 30
RISE = motion.pulse(TIMES, 0.2, 1.3).round(3)
POINTS = motion.landmarks(TIMES, (motion.SMILE, RISE)).round(1)
QUERY = "find a = AU12, b = AU12 where a meets b and a.duration > 1 frame select max(AU12 during a)"
PARTS = ("nose", "lip", "ear")
TEXTS = {
    "intervals.csv": "recording,tier,begin,end,label,amplitude,subject\n"
    "a,AU12,0.5,1.5,x,0.5,p\na,AU12,1.5,2.5,y,1,p\na,brow,0,3,z,2,p\n",
    "elan-rows.txt": "AU12\tp\t0.5\t1.5\t1.0\tx\nAU12\tp\t1.5\t2.75\t1.25\ty\n" * 3,
    "elan-columns.txt": "Begin Time - hh:mm:ss.ms\tEnd Time - hh:mm:ss.ms\tAU12\tbrow\n"
    "00:00:00.500\t00:00:01.500\tx\t\n00:00:01.500\t00:00:02.500\ty\tz\n",
    "boris.csv": "Observation id,Time,Total length,FPS,Subject,Behavior,Modifier 1,Status\n"
    "a,0.5,9.0,25,AU12,x,m,START\na,1.5,9.0,25,AU12,x,m,STOP\na,2.5,9.0,25,,y,,POINT\n",
    "labels.csv": "recording,label,subject,begin,end\na,posed,p,0,1\na,felt,p,1,2\nb,felt,q,,\n",
    "layout.toml": "name = 'own'\nanchors = [0, 16, 27]\noutlines = [[48, 54]]\n[parts]\n"
    "mouth = [48, 51, 54, 57]\n[roles]\n'mouth.left_corner' = [54]\n'mouth.right_corner' = [48]\n"
    "[shape]\n0 = [-0.7, 0, 0.5]\n16 = [0.7, 0, 0.5]\n27 = [0, 0, 0]\n",
    "find.query": QUERY,
    "timecodes.csv": "Timecode,jawOpen\n"
    + "".join(f"13:00:{n // 30:02}:{n % 30:02}.000,{value}\n" for n, value in enumerate(RISE)),
    "deeplabcut.csv": "scorer" + ",net" * 9 + "\nbodyparts"
    + "".join(f",{part}" * 3 for part in PARTS) + "\ncoords" + ",x,y,likelihood" * 3 + "\n"
    + "".join(f"{n},5,5,1,9,{9 + value},1,1,2,1\n" for n, value in enumerate(RISE)),
    "long.csv": "frame,landmark,x,y\n"
    + "".join(
        f"{n},nose,5,5\n{n},lip,9,{9 + value}\n{n},ear,1,2\n" for n, value in enumerate(RISE)
    ),
    "one.pts": "version: 1\nn_points: 3\n{\n1 2\n3 4\n5 6\n}\n",
}  # fmt: skip
NAMES = [
    *TEXTS,
    *("openface.csv", "signals.csv", "signals.parquet", "signals.npy", "face.track.npz"),
    *("a.score.json", "a.modes.json", "a.eaf", "a.TextGrid", "phases.csv", "events.csv"),
    "phases.parquet",
]


def write_samples(folder):
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    (folder / "parts.toml").write_text("[parts]\nmouth = ['lip', 'nose']\n")
    signals = pl.DataFrame({"frame": range(1, 46), "timestamp": TIMES.round(3), "AU12": RISE})
    signals.write_csv(folder / "signals.csv")
    signals.write_parquet(folder / "signals.parquet")
    points = {f"{a}_{n}": POINTS[:, n, "xy".index(a)] for a in "xy" for n in range(68)}
    face = signals.with_columns(face_id=0, confidence=1, success=1).hstack(pl.DataFrame(points))
    face.write_csv(folder / "openface.csv")
    np.save(folder / "signals.npy", RISE)
    motion.track(TIMES, POINTS).save(folder / "face.track.npz")
    facialscore.fit(folder / "signals.csv", folder / "a.modes.json")
    score = facialscore.score(folder / "signals.csv", folder / "a.score.json")
    for name in ("a.eaf", "a.TextGrid", "phases.csv", "phases.parquet"):
        facialscore.export(score, folder / name)
    facialscore.export(score, folder / "events.csv", what="events")


def use(name, path, folder):
    """The score or study that comes of giving `path` where the sample `name` belongs."""
    match name:
        case "layout.toml":
            return facialscore.score(folder / "openface.csv", layout=path)
        case "a.modes.json":
            return facialscore.score(folder / "signals.csv", model=path)
        case "find.query":
            facialscore.load(folder / "a.score.json").query(path)
            return None
        case "labels.csv":
            rows = pl.DataFrame({"recording": ["a", "b"], "tier": "t", "begin": 0, "end": 1})
            read_labels(path, facialscore.Study.from_tables(rows))
            return None
        case "deeplabcut.csv" | "long.csv":
            return facialscore.score(path, fps=30, layout=folder / "parts.toml")
        case "signals.npy" | "one.pts":
            return facialscore.score(path, fps=30)
        case "openface.csv" | "face.track.npz":
            return facialscore.score(path, parts="mouth")
        case "signals.csv" | "signals.parquet" | "timecodes.csv":
            return facialscore.score(path)
    return facialscore.load(path)
