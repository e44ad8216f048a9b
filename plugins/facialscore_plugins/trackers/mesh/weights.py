"""The networks' weights: Google's, from its mediapipe wheel (Apache-2.0), fetched on first use."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

import platformdirs

from facialscore import FacialScoreError, progress, writing

NEAR = "face_detection_short_range.tflite"
FAR = "face_detection_full_range_sparse.tflite"
MESH = "face_landmark_with_attention.tflite"
_HASHES = {
    NEAR: "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    FAR: "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    MESH: "e06a804e0144f9929eda782122916b35d60c697c3c9344013ca2bbe76a6ce2b4",
}
_DOWNLOAD = (
    "pip download mediapipe==0.10.21 --no-deps --only-binary=:all: "
    "--python-version 3.11 --platform manylinux_2_28_x86_64"
)
_BY_HAND = (
    f"Run `{_DOWNLOAD}` where there is a network, and name the folder that holds the wheel with "
    "--set weights=FOLDER or FACIALSCORE_WEIGHTS."
)


def load_weights(folder: Path | None = None) -> dict[str, bytes]:
    """Each network by name: from the user's folder if there is one, else cached or fetched."""
    if named := folder or os.environ.get("FACIALSCORE_WEIGHTS"):
        found = _find(Path(named).expanduser())
        if missing := _HASHES.keys() - found.keys():
            raise FacialScoreError(f"{named} holds no intact {min(missing)}. {_BY_HAND}")
        return found
    found = _find(_cache())
    if len(found) < len(_HASHES):
        found = _fetch()
        for name, content in found.items():
            _keep(name, content)
    return found


def derived(name: str, make: Callable[[], bytes]) -> bytes:
    """Something made from the weights, cached behind its own hash so that damage shows."""
    with suppress(OSError):
        kept = (_cache() / name).read_bytes()
        if kept[:32] == hashlib.sha256(kept[32:]).digest():
            return kept[32:]
    content = make()
    _keep(name, hashlib.sha256(content).digest() + content)
    return content


def _cache() -> Path:
    return platformdirs.user_cache_path("facialscore", appauthor=False) / "mesh"


def _keep(name: str, content: bytes) -> None:
    """Writing is atomic, so processes may race. A cache that is read-only only costs time."""
    with suppress(FacialScoreError, OSError), writing(_cache() / name) as scratch:
        scratch.write_bytes(content)


def _find(folder: Path) -> dict[str, bytes]:
    return {
        name: content
        for name, content in _candidates(folder)
        if hashlib.sha256(content).hexdigest() == _HASHES[name]
    }


def _candidates(folder: Path) -> Iterator[tuple[str, bytes]]:
    """The folder may hold the three files, or the wheel."""
    for name in _HASHES:
        with suppress(OSError):
            yield name, (folder / name).read_bytes()
    for path in folder.glob("mediapipe-*.whl"):
        with suppress(OSError, BadZipFile), ZipFile(path) as wheel:
            for member in wheel.namelist():
                if (name := member.rpartition("/")[2]) in _HASHES:
                    yield name, wheel.read(member)


def _fetch() -> dict[str, bytes]:
    """pip knows the user's mirror and proxy. Nothing of the wheel is installed or run."""
    with TemporaryDirectory() as folder, progress("Fetching the mesh's weights (36 MB)", None):
        done = subprocess.run(
            [sys.executable, "-P", "-m", *_DOWNLOAD.split(), "--dest", folder],
            env=os.environ | {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1"},
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        found = _find(Path(folder))
    if len(found) < len(_HASHES):
        said = done.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ")
        reason = f"pip says: {said}" if done.returncode else "they have the wrong hash"
        raise FacialScoreError(f"The mesh's weights could not be fetched ({reason}). {_BY_HAND}")
    return found
