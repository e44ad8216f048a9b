"""Whole studies: two workers beside one, memory beside size, and the rates of one core.

Whole processes, on simulated clips. Give the path of a video to time its tracking too.
"""

import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .process import measure

CLIPS, MORE, SECONDS = 200, 1000, 4
HOURS = 10_000


def make(folder, count, seconds):
    """Run in a process of its own, whose memory the timed ones do not inherit."""
    from . import simulate

    folder.mkdir()
    for seed in range(count):
        simulate.write(folder / f"{seed}.csv", *simulate.simulate(seconds, 30, seed))
    for truth in folder.glob("*.truth.csv"):
        truth.unlink()


def frames_in(video):
    import facialscore

    return facialscore.Video(video).frame_count


def score(source, output, *arguments, fresh=True):
    if fresh:
        shutil.rmtree(output, ignore_errors=True)
    return measure([sys.executable, "-m", "facialscore", "score", source, "-o", output, *arguments])


def main():
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as apart:
        clips, more, hour, out = (Path(scratch, name) for name in ("clips", "more", "hour", "out"))
        apart.submit(make, clips, CLIPS, SECONDS).result()
        apart.submit(make, hour, 1, 3600).result()
        frames = [apart.submit(frames_in, video).result() for video in sys.argv[1:2]]
        apart.shutdown()
        for copy in range(MORE // CLIPS):
            shutil.copytree(clips, more / str(copy), copy_function=os.link)

        runs = [[score(clips, out, "--jobs", jobs) for jobs in "12"] for _ in range(3)]
        one, two = (min(each) for each in zip(*runs, strict=True))
        rows = {
            f"{CLIPS} clips of {SECONDS} s, one worker": one,
            f"{CLIPS} clips, two workers ({one[0] / two[0]:.2f}x)": two,
            f"{CLIPS} clips, all up to date": score(clips, out, fresh=False),
            f"{MORE} clips, two workers": score(more, out, "--jobs", "2"),
            "1 hour of landmarks": (landmarks := min(score(hour, out) for _ in range(3))),
        }
        rates = {"landmarks": landmarks[1]}
        sizes = {"score": (out / "0.score.json").stat().st_size}
        for count in frames:
            shutil.rmtree(hour)
            hour.mkdir()
            for copy in range(copies := max(1, 3000 // count)):
                shutil.copy(sys.argv[1], hour / f"{copy}{Path(sys.argv[1]).suffix}")
            rows[f"{copies * count} frames of video"] = video = score(hour, out)
            rates["video"] = video[1] / (copies * count) * 30 * 3600
            sizes["track"] = (out / "0.track.npz").stat().st_size / count * 30 * 3600

    print("| Study | Wall time | CPU time | Largest process |\n|---|---|---|---|")
    for name, (wall, cpu, memory) in rows.items():
        print(f"| {name} | {wall:.2f} s | {cpu:.2f} s | {memory:.0f} MiB |")
    print(f"\n| At 30 frames a second | One hour | {HOURS:,} hours |\n|---|---|---|")
    for name, seconds in rates.items():
        print(f"| From {name} | {seconds:.1f} core s | {seconds * HOURS / 3600:,.0f} core hours |")
    for name, size in sizes.items():
        print(f"| The {name} | {size / 1e6:.1f} MB | {size * HOURS / 1e9:,.0f} GB |")


if __name__ == "__main__":
    main()
