"""What a score records of its making, through any number of merges."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .study import Study


def lineage(provenance: Any) -> Iterator[dict[str, Any]]:
    """A score's provenance, and then that of each source that was merged into it."""
    if isinstance(provenance, dict):
        yield provenance
        sources = provenance.get("sources")
        for source in sources if isinstance(sources, list) else ():
            if isinstance(source, dict):
                yield from lineage(source.get("provenance"))


def recorded(provenance: dict[str, Any], file: str, key: str) -> str | None:
    """The `path` or the `sha256` of the `input`, the `track` or the `video`."""
    value = named.get(key) if isinstance(named := provenance.get(file), dict) else None
    return value if isinstance(value, str) else None


def origins(provenance: dict[str, Any], key: str) -> set[str]:
    """The `path` or the `sha256` of every file that was scored."""
    files = ("input", "track", "video")
    found = (recorded(each, file, key) for each in lineage(provenance) for file in files)
    return set(filter(None, found))


def files_behind(study: Study) -> list[Path]:
    """What no output may replace: the scores' files, and the landmarks and videos they are of."""
    scored = (name for each in study.headers for name in origins(each.provenance, "path"))
    return [*study.inputs, *map(Path, scored)]
