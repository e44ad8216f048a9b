"""`facialscore.mine`: what recurs, or stands out, in scores."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from attrs import evolve, frozen

from ..errors import FacialScoreError, unknown_name
from ..files import StrPath, check_output
from ..mining import Findings
from ..model.provenance import files_behind
from ..model.score import Score
from ..model.study import Study
from ..model.tables import INTERVALS, conform
from ..model.tiers import Tier
from ..plugin.kinds import Miner
from ..plugin.options import check_settings, configure
from ..plugin.registry import find, stamp
from ..queries.results import formats
from ..queries.results.tiers import save_scores
from .loading import Scores, as_study

if TYPE_CHECKING:
    import networkx

    from ..views.gestures.exhibit import Exhibit

_PICTURES = ("gallery", "clusters", "graph", "sequence", "video")
_TABLES = (".csv", ".parquet")
_LEADING = pl.Schema({"recording": str, "begin": float, "end": float, "label": str})


@frozen(eq=False, repr=False)
class Mined:
    """A miner's `summary`, with a row for each finding, and their `occurrences`."""

    summary: pl.DataFrame
    occurrences: pl.DataFrame
    tier: str
    _source: Study
    _stamp: dict[str, Any]

    @cached_property
    def study(self) -> Study:
        """The scores, with the occurrences as one more tier."""
        _check_unused(self.tier, self._source)
        rows = conform(self.occurrences.with_columns(tier=pl.lit(self.tier)), INTERVALS)
        own = rows.sort("begin", "end").partition_by("recording", as_dict=True, include_key=False)
        none = rows.drop("recording").clear()
        labels = tuple(dict.fromkeys([*self.summary["label"], *rows["label"]]))
        return Study(
            self._with_tier(score, own.get((score.recording,), none), labels)
            for score in self._source
        )

    def save(self, path: StrPath) -> None:
        """Write the scores of `study` to a score file or a folder, or the tier as a table."""
        if Path(path).suffix.lower() in _TABLES:
            table = self.occurrences.select(
                "recording", pl.lit(self.tier).alias("tier"), pl.exclude("recording")
            )
            formats.save(table, Path(path), files_behind(self._source))
        else:
            save_scores(self.study, Path(path))

    def transitions(self, part: str | None = None) -> "networkx.DiGraph[str]":
        """How often each cluster of a part follows another; without a part, each gesture."""
        from ..views.gestures.transitions import graph

        return graph(self._exhibit.clusters_of(part) if part else self._exhibit.gestures)

    def draw(
        self,
        picture: str,
        path: StrPath,
        *,
        part: str | None = None,
        recording: str | None = None,
        span: str | tuple[float, float] | None = None,
    ) -> None:
        """Write a `gallery`, `clusters`, `graph` or `sequence` as a figure, or the `video`.

        The last two show one part, and the first minute of the recordings laid end to end.
        """
        from ..views import gestures

        check_picture(picture, path, files_behind(self._source))
        gestures.draw(picture, self._exhibit, Path(path), part, recording, span)

    @cached_property
    def _exhibit(self) -> "Exhibit":
        from ..views.gestures.exhibit import Exhibit

        return Exhibit(self._source, self.summary, self.occurrences, self._stamp["options"])

    def _with_tier(self, score: Score, rows: pl.DataFrame, labels: tuple[str, ...]) -> Score:
        fps = min((tier.fps for tier in score.tiers.values() if tier.fps), default=None)
        tier = Tier(self.tier, score.begin, score.duration, fps=fps, labels=labels)
        miners = score.provenance.get("miners", {}) | {self.tier: self._stamp}
        return evolve(
            score,
            tiers=score.tiers | {self.tier: tier},
            intervals=pl.concat([score.intervals, rows], how="diagonal_relaxed"),
            provenance=score.provenance | {"miners": miners},
        )

    def __repr__(self) -> str:
        return formats.aligned(self.summary) if len(self.summary) else "Nothing was found."


def mine(
    scores: Scores,
    output: StrPath | None = None,
    *,
    miner: str = "aligned",
    options: Mapping[str, object] | None = None,
    tier: str | None = None,
) -> Mined:
    """Run a miner. Its occurrences become the tier `tier`, by default named after the miner.

    `output` is a score file or a folder for copies of the scores, or a .csv or .parquet table.
    """
    plugin = find(Miner, miner)
    check_settings(options or {}, [plugin])
    chosen = configure(plugin, options or {})
    study, name = as_study(scores), miner if tier is None else tier
    if output and Path(output).suffix.lower() not in _TABLES:
        _check_unused(name, study)
    with plugin.blamed("on these scores"):
        found = plugin.load()(study, chosen)
    fault = found.fault(study.recordings) if isinstance(found, Findings) else "it is no Findings"
    if fault:
        raise FacialScoreError(
            f"The miner {miner!r} gave a malformed result: {fault}. Tell its author."
        )
    summary = found.summary if len(found.summary) else pl.DataFrame(schema={"label": str})
    rows = found.occurrences if len(found.occurrences) else _LEADING.to_frame()
    rows = rows.select(*_LEADING, pl.exclude(*_LEADING)).cast(_LEADING)
    mined = Mined(summary, rows, name, study, stamp(plugin, chosen))
    if output:
        mined.save(output)
    return mined


def _check_unused(name: str, study: Study) -> None:
    if not name.strip() or any(name in header.tiers for header in study.headers):
        raise FacialScoreError(
            f"The new tier cannot be named {name!r}. Give it an unused name with --tier."
        )


def check_picture(picture: str, path: StrPath, inputs: Iterable[Path] = ()) -> None:
    from ..views.movie import SUFFIXES
    from ..views.style import IMAGES

    if picture not in _PICTURES:
        raise unknown_name("picture", picture, _PICTURES)
    if Path(path).suffix.lower() not in (endings := SUFFIXES if picture == "video" else IMAGES):
        raise FacialScoreError(f"The {picture} cannot be {path}. End it in {', '.join(endings)}.")
    check_output(Path(path), inputs)
