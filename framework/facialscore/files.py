"""Finding inputs, and writing outputs so that nothing is lost."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import FacialScoreError, warn

StrPath = str | os.PathLike[str]

SCORE_SUFFIX = ".score.json"
TRACK_SUFFIX = ".track.npz"
_INNER_SUFFIXES = {".score", ".track", ".csv", ".tsv", ".txt", ".eaf", ".textgrid"}


def path_of(source: object) -> Path | None:
    """None for what is in memory, such as an array or a data frame."""
    return Path(source) if isinstance(source, str | os.PathLike) else None


def recording_name(path: Path, folder: Path | None = None) -> str:
    """The path below `folder` (or the file's name), without its extension."""
    name = (path.relative_to(folder) if folder else Path(path.name)).with_suffix("")
    return (name.with_suffix("") if name.suffix.lower() in _INNER_SUFFIXES else name).as_posix()


def files_below(folder: Path) -> list[Path]:
    """Every file in a folder and its subfolders, linked ones too, in order, except hidden ones."""
    found, walked = [], [folder.resolve()]

    def is_new(subfolder: Path) -> bool:
        """A link is not followed into, or above, what is walked anyway."""
        if not subfolder.is_symlink():
            return True
        real = subfolder.resolve()
        if any(real.is_relative_to(each) or each.is_relative_to(real) for each in walked):
            return False
        walked.append(real)
        return True

    for parent, folders, names in os.walk(folder, onerror=_warn_unreadable, followlinks=True):
        folders[:] = [
            n for n in sorted(folders) if not n.startswith(".") and is_new(Path(parent, n))
        ]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


def _warn_unreadable(error: OSError) -> None:
    warn(f"The folder {error.filename} is left out: {error.strerror}.")


def holds_score(path: Path) -> bool:
    """By its first words."""
    with path.open("rb") as file:
        return bool(re.search(rb'"format"\s*:\s*"facialscore"', file.read(256)))


def state_of(path: Path) -> tuple[int, ...]:
    """What changes whenever a file is written or replaced. Empty if there is none."""
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a long name
        return ()
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def check_input(path: Path) -> None:
    if not path.exists():
        raise FacialScoreError(f"{path} does not exist. Check the path.")
    if not path.is_file():
        raise FacialScoreError(f"{path} is not a file. Name a file.")
    if not os.access(path, os.R_OK):
        raise FacialScoreError(f"{path} cannot be read. Check its permissions.")
    if not path.stat().st_size:
        raise FacialScoreError(f"{path} is empty. Copy or export it again.")


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, an output that is an input or cannot be written."""
    if path.is_dir():
        raise FacialScoreError(f"{path} is a folder. Name a file to write.")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise FacialScoreError(f"The output {path} would replace an input. Choose another name.")
    nearest = next(each for each in path.absolute().parents if each.exists())
    if not nearest.is_dir() or not os.access(path if path.exists() else nearest, os.W_OK):
        raise FacialScoreError(f"{path} cannot be written. Choose another place.")


@contextmanager
def writing(path: StrPath, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which becomes `path` if all goes well.

    It never replaces one of the `inputs`, and replaces a score only with a score.
    """
    check_output(path := Path(path), inputs)
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        yield path
        return
    target = path.resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            if holds_score(target) and not holds_score(scratch):
                raise FacialScoreError(
                    f"{path} is a score, which would be lost. Choose another name."
                )
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise FacialScoreError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def is_scratch(path: Path) -> bool:
    """Whether `writing` gave it its name, on the way to a score or a track."""
    return bool(re.fullmatch(r"\.[0-9a-f]{32}\.(json|npz)", path.name))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
