import os
import time
from pathlib import Path

import av
import numpy as np
import pytest

from facialscore import FacialScoreError
from facialscore_plugins.trackers.mesh.weights import load_weights

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "simulated.csv"
HEADER, *ROWS = EXAMPLE.read_text().splitlines(True)

# Plugins that let a test see, stop or kill the work in another process.
PROBES = """
import os, time
from pathlib import Path
import facialscore

def track(job, options):
    from facialscore.testing import simulated_track
    with open(os.environ["PROBE"] + "/tracked", "a") as log:
        print(job.video.path.name, file=log)
    return simulated_track()

def segment(part, options):
    folder = Path(os.environ["PROBE"])
    frames = len(part.times)
    print("chatter")
    if (folder / f"crash{frames}").exists():
        os._exit(9)
    if (once := folder / f"once{frames}").exists():
        once.unlink()
        os._exit(9)
    if (folder / f"hold{frames}").exists():
        (folder / "holding.new").write_text(f"{os.getpid()} {os.getppid()}")
        (folder / "holding.new").rename(folder / "holding")
        while (folder / f"hold{frames}").exists():
            time.sleep(0.02)
    return facialscore.Segmentation.from_frames((abs(part.signal).max(1) > 0.05).astype(int))

@facialscore.hookimpl
def facialscore_plugins():
    return [facialscore.Tracker("probe", "", track), facialscore.Segmenter("probe", "", segment)]
"""


def clip(path, first=210, frames=90):
    """Write some of the example's frames. By default they hold its smile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join([HEADER, *ROWS[first : first + frames]]))
    return path


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def write_video(path, pictures):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=25, options={"qscale": "2"}, bit_rate=4_000_000)
        stream.height, stream.width = pictures[0].shape[:2]
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


@pytest.fixture
def probe(tmp_path):
    """The environment of a process that has the probes, and the folder that steers them."""
    (info := tmp_path / "probe" / "probes-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: probes\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[facialscore]\nprobes = probes\n")
    (info.parent / "probes.py").write_text(PROBES)
    return os.environ | dict.fromkeys(("PYTHONPATH", "PROBE"), str(info.parent)), info.parent


@pytest.fixture(scope="session")
def blank_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "blank.mp4"
    return write_video(path, [np.zeros((48, 64, 3), np.uint8)] * 5)


@pytest.fixture(scope="session")
def video(data, tmp_path_factory):
    """A second of a real face."""
    try:
        load_weights()
    except FacialScoreError as error:
        pytest.skip(f"the mesh's weights cannot be fetched: {error}")
    with av.open(str(data / "video" / "smile.mp4")) as container:
        pictures = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    return write_video(tmp_path_factory.mktemp("video") / "face.mp4", pictures[::3][:25])
