"""The tracker `aam`: its error on new people, its timing and jitter beside the mesh, its speed.

    python -m benchmarks.aam [--splits 8] [--only people|clips|speed]

The images are the IMM Face Database's (Nordstrøm, Larsen, Sierakowski and Stegmann, DTU). The clips
are from Py-Feat's test data and the GRID corpus. Speed is on one core, and needs ffmpeg.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import facialscore
from facialscore_plugins.trackers.aam.annotations import read_image, read_points
from facialscore_plugins.trackers.aam.finding import AamFollower
from facialscore_plugins.trackers.aam.labelling import MESH_POINTS
from facialscore_plugins.trackers.aam.shapes import as_shape
from facialscore_plugins.trackers.aam.texture import Still
from facialscore_plugins.trackers.mesh.detector import Detector
from facialscore_plugins.trackers.mesh.weights import load_weights

from .process import measure
from .video import CLIPS, make_video

IMM = sorted((CLIPS.parent / "imm").glob("*.asf"))
KINDS = {"Frontal (1, 2)": "12", "Turned (3, 4)": "34", "Side-lit (5)": "5", "Free (6)": "6"}
EVENTS = {"smile.mp4": "smile", "speech_blinks.mpg": "blink"}


def errors(held_out):
    """Each image's mean point error in percent of the eye-corner distance; NaN if not found."""
    model = facialscore.train_aam([path for path in IMM if path.name[:2] not in held_out])
    follower = AamFollower(model, Detector(load_weights()))
    for path in (path for path in IMM if path.name[:2] in held_out):
        picture = Still(read_image(path.with_suffix(".jpg")))
        truth, fits = read_points(path, picture.size), follower.survey(picture)
        error = abs(as_shape(fits[0].points) - truth).mean() if fits else np.nan
        yield path.name[3], 100 * error / abs(truth[13] - truth[21])


def people(splits):
    rng, names = np.random.default_rng(1), sorted({path.name[:2] for path in IMM})
    folds = [fold for _ in range(splits) for fold in rng.permutation(names).reshape(-1, 5)]
    results = [list(errors(set(fold))) for fold in folds[:splits]]
    print(f"| New people, {splits} splits | Mean error | Worst split | Not found |")
    print("|---|---|---|---|")
    for name, kinds in KINDS.items():
        table = np.array([[error for kind, error in each if kind in kinds] for each in results])
        mean, worst = np.nanmean(table), np.nanmean(table, 1).max()
        print(f"| {name} | {mean:.2f}% | {worst:.2f}% | {np.isnan(table).sum()} of {table.size} |")


def jitter(points):
    """A point's noise in percent of the eye-corner distance, from its median second difference."""
    shapes = as_shape(points)
    noise = np.nanmedian(abs(np.diff(shapes, 2, axis=0))) / np.sqrt(6 * np.log(2))
    return 100 * noise / np.nanmedian(abs(shapes[:, 36] - shapes[:, 45]))


def event_frames(track, label):
    events = facialscore.score(track).events.filter(label=label).sort("tier", "begin")
    return events["tier"].to_list(), events.select("begin", "end").to_numpy() * track.fps


def clips(counts=(40, 10)):
    print("| Self-trained | Examples | Events: mesh, aam | Largest shift | Jitter: mesh, aam |")
    print("|---|---|---|---|---|")
    for clip, label in EVENTS.items():
        mesh = facialscore.track(CLIPS / clip)
        tiers, ends = event_frames(mesh, label)
        for count in counts:
            own = facialscore.track(CLIPS / clip, tracker="aam", options={"examples": count})
            own_tiers, own_ends = event_frames(own, label)
            shift = abs(own_ends - ends).max() if own_tiers == tiers else np.nan
            noise = f"{jitter(mesh.points[:][:, MESH_POINTS]):.2f}%, {jitter(own.points[:]):.2f}%"
            found = f"{label}: {len(tiers)}, {len(own_tiers)}"
            print(f"| {clip} | {count} | {found} | {shift:.2f} frames | {noise} |")


def speed():
    ours = [sys.executable, "-m", "facialscore"]
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| Whole process | On one core |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        model, track = Path(name, "model.aam.npz"), Path(name, "out.track.npz")
        seconds, *_ = measure([*ours, "train-aam", *IMM[:100], "-o", model])
        print(f"| Training on 100 images | {seconds:.1f} s |")
        for size, encoding in {"360x288": "", "1350x1080": "-vf scale=-2:1080"}.items():
            video = make_video(Path(name), "speech_blinks.mpg", 60, encoding)
            for tracker, *how in (["mesh"], ["aam", "--set", f"model={model}"]):
                command = [*ours, "track", video, "-o", track, "--tracker", tracker, *how]
                seconds, *_ = measure(command)
                rate = f"{np.load(track)['valid'].sum() / seconds:.0f} frames a second"
                print(f"| `{tracker}`, {size}, 1 min | {rate} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=8)
    parser.add_argument("--only", choices=["people", "clips", "speed"])
    given = parser.parse_args()
    for name, table in {
        "people": lambda: people(given.splits),
        "clips": clips,
        "speed": speed,
    }.items():
        if given.only in (None, name):
            table()
            print(flush=True)


if __name__ == "__main__":
    main()
