"""Groups of like moments, and how far a coder has got with each."""

import zlib
from functools import cached_property
from typing import Any

import polars as pl

from ..agreement.facs import NEAREST
from ..errors import FacialScoreError
from ..model.study import Study
from .codes import COLUMNS, code_columns, tiers_of

RARE, ODD = "rare", "odd ones"
PAIRED = {f"{side}_{part}": f"{part}s" for side in ("left", "right") for part in ("eye", "brow")}
_MOST = 40  # groups listed for a tier
_MOST_MATCHES = 20_000
_OCCURRENCE = pl.Schema({"recording": pl.UInt32, "begin": float, "end": float, "note": str})


class Groups:
    """The occurrences in a study: `recording` (its number), `begin`, `end`, `note` and `source`.

    `source` names the group. It does not hang on event numbers, which change in scoring again.
    """

    def __init__(self, study: Study) -> None:
        self._study = study

    def listed(self, codes: pl.DataFrame) -> list[dict[str, Any]]:
        """Each group's `section`, `label`, `source` and `count`, and how many are `done`."""
        done = bound(self._all, codes).group_by("source").agg(done=pl.col("row").n_unique())
        found = (
            self._all.group_by("section", "label", "source", maintain_order=True)
            .len("count")
            .with_row_index("place")
            .sort(
                pl.min("place").over("section"),
                "count",
                descending=[False, True],
                maintain_order=True,
            )
            .filter(pl.int_range(pl.len()).over("section") < _MOST)
            .join(done, on="source", how="left", maintain_order="left")
        )
        groups = found.drop("place").fill_null(0).to_dicts()
        for group in groups:
            group["guess"] = "+".join(map(str, NEAREST.get(group["label"], ())))
        queues: list[dict[str, Any]] = []
        if RARE not in found["source"] and self._study.stack("events").table.height:
            queues.append({"section": "queues", "label": RARE, "source": RARE})
        if odd := codes["odd"].sum():
            queues.append({"section": "queues", "label": ODD, "source": ODD, "count": odd})
        own = codes.filter(~pl.col("odd"))["label"].value_counts().sort("label").rows()
        mine = [
            {"section": "your codes", "label": label, "source": f"={label}", "count": count}
            for label, count in own[: 5 * _MOST]
        ]
        return sorted(
            queues + groups + mine,
            key=lambda group: (group["section"] != "queues", group["section"].endswith(" modes")),
        )

    def members(self, source: str, codes: pl.DataFrame) -> list[dict[str, Any]]:
        rows = self._all.filter(source=source)
        if rows.is_empty() and source != RARE:  # the coder's own: the odd ones, or "=LABEL"
            chosen = (
                pl.col("odd") if source == ODD else ~pl.col("odd") & (pl.col("label") == source[1:])
            )
            return [
                code | {"note": code["source"], "codes": [{name: code[name] for name in COLUMNS}]}
                for code in codes.filter(chosen).sort("recording", "begin").to_dicts()
            ]
        return described(self._mined if rows.is_empty() else rows, codes)

    @cached_property
    def _all(self) -> pl.DataFrame:
        events, rows, runs = (
            self._study.stack(what).numbered() for what in ("events", "intervals", "mode_runs")
        )
        tiers = [tier for each in self._study.headers for tier in each.tiers.values()]
        tracked = list({tier.name for tier in tiers if tier.tracked})
        order = pl.col("tier").cast(pl.Enum(dict.fromkeys(tier.name for tier in tiers).keys()))
        events, runs = (each.sort(order, maintain_order=True) for each in (events, runs))
        rows = rows.filter(~pl.col("tier").is_in(tracked)).join(events, on="tier", how="anti")
        if "coder" in rows:
            rows = rows.filter(~pl.col("coder").is_not_null().any().over("tier"))
        rare = pl.col("tier") == RARE
        modes = pl.col("tier") + " modes", pl.format("mode {}", "mode")
        tables = [
            _grouped(_ranked(rows.filter(rare)), pl.lit("queues"), pl.lit(RARE), pl.lit(RARE)),
            _grouped(_noted(rows.filter(~rare)), pl.col("tier"), pl.col("label")),
            _grouped(_paired(events), pl.col("tier"), pl.col("label")),
        ]
        if len(self._study) == 1:  # one recording's mode 3 is not another's
            tables.append(_grouped(_noted(runs), *modes))
        return pl.concat(tables)

    @cached_property
    def _mined(self) -> pl.DataFrame:
        from ..commands.mining import mine

        rows = _numbered(mine(self._study, miner=RARE).occurrences, self._study)
        return _grouped(_ranked(rows), pl.lit("queues"), pl.lit(RARE), pl.lit(RARE))


def matches(study: Study, text: str) -> tuple[pl.DataFrame, str]:
    """A query's matches as occurrences, each spanning its variables, and what they rest on."""
    result = study.ask(text)
    rows = (
        _numbered(result.matches(), study)
        .group_by("match", maintain_order=True)
        .agg(
            pl.first("recording"),
            pl.min("begin"),
            pl.max("end"),
            note=pl.coalesce(pl.col("label").replace("", None), "phase", "tier").str.join(", "),
            parts=pl.struct("tier", "begin", "end"),
        )
        .unique(["recording", "begin", "end"], keep="first", maintain_order=True)
    )
    if len(rows) > _MOST_MATCHES:
        raise FacialScoreError(
            f"{len(rows):,} matches are too many to view. Narrow the query to {_MOST_MATCHES:,}, "
            "or give it a limit."
        )
    source = f"query {zlib.crc32(' '.join(text.split()).encode()):08x}"
    rows = rows.drop("match").with_columns(source=pl.lit(source), label=pl.lit("match"))
    return rows, str(result)


def codes_in(study: Study, coder: str) -> pl.DataFrame:
    rows = study.stack("intervals").numbered().filter(pl.col("tier").is_in(tiers_of(coder)))
    return rows.select(pl.col("recording").cast(pl.UInt32), *code_columns(rows, coder))


def described(rows: pl.DataFrame, codes: pl.DataFrame) -> list[dict[str, Any]]:
    """Occurrences, each with the codes that were made from it."""
    middle = ((pl.col("begin") + pl.col("end")) / 2).round(6)
    members = rows.drop("section", strict=False).with_columns(source_time=middle).to_dicts()
    for member in members:
        member["codes"] = []
    for row, *code in bound(rows, codes).select("row", *COLUMNS).rows():
        members[row]["codes"].append(dict(zip(COLUMNS, code, strict=True)))
    return members


def bound(rows: pl.DataFrame, codes: pl.DataFrame) -> pl.DataFrame:
    """The codes that came from one of these occurrences, with the nearest one's `row`."""
    spans = rows.with_row_index("row").select(
        *("row", "recording", "source"),
        middle=(pl.col("begin") + pl.col("end")) / 2,
        reach=(pl.col("end") - pl.col("begin")) / 2 + 1e-6,
    )
    nearest = (
        codes.drop_nulls("source_time")
        .sort("source_time")
        .join_asof(
            spans.sort("middle"),
            left_on="source_time",
            right_on="middle",
            by=["recording", "source"],
            strategy="nearest",
            check_sortedness=False,
        )
    )
    return nearest.filter((pl.col("source_time") - pl.col("middle")).abs() <= pl.col("reach"))


def _grouped(
    rows: pl.DataFrame, section: pl.Expr, label: pl.Expr, source: pl.Expr | None = None
) -> pl.DataFrame:
    label = label.fill_null("")
    source = pl.format("{}.{}", "tier", label) if source is None else source
    rows = rows.with_columns(section=section, label=label, source=source)
    return rows.select(*_OCCURRENCE, "section", "label", "source").cast(_OCCURRENCE)


def _paired(events: pl.DataFrame) -> pl.DataFrame:
    """The two eyes blink together, and are looked at once. So are the brows."""
    keys, side = ("recording", "family", "label"), pl.col("tier").str.split("_").list.first()
    paired = pl.col("tier").is_in(list(PAIRED))
    apart = (pl.col("begin") >= pl.col("end").cum_max().shift()).fill_null(True) | ~paired
    alone = pl.when(paired.first() & (pl.col("tier").n_unique() == 1)).then(side.first() + " only")
    return (
        events.with_columns(family=pl.col("tier").replace(PAIRED))
        .with_row_index("place")
        .sort(pl.min("place").over("family"), "recording", "begin")
        .group_by(*keys, apart.cum_sum().over(keys).alias("stretch"), maintain_order=True)
        .agg(
            pl.min("begin"),
            pl.max("end"),
            note=pl.coalesce(
                alone,
                pl.first("direction"),
                pl.when(~paired).then("side").first().replace("both", None),
            ),
        )
        .rename({"family": "tier"})
    )


def _noted(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(note=pl.col("why") if "why" in rows else None)


def _ranked(rows: pl.DataFrame) -> pl.DataFrame:
    return _noted(rows.sort("rank", nulls_last=True) if "rank" in rows else rows)


def _numbered(rows: pl.DataFrame, study: Study) -> pl.DataFrame:
    number = pl.col("recording").cast(pl.Enum(study.recordings)).to_physical().cast(pl.UInt32)
    return rows.with_columns(number)
