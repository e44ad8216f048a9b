"""Images with their points in `.pts` or `.asf` files, as training examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facialscore import FacialScoreError, progress, warn, writing

from .shapes import Shape, as_shape, extent
from .texture import Still
from .training import MOST, Example

_POINTS = (".pts", ".asf")
_IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_FIRST_PIXEL = 1 + 1j  # of a .pts file
_SMALLEST = 16  # pixels across a face


def pair_up(files: Sequence[Path]) -> dict[Path, Path]:
    """The image of each file of points. Either may be named: the other lies beside it."""
    beside: dict[Path, list[Path]] = defaultdict(list)
    for folder in {file.parent for file in files}:
        for file in sorted(folder.iterdir()):
            beside[file.with_suffix("")].append(file)
    pairs, bare = {}, []
    for stem in dict.fromkeys(f.with_suffix("") for f in files if _is(f, _POINTS + _IMAGES)):
        points, images = ([f for f in beside[stem] if _is(f, kind)] for kind in (_POINTS, _IMAGES))
        if not points:
            bare += images
        elif not images:
            raise FacialScoreError(
                f"{points[0]} has no image. Put {stem.name}.png or {stem.name}.jpg beside it."
            )
        elif len(points) > 1:
            raise FacialScoreError(f"{points[0]} and {points[1]} mark one image. Keep only one.")
        else:
            pairs[points[0]] = images[0]
    if bare and pairs:
        warn(f"Images without a .pts or .asf file are left out: {len(bare)}, first {bare[0]}.")
    if len(pairs) > MOST:
        raise FacialScoreError(f"A model takes up to {MOST} images, not {len(pairs)}. Give fewer.")
    return pairs


def _is(file: Path, suffixes: tuple[str, ...]) -> bool:
    return file.suffix.lower() in suffixes


def read_examples(pairs: dict[Path, Path]) -> list[Example]:
    examples = []
    with progress("Reading the images", len(pairs)) as advance:
        for points, image in pairs.items():
            picture = Still(read_image(image))
            examples.append(Example.of(str(points), picture, read_points(points, picture.size)))
            advance(1)
    return examples


def common_size(examples: Sequence[Example]) -> int:
    ((size, count),) = Counter(len(each.shape) for each in examples).most_common(1)
    for name, _, shape in examples:
        if len(shape) != size:
            raise FacialScoreError(
                f"{name} has {len(shape)} points, but {count} other examples have {size}. "
                "Give every image the same points, in the same order."
            )
    return size


def read_image(path: Path) -> Any:
    content = np.frombuffer(_content(path), np.uint8)
    if not content.size or (image := cv2.imdecode(content, cv2.IMREAD_COLOR_RGB)) is None:
        raise FacialScoreError(f"{path} is no image, or is damaged. Save it again as PNG or JPEG.")
    return image


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FacialScoreError(f"{path} cannot be read: {error.strerror}. Check it.") from error


def read_points(path: Path, size: tuple[int, int]) -> Shape:
    """Pixels from 0, in an image of this (width, height)."""
    text = _content(path).decode("utf-8-sig", "replace")
    if is_asf := _is(path, (".asf",)):
        found = re.match(r"\s*(\d{1,9})\s(.*)", re.sub(r"#[^\r\n]*", "", text), re.DOTALL)
    else:
        found = re.search(r"n_points\s*:\s*(\d{1,9})\s*\{([^}]*)\}", text)
    if not found:
        form = "the number of points, then a line for each" if is_asf else "n_points: N { x y ... }"
        raise FacialScoreError(f"{path} is cut short, or is not UTF-8 text with {form}. Mend it.")
    rows = [line.split() for line in found[2].splitlines() if line.strip()]
    if is_asf:  # a line may end the file with the image's name
        rows = [row[2:4] for row in rows if len(row) > 3 and row[0].isdigit() and row[1].isdigit()]
    if len(rows) != int(found[1]) or not rows:
        raise FacialScoreError(f"{path} states {found[1]} points but holds {len(rows)}. Mend it.")
    points = np.array([_point(path, number, row) for number, row in enumerate(rows)])
    shape = as_shape(points * size) if is_asf else as_shape(points) - _FIRST_PIXEL
    inside = (shape.real >= 0) & (shape.real < size[0]) & (shape.imag >= 0) & (shape.imag < size[1])
    if inside.mean() < 0.75 or not _SMALLEST <= extent(shape) < 2 * max(size):
        unit = "fractions of its width and height" if is_asf else "its pixels"
        raise FacialScoreError(
            f"The points of {path} mark no face of {_SMALLEST} pixels or more in its image of "
            f"{size[0]} x {size[1]}. Check that they belong to it, and are in {unit}."
        )
    return shape


def _point(path: Path, number: int, row: list[str]) -> tuple[float, float]:
    """Tools write NaN, -1 -1 or 0 0 for a point that was not placed."""
    try:
        x, y = map(float, row)
    except ValueError:
        x = y = np.nan
    if not np.isfinite(x + y) or (x == y and x in (0, -1)):
        raise FacialScoreError(
            f"Point {number} of {path}, counting from 0, is {' '.join(row)!r:.40}. "
            "Give each point its x and y, as in 12.5 40.25, even where it is hidden."
        )
    return x, y


def write_example(stem: Path, image: Any, shape: Shape) -> None:
    with writing(f"{stem}.png") as scratch:
        scratch.write_bytes(cv2.imencode(".png", image[..., ::-1])[1].tobytes())
    lines = "".join(f"{point.real:.3f} {point.imag:.3f}\n" for point in shape + _FIRST_PIXEL)
    with writing(f"{stem}.pts") as scratch:
        scratch.write_text(f"version: 1\nn_points: {len(shape)}\n{{\n{lines}}}\n")
