"""Writes a file for each recording, and never over one that a coder may have worked on.

Each file carries its own checksum in a comment. ELAN and Praat drop comments when they save.
"""

import re
import zlib
from collections.abc import Callable
from pathlib import Path

from facialscore import FacialScoreError, Score, WritingJob, progress, writing

from ..annotation.sheet import uncollected

SEAL = "written by facialscore, crc 00000000"
_SEALED = re.compile(SEAL[:-8].encode() + rb"([0-9a-f]{8})")


def _sealed(data: bytes) -> bytes:
    return data.replace(SEAL.encode(), f"{SEAL[:-8]}{zlib.crc32(data):08x}".encode(), 1)


def _is_untouched(path: Path) -> bool:
    try:
        data = path.read_bytes()
    except OSError:
        return False
    if (seal := _SEALED.search(data)) is None:
        return not data
    return int(seal[1], 16) == zlib.crc32(data.replace(seal[0], SEAL.encode(), 1))


def write_each(job: WritingJob, replace: bool, text: Callable[[Score, Path], str]) -> None:
    files = job.files()  # none of which is an input
    for _, path in files:
        if path.is_file() and not replace and not _is_untouched(path):
            raise FacialScoreError(
                f"{path} may hold someone's annotations: it is not as facialscore wrote it. "
                "Choose another name, or use --set replace=true."
            )
    with progress("Exporting", len(files)) as advance:
        for score, path in files:
            with uncollected():
                data = _sealed(text(score, path).encode())
            with writing(path) as scratch:
                scratch.write_bytes(data)
            advance(1)
