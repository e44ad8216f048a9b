"""The look that all pictures share, and how they are saved."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ..errors import FacialScoreError, warn
from ..files import StrPath, writing

IMAGES = (".png", ".svg", ".pdf")

INK, MUTED, RULE, FAINT = "#1a1a1a", "#5f6368", "#b4b8bd", "#eef0f2"
# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
BLUE, ALERT = PALETTE[:2]
# Light enough to carry a curve, and each of another lightness, so that they differ in grey too.
PHASE_COLOURS = {
    "rest": "#ffffff",
    "onset": "#f5b04c",
    "apex": "#fbf0b4",
    "offset": "#5b9fd6",
    "shift": "#d9cdea",
    "unknown": "#ececec",
}
ANNOTATION = "#d5e3ee"  # an interval that has no phase
CURVE_COLOURS = (INK, "#8c2d04", "#00497a", MUTED)
CURVE_DASHES = ((), (3.5, 1.2), (1.0, 1.0), (4.0, 1.2, 1.0, 1.2))

SMALL, NORMAL, LARGE = 6.0, 7.0, 9.0  # type sizes in points

_SETTINGS: dict[str, Any] = {
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "font.size": NORMAL,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.4,
    "svg.fonttype": "none",
    "svg.hashsalt": "facialscore",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, Any]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_LARGEST_PNG = 60e6, 60_000  # pixels in all, and along a side


@contextmanager
def styled() -> Iterator[None]:
    """Build figures inside this. The user's own Matplotlib settings are back afterwards."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `render` says it once
        yield


def render(figures: Figure | Iterable[Figure], extension: str, dpi: float = 300) -> bytes:
    """The bytes of an image, the same on every run. Only a PDF takes several figures, as pages."""
    from .lettering import undrawable

    pages = [figures] if isinstance(figures, Figure) else list(figures)
    file, metadata = io.BytesIO(), _UNDATED.get(extension)
    with styled():
        if extension == ".pdf":
            from matplotlib.backends.backend_pdf import PdfPages

            with PdfPages(file, metadata=metadata) as document:
                for page in pages:
                    document.savefig(page)
        else:
            (page,) = pages
            width, height = page.get_size_inches()
            area, side = _LARGEST_PNG
            dpi = min(dpi, (area / width / height) ** 0.5, side / max(width, height))
            page.savefig(file, format=extension[1:], dpi=dpi, metadata=metadata)
        if extension != ".svg" and (missing := undrawable(pages)):
            warn(
                f"No installed font has the characters {missing[:8]!r}, so they are drawn as "
                "boxes. Install one, such as Noto Sans CJK, or write .svg or .html."
            )
    return file.getvalue()


def save_figure(
    figures: Figure | Iterable[Figure], path: StrPath, inputs: Iterable[Path] = ()
) -> None:
    """Write a figure atomically, in the format of the path's extension."""
    extension = Path(path).suffix.lower()
    if extension not in IMAGES:
        raise FacialScoreError(f"{path} names no kind of picture. End it in {', '.join(IMAGES)}.")
    with writing(path, inputs) as scratch:
        scratch.write_bytes(render(figures, extension))
