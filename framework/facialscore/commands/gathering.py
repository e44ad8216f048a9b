"""Makes one study of many sources: each recording once, under a name of its own."""

import os
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import FacialScoreError, warn
from ..files import recording_name
from ..model.study import Study


class Found(NamedTuple):
    """Recordings, each with its file and the folder given, if any. Imports are not `scored`."""

    study: Study
    paths: list[Path | None]
    folders: list[Path | None]
    scored: bool


class _Origin(NamedTuple):
    name: str
    path: Path | None
    folder: Path | None
    scored: bool


def gather(found: list[Found]) -> Study:
    study = Study.joined([each.study for each in found])
    origins = [
        _Origin(*origin, each.scored)
        for each in found
        for origin in zip(each.study.recordings, each.paths, each.folders, strict=True)
    ]
    if len(found) > 1 and not all(each.scored for each in found):
        kept = _without_exports(study, origins)
        study, origins = study.only(kept), [origins[number] for number in kept]
    names = _distinct_names(origins)
    return study if names == study.recordings else study.renamed(names)


def _without_exports(study: Study, origins: list[_Origin]) -> list[int]:
    """Leave out each import that repeats a score, or another format's import of the same name."""
    contents, centres = _fingerprints(study)
    scores: dict[str, int] = {}
    alike: dict[object, list[int]] = defaultdict(list)
    kept = []
    for number in sorted(range(len(study)), key=lambda n: not origins[n].scored):
        origin, tiers = origins[number], study.headers[number].tiers.keys()
        twins = alike[contents[number], frozenset(tiers)]
        if origin.scored:
            beside = recording_name(origin.path, origin.folder) if origin.path else origin.name
            scores |= {origin.name: number, beside: number}
        elif any(
            abs(centres[each] - centres[number]) < 1e-3 and _may_repeat(origin, origins[each])
            for each in twins
        ):
            continue
        elif origin.folder and origin.name in scores:
            if not tiers <= study.headers[scores[origin.name]].tiers.keys():
                warn(
                    f"{origin.path} is left out, since {origin.name!r} has a score. To query both, "
                    "join them with `facialscore merge`."
                )
            continue
        twins.append(number)
        kept.append(number)
    return sorted(kept)


def _fingerprints(study: Study) -> tuple[list[tuple[int, float]], Floats]:
    """Each recording's number of intervals with a checksum of their labels, and their mean time."""
    stack = study.stack("intervals")
    sizes, table = np.diff(stack.starts), stack.table
    labels, middles = (
        np.bincount(stack.owners(), values.to_numpy(), len(study))
        for values in (table["label"].fill_null("").hash() % 2**24, table["begin"] + table["end"])
    )
    return list(zip(sizes, labels, strict=True)), middles / 2 / sizes.clip(1)


def _may_repeat(imported: _Origin, other: _Origin) -> bool:
    """Files of one name in two folders are two people's or two coders', however alike they are."""
    if imported.path and other.path and imported.path.name == other.path.name:
        return False
    return other.scored or Path(other.name).name == Path(imported.name).name


def _distinct_names(origins: list[_Origin]) -> list[str]:
    """Names that collide give way to paths: without the extension or, if need be, with it."""
    names = [each.name for each in origins]
    if len(set(names)) == len(names):
        return names
    places = [each.folder or each.path.parent for each in origins if each.path]
    root = Path(os.path.commonpath([os.path.abspath(each) for each in places or "."]))  # noqa: PTH100
    tables = Counter(each.path for each in origins)
    for whole in (False, True):
        counts = Counter(names)
        for number, origin in enumerate(origins):
            if origin.path and counts[names[number]] > 1:
                path = Path(os.path.abspath(origin.path))  # noqa: PTH100 - links keep their names
                name = path.relative_to(root).as_posix() if whole else recording_name(path, root)
                names[number] = f"{name}/{origin.name}" if tables[origin.path] > 1 else name
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise FacialScoreError(f"{count} recordings are named {name!r}. Rename one of them.")
    return names
