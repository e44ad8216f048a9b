"""The labels file: the condition of each recording, or of spans of it, and whose face it is."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl
from attrs import frozen

from .delimited import peek
from .errors import FacialScoreError, suggest, warn
from .files import StrPath, check_input
from .model.study import Study
from .spreadsheet import unguard

LabelSource = StrPath | Any  # a file, or a Polars or pandas frame

_COLUMNS = ("recording", "label", "subject", "begin", "end")


@frozen(eq=False)
class Labels:
    """`table` has `recording`, `label`, `subject`, `begin` and `end`; `study` the scores it names.

    Either every row has a subject or none has. `begin` and `end` are seconds, and null where a
    label is for the whole recording. `inputs` are the files that no output may replace.
    """

    table: pl.DataFrame
    study: Study
    inputs: list[Path]

    @property
    def classes(self) -> list[str]:
        return sorted(self.table["label"].unique())

    @property
    def subjects(self) -> list[str]:
        return sorted(self.table["subject"].drop_nulls().unique())

    @property
    def has_spans(self) -> bool:
        return self.table["begin"].count() > 0

    def need_subjects(self, least: int, purpose: str) -> None:
        """Refuse too few subjects. `purpose` begins the sentence: "Testing on unseen people"."""
        if len(self.subjects) < least:
            raise FacialScoreError(
                f"{purpose} needs at least {least} subjects, and the labels name "
                f"{len(self.subjects) or 'none'}. Give each row's person in a column `subject`."
            )

    def attach(self, events: pl.DataFrame) -> pl.DataFrame:
        """Events (`recording`, `begin`, `end`) with their `label`, `subject` and `span`.

        `span` is the row of `table` that holds the event's middle. Events in none are dropped.
        """
        spans = self.table.with_row_index("span").select(
            "recording", "label", "subject", "span",
            _from=pl.col("begin").fill_null(-float("inf")),
            _to=pl.col("end").fill_null(float("inf")),
        )  # fmt: skip
        return (
            events.drop("label", "subject", "span", strict=False)
            .with_row_index("_row")
            .with_columns(_middle=(pl.col("begin") + pl.col("end")) / 2)
            .sort("_middle")
            .join_asof(
                spans.sort("_from"),
                left_on="_middle",
                right_on="_from",
                by="recording",
                check_sortedness=False,
            )
            .filter(pl.col("_middle") <= pl.col("_to"))
            .sort("_row")
            .drop("_row", "_middle", "_from", "_to")
        )


def read_labels(source: LabelSource, study: Study) -> Labels:
    """A study's labels, of two classes or more. Scores without a label are left out."""
    path = Path(source) if isinstance(source, str | Path) or hasattr(source, "__fspath__") else None
    name = str(path or "The table of labels")
    table = _columns(_read(path) if path else _texts(source), name).drop_nulls("label")
    if table["recording"].has_nulls():
        raise FacialScoreError(f"{name} has a label without a recording. Fill in every row's.")
    table = table.with_columns(
        pl.col("recording").replace(_recordings(table["recording"], study, name)),
        *(_seconds(table[end], name) for end in ("begin", "end")),
    )
    table = _with_subjects(table, study, name).unique().sort("recording", "begin", "label")
    _check_spans(table, name)
    _check_spelling(table["label"], name)
    _check_spelling(table["subject"], name)
    if (classes := table["label"].unique()).len() < 2:
        found = f"only one class, {classes[0]!r}" if len(classes) else "no labels"
        raise FacialScoreError(f"{name} has {found}. Label recordings of two classes or more.")
    named = set(table["recording"])
    kept = [number for number, each in enumerate(study.recordings) if each in named]
    if len(kept) < len(study):
        warn(f"Left out {len(study) - len(kept):,} of {len(study):,} scores, which have no label.")
    return Labels(table, study.only(kept), [*study.inputs, *([path] if path else [])])


def subjects_of(study: Study) -> dict[str, str | None]:
    """Each recording's subject, as its score states it."""
    from .queries.data.recordings import Recordings

    stated = Recordings(study).fact("subject")
    assert stated is not None
    return dict(zip(study.recordings, stated.cast(pl.String), strict=True))


def _read(path: Path) -> pl.DataFrame:
    check_input(path)
    table = peek(path)
    if table is None or table.header is None:
        raise FacialScoreError(f"{path} is no table with a header. Save it as CSV.")
    cells = table.cells()
    columns = {name: cells[str(n)] for n, name in enumerate(table.names) if name}
    if table.decimal_comma:
        times = [name for name in columns if name.casefold() in ("begin", "end")]
        columns |= {name: columns[name].str.replace(",", ".") for name in times}
    return pl.DataFrame(columns)


def _texts(frame: Any) -> pl.DataFrame:
    if not hasattr(frame, "columns"):
        raise FacialScoreError("Labels are a CSV file or a data frame. Give one of those.")
    if not isinstance(frame, pl.DataFrame):  # pandas, whose own conversion needs pyarrow
        cells = frame.convert_dtypes().astype("string").astype(object).where(frame.notna(), None)
        frame = pl.DataFrame({str(name): cells[name].tolist() for name in cells})
    return frame.fill_nan(None).select((~pl.selectors.nested()).cast(pl.String))


def _columns(cells: pl.DataFrame, name: str) -> pl.DataFrame:
    """The five columns as stripped text, whatever their case."""
    found = {column.strip().casefold(): column for column in reversed(cells.columns)}
    for needed in ("recording", "label"):
        if needed not in found:
            raise FacialScoreError(
                f"{name} has no column {needed!r}; it has {', '.join(cells.columns[:10])}. Name "
                "the columns recording, label and, where known, subject."
            )
    texts = {
        each: pl.col(found[each]) if each in found else pl.lit(None, pl.String) for each in _COLUMNS
    }
    return cells.select(**texts).select(unguard(pl.all().str.strip_chars()).replace("", None))


def _recordings(given: pl.Series, study: Study, name: str) -> dict[str, str]:
    """The recording that each name means: it may have an extension, and more folders or fewer."""
    exact = set(study.recordings)
    whole, endings = defaultdict(list), defaultdict(list)
    for recording in study.recordings:
        tails = _tails(recording)
        whole[tails[0]].append(recording)
        for tail in tails:
            endings[tail].append(recording)

    def meanings(text: str) -> list[str]:
        for bare in (text, re.sub(r"(\.score|\.track)?\.[A-Za-z]\w{1,7}$", "", text)):
            tails = _tails(bare)
            if found := next((whole[t] for t in tails if t in whole), endings.get(tails[0])):
                return found
        return []

    meant = {t: [t] if t in exact else meanings(t) for t in given.unique(maintain_order=True)}
    if missing := [text for text, found in meant.items() if not found]:
        raise FacialScoreError(
            f"{name} names {len(missing):,} recording{'s' * (len(missing) > 1)} that the scores "
            f"lack: {', '.join(map(repr, missing[:5]))}{', ...' * (len(missing) > 5)}. Add the "
            f"scores, or mend or remove those rows. {suggest(missing[0], exact)}"
        )
    for text, found in meant.items():
        if found[1:]:
            raise FacialScoreError(
                f"{name} names {text!r}, which may be {found[0]!r} or {found[1]!r}. Write it whole."
            )
    return {text: found[0] for text, found in meant.items()}


def _tails(path: str) -> list[str]:
    steps = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return ["/".join(steps[first:]) for first in range(len(steps))]


def _seconds(texts: pl.Series, name: str) -> pl.Series:
    times = texts.cast(pl.Float64, strict=False)
    if len(faults := texts.filter(times.is_null() & texts.is_not_null())):
        raise FacialScoreError(
            f"{name} has {faults[0]!r:.40} in the column {texts.name!r}. "
            "Write times as seconds: 12.5."
        )
    return times.fill_nan(None)


def _with_subjects(table: pl.DataFrame, study: Study, name: str) -> pl.DataFrame:
    stated = pl.col("recording").replace_strict(subjects_of(study), return_dtype=pl.String)
    if not table["subject"].count():
        table = table.with_columns(subject=stated)
    if 0 < len(nameless := table.filter(pl.col("subject").is_null())) < len(table):
        raise FacialScoreError(
            f"{name} gives no subject for {nameless['recording'][0]!r}, and others have one. "
            "Fill in every row's, in a column `subject`."
        )
    return table


def _check_spans(table: pl.DataFrame, name: str) -> None:
    """`table` is in order of recording and begin."""
    begin, end = pl.col("begin"), pl.col("end")
    earlier_end = end.fill_null(float("inf")).shift().over("recording")
    faults = {
        "a span without both its begin and its end": begin.is_null() != end.is_null(),
        "a span that does not end after it begins": end <= begin,
        "rows that disagree or overlap": begin.fill_null(-float("inf")) < earlier_end,
    }
    for fault, test in faults.items():
        if len(rows := table.filter(test)):
            raise FacialScoreError(
                f"{name} has {fault} for {rows['recording'][0]!r}. Give a recording one row, or "
                "one for each of its separate spans, with begin and end."
            )


def _check_spelling(column: pl.Series, name: str) -> None:
    seen: dict[str, str] = {}
    for text in column.drop_nulls().unique(maintain_order=True):
        if (other := seen.setdefault(text.casefold(), text)) != text:
            raise FacialScoreError(
                f"{name} has the {column.name}s {other!r} and {text!r}. Spell them alike if they "
                "are one, and tell them apart by more than case if they are two."
            )
