"""Opens a file that may be compressed, with the standard library alone."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from .errors import FacialScoreError

_FREE_BYTES, _MOST_GROWTH = 32 << 20, 100  # tables of numbers grow 3 to 10 times
_DAMAGE = (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


def outgrows(size: int, packed: int) -> bool:
    """Whether so few bytes unpack to more than any recording's would."""
    return size > _FREE_BYTES + _MOST_GROWTH * packed


class _Bounded(io.RawIOBase):
    """Stops as soon as what it gives outgrows what it has taken from `packed`."""

    def __init__(self, file: IO[bytes], packed: IO[bytes]) -> None:
        self._file, self._packed = file, packed

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), 1 << 20))
        if outgrows(self._file.tell(), self._packed.tell()):
            raise FacialScoreError(
                f"{self._packed.name} unpacks to over {_MOST_GROWTH} times its size. "
                "If that is right, unpack it first."
            )
        buffer[: len(data)] = data
        return len(data)


def _only_member(packed: IO[bytes]) -> IO[bytes]:
    with zipfile.ZipFile(packed) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
        if len(members) != 1 or members[0].flag_bits & 1:
            raise zipfile.BadZipFile("an archive must hold one file, without a password")
        return archive.open(members[0])


_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\x03\x04": _only_member,
}


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """A file's bytes, out of gzip, bzip2, xz or a zip archive of one file."""
    try:
        with path.open("rb") as plain:
            magic = plain.peek(8)
            opener = next((_OPENERS[each] for each in _OPENERS if magic.startswith(each)), None)
            if opener is None:
                yield plain
            else:
                with opener(plain) as file:
                    yield io.BufferedReader(_Bounded(file, plain))
    except (*_DAMAGE, NotImplementedError) as error:
        raise FacialScoreError(f"{path} cannot be read: {error}. Copy or save it again.") from error


def head(path: Path, size: int = 4096) -> bytes:
    """The first bytes, to recognise a file by; none if it cannot be read."""
    try:
        with unpacked(path) as file:
            return file.read(size)
    except FacialScoreError:
        return b""
