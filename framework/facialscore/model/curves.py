"""Curves: measurements per frame, kept packed until they are used."""

import base64
import binascii
import zlib
from functools import cached_property

import numpy as np
from attrs import field, frozen

from ..arrays import Floats
from ..errors import FacialScoreError

_LEVELS = 2**15 - 2  # from half this many steps to all of them span a curve's range
_MISSING = -1


@frozen
class Packed:
    """An array as `origin + step * n` for whole numbers n, where n = -1 is a missing value.

    `data` is the base64 of the zlib stream of n's differences, as little-endian integers of
    `width` bytes that wrap around: all first bytes, then all second bytes, and so on.
    """

    size: int = field(converter=int)
    origin: float = field(converter=float)
    step: float = field(converter=float)
    width: int = field(converter=int)
    data: str = field(repr=False)

    @classmethod
    def of(cls, values: Floats, step: float | None = None) -> "Packed":
        known = np.isfinite(values)
        low = float(values.min(where=known, initial=np.inf)) if known.any() else 0.0
        span = float(values.max(where=known, initial=low)) - low
        step = step or 2.0 ** np.ceil(np.log2((span or 1) / _LEVELS))
        levels = np.where(known, np.rint((values - low) / step), _MISSING)
        width = next((each for each in (2, 4) if span / step < 2 ** (8 * each - 1) - 1), 8)
        steps = np.diff(levels.astype(f"<i{width}"), prepend=np.zeros(1, f"<i{width}"))
        planes = steps.view(np.uint8).reshape(-1, width).T.tobytes()
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
        data = base64.b64encode(packer.compress(planes) + packer.flush()).decode()
        return cls(len(values), low, float(step), width, data)

    @cached_property
    def array(self) -> Floats:
        try:
            limit = self.size * self.width + 1
            planes = zlib.decompressobj().decompress(base64.b64decode(self.data), limit)
            octets = np.frombuffer(planes, np.uint8).reshape(self.width, self.size)
        except (binascii.Error, zlib.error, ValueError) as error:
            raise FacialScoreError("A curve's data is damaged. Score the input again.") from error
        steps = np.ascontiguousarray(octets.T).view(f"<i{self.width}")
        levels = steps.cumsum(dtype=steps.dtype)
        return np.where(levels == _MISSING, np.nan, self.origin + self.step * levels)


@frozen
class Curve:
    """A named measurement of one tier, such as `mouth.width`. Curves may share a clock."""

    unit: str
    clock: Packed
    samples: Packed

    @property
    def times(self) -> Floats:
        """Seconds, one per frame."""
        return self.clock.array.round(6)

    @property
    def values(self) -> Floats:
        """One per frame; NaN where the part is unknown."""
        return self.samples.array


def clock(times: Floats) -> Packed:
    return Packed.of(np.round(times, 6), step=1e-6)
