"""Skops archives of plain values and arrays.

Skops writes them. It imports all of scikit-learn, which takes longer than labelling a clip does,
so they are read here, and can hold nothing but dictionaries, lists, JSON values and arrays.
"""

import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np


def write(content: dict[str, Any], path: Path) -> None:
    import skops.io

    skops.io.dump(content, path, compression=ZIP_DEFLATED)


def read(path: Path) -> Any:
    with ZipFile(path) as archive:
        return _value(json.loads(archive.read("schema.json")), archive)


def _value(node: dict[str, Any], archive: ZipFile) -> Any:
    match node["__loader__"]:
        case "DictNode":
            return {key: _value(each, archive) for key, each in node["content"].items()}
        case "ListNode" | "TupleNode":
            return [_value(each, archive) for each in node["content"]]
        case "JsonNode":
            return json.loads(node["content"])
        case "NdArrayNode":
            with archive.open(node["file"]) as file:
                return np.load(file, allow_pickle=False)[()]
        case other:
            raise ValueError(f"{other} is no plain value")
