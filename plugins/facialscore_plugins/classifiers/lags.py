"""The first paper's differences between the parts' begins and ends, as features."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import isfinite
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from facialscore import Floats, Score, Study, quote
from facialscore.learning import SMILE, Sample, Structure, combine

from .words import Features, spoken

_MOST_TIERS = 12  # pairs of tiers grow with the square


class Table(NamedTuple):
    """One structure's anchors, in order of their middles. Two sides may share a name."""

    middles: Floats
    values: Floats
    names: list[str]


def lag_features(sample: Sample, mirror: bool) -> Features:
    """The median of each difference over the sample's anchors, and how often a part stays out."""
    pooled: dict[str, list[float]] = defaultdict(list)
    tables = _tables(sample.study or Study([sample.score]), mirror)
    for middles, values, names in tables[sample.score]:
        first, last = middles.searchsorted(sample.begin), middles.searchsorted(sample.end, "right")
        for name, column in zip(names, values[first:last].T.tolist(), strict=True):
            pooled[name] += filter(isfinite, column)
    return {
        name: (median(known) if known else None) if name.startswith("lag") else fmean(known or [0])
        for name, known in pooled.items()
    }


@lru_cache(maxsize=1)
def _tables(study: Study, mirror: bool) -> dict[Score, list[Table]]:
    numbered = study.renamed([str(number) for number in range(len(study))])
    tables: dict[Score, list[Table]] = {score: [] for score in study}
    for parts in _structures(study):
        structure = combine(numbered, list(parts))
        values, columns = _columns(structure, list(parts.values()), mirror)
        owners = structure.anchors["recording"].cast(int).to_numpy()
        middles = (structure.anchors["begin"] + structure.anchors["end"]).to_numpy() / 2
        order = np.lexsort((middles, owners))
        cuts = owners[order].searchsorted(np.arange(1, len(study)))
        for score, rows in zip(study, np.split(order, cuts), strict=True):
            tables[score].append(Table(middles[rows], values[rows], columns))
    return tables


def _structures(study: Study) -> Iterator[dict[str, tuple[str, str]]]:
    """Selectors, each with its tier and the rest of its name. The first is the anchor."""
    tiers = {name: tier for score in study for name, tier in score.tiers.items()}
    phased = set(study.intervals.filter(phase="onset")["tier"].unique())
    phased |= {name for name, tier in tiers.items() if tier.tracked}
    smiling = [part.split(".") for part in SMILE if part.split(".")[0] in phased]
    labels = {(name, label) for name, tier in tiers.items() for label in tier.labels}
    labels |= set(study.events["tier", "label"].unique().rows())
    smiling = [words[:-1] for words in smiling if len(words) < 3 or tuple(words[:2]) in labels]
    if smiling[1:] and smiling[0][0] == "mouth":
        for phase in ("onset", "offset"):
            yield {".".join([*w, phase]): (w[0], " ".join(["", *w[1:], phase])) for w in smiling}
    ranks = {name: (not tier.tracked, spoken(name, True)) for name, tier in tiers.items()}
    names = sorted(sorted(tiers), key=ranks.__getitem__)[:_MOST_TIERS]
    phases = {name: ["onset"] * (name in phased) for name in names}
    for anchor in names:
        # Each pair once; but a part's two sides each anchor the other, as in a mirror.
        if later := [name for name in names if name != anchor and ranks[name] >= ranks[anchor]]:
            yield {
                ".".join([quote(name), *phases[name]]): (name, " ".join(["", *phases[name]]))
                for name in [anchor, *later]
            }


def _columns(
    structure: Structure, parts: list[tuple[str, str]], mirror: bool
) -> tuple[Floats, list[str]]:
    """The differences between the anchor and each partner, and whether that partner is absent."""
    spelled = (spoken(tier, mirror) + rest for tier, rest in parts)
    words = dict(zip(structure.parts, spelled, strict=True))
    anchor, *partners = words
    found = []
    for each in structure.differences:
        if each.first == anchor:
            name = f"lag from the {each.first_end} of {words[anchor]} to the {each.second_end} of "
            lags = structure.lags([each])[:, 0]
            if words[each.second] != words[anchor]:
                found.append((name + words[each.second], lags))
            elif each.first_end == each.second_end:
                found.append((name + "the other side's", np.abs(lags)))
    for partner, absent in zip(partners, structure.absent.T[1:], strict=True):
        other = "the other side's" if words[partner] == words[anchor] else words[partner]
        found.append((f"share of {words[anchor]}s without {other}", absent))
    names, columns = zip(*found, strict=True)
    return np.column_stack(columns).astype(float), list(names)
