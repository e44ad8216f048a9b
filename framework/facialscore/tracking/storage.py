"""The track file, `NAME.track.npz`: a NumPy archive without pickles. See docs/tracking.md."""

import math
import zlib
from lzma import LZMAError
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import attrs
import numpy as np
import orjson
from numpy.lib import format as npy

from ..errors import FacialScoreError
from ..files import StrPath, check_input, writing
from ..unpacking import outgrows
from ..versions import check_version
from .checks import find_fault
from .layout import Layout
from .spool import Spool, blocks
from .track import Track

VERSION = (1, 0)
_HEADER = "facialscore_track.json"  # the archive's first member, so that its name marks the file
_TABLES = (".csv", ".parquet")
_DAMAGE = (BadZipFile, LZMAError, zlib.error, EOFError, OSError, RuntimeError)
_NONSENSE = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, TokenError)


def is_track_file(path: StrPath) -> bool:
    """Told from the first bytes, so that a file that was cut short is still recognised."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(30 + len(_HEADER))
    except OSError:
        return False
    return start.startswith(b"PK\x03\x04") and start[30:] == _HEADER.encode()


def check_track_name(path: Path) -> None:
    if path.suffix.lower() not in (".npz", *_TABLES):
        raise FacialScoreError(
            f"{path} names no format for a track. End it in .track.npz, .csv or .parquet."
        )


def write_track(track: Track, path: StrPath) -> None:
    """Write a track file, or a plain table if the name ends in .csv or .parquet."""
    path = Path(path)
    check_track_name(path)
    if fault := find_fault(track):
        raise FacialScoreError(f"The track cannot be saved: {fault}.")
    with writing(path, track.inputs) as scratch:
        if path.suffix.lower() in _TABLES:
            from .table import write_table

            write_table(track, scratch)
        else:
            _write_archive(track, scratch)


def _write_archive(track: Track, path: Path) -> None:
    header = {
        "version": ".".join(map(str, VERSION)),
        "layout": attrs.asdict(track.layout) if track.layout and track.points is not None else None,
        "signals": list(track.signals),
        "features": list(track.features),
        "metadata": track.metadata,
        "provenance": track.provenance,
    }
    arrays: dict[str, Any] = {"times": track.times.astype(float), "valid": track.valid}
    arrays |= {} if track.points is None else {"points": track.points}
    arrays |= {f"signal_{n}": values for n, values in enumerate(track.signals.values())}
    arrays |= {f"feature_{n}": values for n, values in enumerate(track.features.values())}
    how = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY
    with ZipFile(path, "w") as archive:
        archive.writestr(ZipInfo(_HEADER), orjson.dumps(header, default=str, option=how))
        for name, array in arrays.items():
            with archive.open(ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                kind, shape = array[:1].dtype, tuple(map(int, array.shape))
                described = {"descr": kind.str, "fortran_order": False, "shape": shape}
                npy.write_array_header_1_0(member, described)
                for block in blocks(shape):
                    member.write(np.asarray(array[block], kind).tobytes())


def read_track(path: StrPath) -> Track:
    """Read and check a track file. Its points and features stay on disk."""
    path = Path(path)
    check_input(path)
    if not is_track_file(path):
        raise FacialScoreError(f"{path} is not a track file. Make one with `facialscore track`.")
    try:
        with ZipFile(path) as archive:
            track = _read_archive(archive, path)
        if fault := find_fault(track):
            raise ValueError(fault)
        if len(track.times) < 2:
            raise ValueError("it has fewer than two frames")
    except _DAMAGE + _NONSENSE as error:
        raise FacialScoreError(
            f"{path} is damaged or cut short ({error}). Copy it again, or track the video again."
        ) from error
    return track


def _read_archive(archive: ZipFile, path: Path) -> Track:
    if outgrows(sum(each.file_size for each in archive.infolist()), path.stat().st_size):
        raise ValueError("it unpacks to far more than its size")
    header = orjson.loads(archive.read(_HEADER))
    check_version(header["version"], VERSION, path, "track")
    signals, features = enumerate(header["signals"]), enumerate(header["features"])
    return Track(
        times=_array(archive, "times")[:],
        valid=_array(archive, "valid")[:],  # type: ignore[arg-type]
        points=_array(archive, "points") if header["layout"] else None,
        layout=header["layout"] and Layout.from_dict(header["layout"]),
        signals={name: _array(archive, f"signal_{n}")[:] for n, name in signals},
        features={name: _array(archive, f"feature_{n}") for n, name in features},
        metadata=dict(header["metadata"]),
        provenance=dict(header["provenance"]),
        inputs=(path,),
    )


def _array(archive: ZipFile, name: str) -> Spool:
    """Copying an array out checks it against its checksum, and frees the archive."""
    with archive.open(f"{name}.npy") as member:
        npy.read_magic(member)
        shape, by_column, kind = npy.read_array_header_1_0(member)
        size = member.tell() + math.prod(shape) * kind.itemsize
        if by_column or kind.kind not in "fiub" or size != archive.getinfo(member.name).file_size:
            raise ValueError(f"{name} is not a plain array of numbers")
        if min(shape[1:], default=1) < 1:
            raise ValueError(f"{name} has empty rows")
        spool = Spool(shape[1:], kind)
        for block in blocks(shape):
            rows = (block.stop - block.start, *shape[1:])
            data = member.read(math.prod(rows) * kind.itemsize)
            spool.extend(np.frombuffer(data, kind).reshape(rows))
    return spool
