"""Finding inputs, and writing outputs so that nothing is lost."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import FacialScoreError

StrPath = str | os.PathLike[str]

SCORE_SUFFIX = ".score.json"
_INNER_SUFFIXES = {".score", ".track", ".csv", ".tsv", ".txt", ".eaf", ".textgrid"}


def recording_name(path: Path, folder: Path | None = None) -> str:
    """The path below `folder` (or the file's name), without its extension."""
    name = (path.relative_to(folder) if folder else Path(path.name)).with_suffix("")
    return (name.with_suffix("") if name.suffix.lower() in _INNER_SUFFIXES else name).as_posix()


def files_below(folder: Path) -> list[Path]:
    """Every file in a folder and its subfolders, in order, except hidden ones."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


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
    """Yield a scratch path with the same extension, which becomes `path` if all goes well."""
    check_output(Path(path), inputs)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
        yield Path(path)
        return
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise FacialScoreError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
