"""What a miner returns."""

from collections.abc import Collection

import polars as pl
from attrs import frozen

from ..model.tables import INTERVALS, PHASES, STATUSES, conform


@frozen(eq=False)
class Findings:
    """Two tables, which are empty if nothing was found.

    `summary` has a row for each gesture or finding, with its `label` and any other columns.
    `occurrences` has `recording`, `begin`, `end` (seconds), `label` and any other columns of text,
    numbers or truth values. It becomes a tier, in which occurrences may overlap. Its
    `begin_status` and `end_status` are `measured` unless given. A column `part` names the tier
    that an occurrence concerns, for its picture.
    """

    summary: pl.DataFrame
    occurrences: pl.DataFrame

    def fault(self, recordings: Collection[str]) -> str | None:
        """What is wrong with these as the findings in those recordings, if anything."""
        rows = self.occurrences
        if not isinstance(self.summary, pl.DataFrame) or not isinstance(rows, pl.DataFrame):
            return "the summary and the occurrences must be Polars frames"
        if any(kind.is_nested() or kind == pl.Object for kind in self.summary.dtypes + rows.dtypes):
            return "columns must hold text, numbers or truth values"
        if len(self.summary) and self.summary.schema.get("label") != pl.String:
            return "the summary needs a column label, of text"
        if rows.is_empty():
            return None
        for name in ("recording", "label"):
            if rows.schema.get(name) != pl.String or rows[name].has_nulls():
                return f"every occurrence needs its {name}, as text"
        for name in ("begin", "end"):
            numeric = name in rows and rows[name].dtype.is_numeric()
            if not numeric or not rows[name].is_finite().fill_null(False).all():
                return f"every occurrence needs its {name}, in seconds"
        if (rows["end"] < rows["begin"]).any():
            return "an occurrence ends before it begins"
        if strays := set(rows["recording"]) - set(recordings):
            return f"there is no recording {min(strays)!r}"
        if taken := {"tier", "event"} & set(rows.columns):
            return f"occurrences cannot have a column {min(taken)}"
        try:
            rows = conform(rows, INTERVALS)
        except pl.exceptions.PolarsError:
            return "a column that intervals have too must be of their type"
        for name, words in {
            "begin_status": STATUSES,
            "end_status": STATUSES,
            "phase": PHASES,
        }.items():
            if not rows[name].is_in(words).all():
                return f"{name} must be one of {', '.join(words)}"
        return None
