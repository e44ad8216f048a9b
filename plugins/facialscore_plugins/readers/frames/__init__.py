"""Readers of per-frame data: landmarks and signals.

`formats` says what each format's columns mean, `rows` loads them, and `assembly` makes a track of
the rows, with `timing`, `faces` and `geometry`.
"""

from attrs import frozen

from facialscore import NoOptions, Reader, option


@frozen
class PointOptions:
    likelihood: float = option(0.6, "Points less likely than this are missing.", least=0, most=1)
    aspect: float | None = option(
        None,
        "The image's width over its height, where points are fractions of them. "
        "Default: told from the face's shape.",
        least=0.1,
        most=10,
    )


def _reader(name: str, help: str, options: type = NoOptions, module: str = "formats") -> Reader:
    place = f"{__name__}.{module}"
    return Reader(
        name, help, f"{place}:read_{name}", options, recognises=f"{place}:is_{name}", gives="tracks"
    )


READERS = [
    _reader("openface", "OpenFace 1 or 2 CSV, with any of its blocks."),
    _reader("pyfeat", "Py-Feat CSV."),
    _reader("deeplabcut", "DeepLabCut CSV, with --layout.", PointOptions),
    _reader("landmarks", "MediaPipe and other tables of points, wide or long.", PointOptions),
    _reader("numpy", "A NumPy array of points or signals.", PointOptions, "arrays"),
    _reader("pts", "Says why one image's .pts file cannot be scored.", module="arrays"),
]
SIGNALS = _reader("signals", "Action units, blendshapes, or the columns that --signals names.")
