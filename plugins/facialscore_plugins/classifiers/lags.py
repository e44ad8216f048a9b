"""The first paper's differences between the parts' begins and ends, as features."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from statistics import median
from typing import NamedTuple

import numpy as np

from facialscore import Floats, Score, Study, quote
from facialscore.learning import SMILE, Sample, Structure, combine

from .words import Features, spoken

_MOST_TIERS = 12  # pairs of tiers grow with the square


class Table(NamedTuple):
    """One structure's anchors, in order of their middles. A column may have several sides."""

    middles: Floats
    values: Floats
    columns: dict[str, list[int]]


def lag_features(sample: Sample, mirror: bool) -> Features:
    """The median of each difference over the sample's anchors, and how often a part stays out."""
    features: Features = {}
    tables = _tables(sample.study or Study([sample.score]), mirror)
    for middles, values, columns in tables[sample.score]:
        first, last = middles.searchsorted(sample.begin), middles.searchsorted(sample.end, "right")
        own = values[first:last].T.tolist()
        for name, sides in columns.items():
            known = [value for side in sides for value in own[side] if value == value]
            if name.startswith("lag"):
                features[name] = median(known) if known else None
            else:
                features[name] = sum(known) / max(len(known), 1)
    return features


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
    names = sorted(tiers, key=lambda name: (not tiers[name].tracked, spoken(name, True), name))
    parts = [
        (f"{quote(name)}.onset", (name, " onset")) if name in phased else (quote(name), (name, ""))
        for name in names[:_MOST_TIERS]
    ]
    for first in range(len(parts) - 1):
        yield dict(parts[first:])


def _columns(
    structure: Structure, parts: list[tuple[str, str]], mirror: bool
) -> tuple[Floats, dict[str, list[int]]]:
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
    columns = defaultdict(list)
    for number, (name, _) in enumerate(found):
        columns[name].append(number)
    return np.column_stack([values for _, values in found]).astype(float), columns
