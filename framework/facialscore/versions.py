"""The `major.minor` versions of the files that facialscore writes."""

import re
from pathlib import Path

from .errors import FacialScoreError, warn


def check_version(stated: object, supported: tuple[int, int], path: Path, what: str) -> None:
    """Refuse a later major version of the format `what`. A later minor one only adds to it."""
    if not (found := re.fullmatch(r"(\d{1,9})\.(\d{1,9})", str(stated))):
        raise FacialScoreError(f"{path} is damaged at /version: {stated!r:.40} is no version.")
    version = int(found[1]), int(found[2])
    newer = f"{path} has {what} format {stated}, from a newer release"
    if version[0] > supported[0]:
        raise FacialScoreError(f"{newer}. Upgrade facialscore to open it.")
    if version > supported:
        warn(f"{newer}: what that added is not read. Upgrade facialscore to see it all.")
