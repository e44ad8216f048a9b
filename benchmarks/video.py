"""Video to a saved score, beside stock FaceMesh merely tracking it. Whole processes.

    python -m benchmarks.video [--peer PYTHON] [--runs 3] [--only TEXT] [--command track]

It needs ffmpeg, and makes its videos by repeating clips of ../shared/data/video. The peer runs
through uv, unless --peer names a Python that has mediapipe 0.10.21. Times are the best of the runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from .process import measure

CLIPS = Path(__file__).parents[2] / "shared" / "data" / "video"
BASELINE = Path(__file__).with_name("video_baseline.py")
UV_PEER = "uv run --no-project --python 3.11 --with mediapipe==0.10.21 python"

# The clip, the seconds, and how it is encoded. An enlarged clip lacks a camera's grain, which makes
# it cheap to decode; the last video has grain and a camera's bit rate.
VIDEOS = {
    "360x288, 3 s": ("speech_blinks.mpg", 3, ""),
    "360x288, 2 min": ("speech_blinks.mpg", 120, ""),
    "640x360, 2 min": ("cry_to_laugh.mp4", 120, ""),
    "720p, 2 min": ("cry_to_laugh.mp4", 120, "-vf scale=1280:720"),
    "1080p, 2 min": ("cry_to_laugh.mp4", 120, "-vf scale=1920:1080"),
    "1080p grainy, 2 min": (
        "cry_to_laugh.mp4",
        120,
        "-vf scale=1920:1080,noise=alls=4:allf=t -b:v 8M",
    ),
}


def make_video(folder, clip, seconds, encoding):
    once, video = folder / "once.mp4", folder / "video.mp4"
    ffmpeg = ["ffmpeg", "-v", "error", "-y"]
    how = ["-an", "-c:v", "libx264", "-preset", "veryfast", *encoding.split()]
    subprocess.run([*ffmpeg, "-i", CLIPS / clip, *how, once], check=True)
    loop = ["-stream_loop", "-1", "-i", once, "-t", str(seconds), "-c", "copy"]
    subprocess.run([*ffmpeg, *loop, video], check=True)
    return video


def difference(track_file, peer_file):
    """The mean 3D distance between the two meshes, in percent of the eye-corner distance."""
    from facialscore.tracking.storage import read_track

    track, peer = read_track(track_file), np.load(peer_file, mmap_mode="r")
    size = [track.provenance["video"][side] for side in ("width", "height", "width")]
    assert len(peer) == len(track.times), "the two saw different numbers of frames"
    shares = []
    for frame, fractions in enumerate(peer):
        theirs, (ours,) = fractions * size, track.points[frame : frame + 1]
        eyes = np.linalg.norm(theirs[33, :2] - theirs[263, :2])
        shares.append(np.linalg.norm(ours - theirs, axis=1).mean() / eyes)
    return 100 * np.nanmean(shares)


def compare(folder, video, peer, command, runs):
    ours = [sys.executable, "-m", "facialscore"]
    track, landmarks = folder / "out.track.npz", folder / "peer.npy"
    output = track if command == "track" else folder / "out.score.json"
    measure([*ours, "track", video, "-o", track])
    both = [[*peer, BASELINE, video, landmarks], [*ours, command, video, "-o", output]]
    rows = []
    for _ in range(runs):
        for made in folder.glob("out.*"):  # or the track would be used again
            made.unlink()
        rows.append([measure(each) for each in both])
    figures = np.array(rows)
    theirs, mine = (
        f"{wall:.2f} s ({cpu:.1f} s CPU), {memory:.0f} MiB"
        for (wall, cpu), memory in zip(figures.min(0)[:, :2], figures.max(0)[:, 2], strict=True)
    )
    gain = figures[:, 0, 0].min() / figures[:, 1, 0].min()
    return f"{theirs} | {mine} | {gain:.2f}x | {difference(track, landmarks):.2f}%"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="")
    parser.add_argument("--command", choices=["score", "track"], default="score")
    given = parser.parse_args()
    peer = [given.peer] if given.peer else UV_PEER.split()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"| Video | FaceMesh | facialscore {given.command} | Faster | Landmark difference |")
    print("|---|---|---|---|---|")
    for name, recipe in VIDEOS.items():
        if given.only in name:
            with tempfile.TemporaryDirectory() as folder:
                video = make_video(Path(folder), *recipe)
                row = compare(Path(folder), video, peer, given.command, given.runs)
            print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
