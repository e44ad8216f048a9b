"""The score file, `NAME.score.json`. Its schema is in `facialscore_schemas`."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import attrs
import jsonschema_rs
import orjson
import polars as pl

from ..errors import FacialScoreError
from ..files import check_input, writing
from ..versions import check_version
from .checks import PROVENANCE, FaultError, check_scores
from .curves import Curve, Packed
from .pending import has_pending, locked_if_coded, overlaid, pending_path
from .score import Score
from .stack import Stack
from .study import NO_ROWS, Study
from .tables import SCHEMAS, conform
from .tiers import Modes, Neutral, Tier

FORMAT = "facialscore"
VERSION = (1, 0)
_NESTED = Modes, Neutral, Packed
_BATCH = 50_000  # rows held as Python objects at once


def write_scores(files: Sequence[tuple[Score, Path]]) -> None:
    """Scores are checked together, which is far quicker, and before any is written."""
    study = Study(score for score, _ in files)
    try:
        check_scores(study)
    except FaultError as fault:
        raise _unfit(files[fault.score][0], fault) from None
    samples = {name: _extremes(study.stack(name).table, SCHEMAS[name]) for name in SCHEMAS}
    for score, path in files:
        document = _document(score)
        try:
            if not _validator().is_valid(orjson.loads(_text(_hollow(document) | samples))):
                _check_schema(orjson.loads(_text(document)))
        except FaultError as fault:
            raise _unfit(score, fault) from None
        sources = (each for each in score.inputs if not is_score_file(each))
        with locked_if_coded(path), writing(path, sources) as scratch:
            scratch.write_bytes(_text(document))


def _text(document: dict[str, Any]) -> bytes:
    try:
        return orjson.dumps(document, default=str, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise FaultError("", f"it cannot be written as JSON ({error})") from None


def _unfit(score: Score, fault: FaultError) -> FacialScoreError:
    return FacialScoreError(f"The score of {score.recording} is not valid {fault}")


def is_score_file(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read_score(path: Path) -> Score:
    return read_scores([path]).scores[0]


def read_scores(paths: Sequence[Path]) -> Study:
    """Scores with any coding that is pending. That is read first, as it may be folded meanwhile."""
    pending = [read_pending(path) for path in paths]
    study = _read(paths)
    if not any(pending):
        return study
    pairs = zip(study, pending, strict=True)
    return Study(overlaid(score, own) if own else score for score, own in pairs)


def read_pending(path: Path) -> Score | None:
    file = pending_path(path)
    try:
        return attrs.evolve(_read([file]).scores[0], inputs=()) if has_pending(path) else None
    except (FacialScoreError, FileNotFoundError):
        if file.exists():
            raise
        return None


def _read(paths: Sequence[Path]) -> Study:
    """Many files make one table of each kind, so that a file costs little beyond its parsing."""
    study = Study.joined([_study(batch) for batch in _batches(paths)])
    try:
        check_scores(study)
    except FaultError as fault:
        raise _invalid(paths[fault.score], fault) from None
    return study


def _invalid(path: Path, fault: FaultError) -> FacialScoreError:
    return FacialScoreError(f"{path} is not a valid score {fault}")


def _batches(paths: Sequence[Path]) -> Iterator[list[tuple[Score, dict[str, Any]]]]:
    batch: list[tuple[Score, dict[str, Any]]] = []
    rows = 0
    for path in paths:
        if rows > _BATCH:
            yield batch
            batch, rows = [], 0
        document = _parsed(path)
        try:
            _text({key: document.get(key) for key in ("metadata", "provenance")})  # not too deep
            if not _validator().is_valid(_hollow(document)):
                _check_schema(document)
            _check_lengths(document)
            batch.append((_header(document, path), document))
        except FaultError as fault:
            raise _invalid(path, fault) from None
        rows += sum(_size(document[name]) for name in SCHEMAS)
    yield batch


def _parsed(path: Path) -> dict[str, Any]:
    check_input(path)
    try:
        document = orjson.loads(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FacialScoreError(f"{path} is damaged at {place}: {error.msg}.") from None
    _check_version(document, path)
    return document


def _check_version(document: Any, path: Path) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FacialScoreError(f"{path} is not a facial score. Make one with `facialscore score`.")
    check_version(document.get("version"), VERSION, path, "score")


@cache
def _validator() -> Any:
    file = files("facialscore_schemas") / f"score-{VERSION[0]}.schema.json"
    schema = orjson.loads(file.read_bytes())
    schema["properties"]["provenance"]["properties"] = PROVENANCE
    return jsonschema_rs.validator_for(schema)


def _check_schema(document: dict[str, Any]) -> None:
    if not _validator().is_valid(document):
        error = next(_validator().iter_errors(document))
        reason = error.message if len(error.message) < 200 else f"...{error.message[-150:]}"
        raise FaultError("/".join(map(str, error.instance_path)), reason)


def _document(score: Score) -> dict[str, Any]:
    clocks = list(dict.fromkeys(curve.clock for curve in score.curves.values()))
    return {
        "format": FORMAT,
        "version": ".".join(map(str, VERSION)),
        "recording": score.recording,
        "metadata": score.metadata,
        "provenance": score.provenance,
        "tiers": [_fields(tier) for tier in score.tiers.values()],
        **{name: _columns(getattr(score, name)) for name in SCHEMAS},
        "clocks": [_fields(clock) for clock in clocks],
        "curves": {
            name: _fields(curve) | {"clock": clocks.index(curve.clock)}
            for name, curve in score.curves.items()
        },
    }


def _fields(model: Any) -> dict[str, Any]:
    values = attrs.asdict(model, recurse=False)
    return values | {
        key: _fields(each) for key, each in values.items() if isinstance(each, _NESTED)
    }


def _columns(table: pl.DataFrame) -> dict[str, list[Any]]:
    """A column that is null throughout is left out."""
    return {each.name: each.to_list() for each in table if each.null_count() < len(each)}


def _header(document: dict[str, Any], path: Path) -> Score:
    clocks = [_build(Packed, clock) for clock in document["clocks"]]
    curves = {}
    for name, curve in document["curves"].items():
        if curve["clock"] >= len(clocks):
            raise FaultError(f"curves/{name}/clock", "there is no such clock")
        samples = _build(Packed, curve["samples"])
        curves[name] = Curve(curve["unit"], clocks[int(curve["clock"])], samples)
    tiers = [_build(Tier, tier, neutral=Neutral, modes=Modes) for tier in document["tiers"]]
    if len({tier.name for tier in tiers}) < len(tiers):
        raise FaultError("tiers", "two tiers have one name")
    return Score(
        document["recording"],
        tiers,
        **NO_ROWS,
        curves=curves,
        metadata=document["metadata"],
        provenance=document["provenance"],
        inputs=(path,),
    )


def _build(model: type, values: dict[str, Any], **nested: type) -> Any:
    """Keys that a later minor version added are passed over."""
    known = {key: values[key] for key in attrs.fields_dict(model) if key in values}
    inner = {key: _build(kind, known[key]) for key, kind in nested.items() if known.get(key)}
    return model(**known | inner)


def _check_lengths(document: dict[str, Any]) -> None:
    for name in SCHEMAS:
        for column, values in document[name].items():
            if len(values) != len(document[name]["tier"]):
                raise FaultError(f"{name}/{column}", "its length is not that of the column tier")


def _hollow(document: dict[str, Any]) -> dict[str, Any]:
    """A document without the values of its standard columns, which `_study` checks far faster."""
    tables: dict[str, Any] = {
        name: {k: [] if k in schema and isinstance(v, list) else v for k, v in table.items()}
        for name, schema in SCHEMAS.items()
        if isinstance(table := document.get(name), dict)
    }
    return document | tables


def _study(batch: list[tuple[Score, dict[str, Any]]]) -> Study:
    """The schema need only see each column's extremes, unless it has a fault to find."""
    documents = [document for _, document in batch]
    try:
        tables = {name: _table(name, documents, strict=True) for name in SCHEMAS}
        samples = {name: _extremes(table, SCHEMAS[name]) for name, table in tables.items()}
        valid = not documents or _validator().is_valid(documents[0] | samples)
    except (TypeError, OverflowError, pl.exceptions.PolarsError):
        valid = False
    if not valid:
        for header, document in batch:
            try:
                _check_schema(document)
            except FaultError as fault:
                raise _invalid(header.inputs[0], fault) from None
        tables = {name: _table(name, documents, strict=False) for name in SCHEMAS}
    stacks = {
        name: Stack.of(conform(table, SCHEMAS[name]), [_size(each[name]) for each in documents])
        for name, table in tables.items()
    }
    return Study((header for header, _ in batch), stacks)


def _size(columns: dict[str, list[Any]]) -> int:
    return len(columns.get("tier", ()))


def _table(name: str, documents: list[dict[str, Any]], strict: bool) -> pl.DataFrame:
    tables, columns = [document[name] for document in documents], []
    for column in dict.fromkeys(column for table in tables for column in table):
        values: list[Any] = []
        for table in tables:
            values += table.get(column) or [None] * _size(table)
        kind = SCHEMAS[name].get(column)
        if strict and kind is not None and kind.is_numeric() and bool in set(map(type, values)):
            raise TypeError("Polars would read true as 1")
        columns.append(pl.Series(column, values, kind, strict=strict and kind is not None))
    return pl.DataFrame(columns)


def _extremes(table: pl.DataFrame, schema: pl.Schema) -> dict[str, list[Any]]:
    """Each word of a column; or its least and greatest number, and any null."""
    return {
        each.name: each.unique().to_list()
        if each.dtype == pl.String or each.is_empty()
        else [each.min(), each.max(), *[None] * each.has_nulls()]
        for each in table
        if each.name in schema
    }
