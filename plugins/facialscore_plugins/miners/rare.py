"""Unusual behaviour: the episodes that lie furthest from their nearest neighbours."""

import numpy as np
import polars as pl

from facialscore import FacialScoreError, Floats, Ints, Study
from facialscore.mining import Episodes, Findings, Material, find_episodes, warped_distances

from .options import RareOptions

_SHORTLIST = 8  # times as many as the neighbours wanted are compared with warping
_POOL = 20_000  # the most episodes that serve as neighbours
_BLOCK = 256
_JITTER = 0.5  # a distance that jitter alone can cause
_TEMPO = 1.5  # the distance between an episode and the same one, e times as long


def mine(study: Study, options: RareOptions) -> Findings:
    episodes = find_episodes(Material(study, options.parts), options.clip)
    if len(episodes) <= options.neighbours:
        raise FacialScoreError(
            f"It takes {options.neighbours + 1} episodes to tell what is usual, and there are "
            f"{len(episodes)}. Give a longer recording, or several."
        )
    profiles, table = episodes.profiles(), episodes.table
    lengths = (table["end"] - table["begin"]).to_numpy().clip(0.03)
    neighbours, distances = _nearest(profiles, _TEMPO * np.log(lengths), options.neighbours)
    apart = distances.mean(1)
    # Vigorous gestures vary more than quiet ones, so the neighbours' own scatter counts by half.
    rarity = apart / np.sqrt(apart[neighbours].mean(1).clip(_JITTER))
    top = np.argsort(-rarity, kind="stable")[: options.top]
    occurrences = table[top].with_columns(
        rank=np.arange(1, len(top) + 1),
        rarity=(rarity[top] / max(np.median(rarity), 0.01)).astype(float).round(3),
        why=pl.Series([_why(episodes, profiles, lengths, each, neighbours[each]) for each in top]),
    )
    occurrences = occurrences.rename({"actions": "label"})
    columns = "rank", "recording", "begin", "end", "rarity", "label", "why"
    return Findings(occurrences.select(columns), occurrences)


def _nearest(profiles: Floats, tempos: Floats, count: int) -> tuple[Ints, Floats]:
    """Each episode's neighbours and their distances. Those without warping draw up a shortlist."""
    coarse = np.column_stack([profiles[:, 2::4].reshape(len(profiles), -1) / 2, tempos])
    coarse = coarse.astype(np.float32)
    pool = np.sort(np.random.default_rng(0).permutation(len(coarse))[:_POOL])
    pooled, listed = coarse[pool], min(_SHORTLIST * count, len(pool) - 1)
    norms = (pooled**2).sum(1)
    neighbours, distances = [], []
    for rows in np.array_split(np.arange(len(profiles)), len(profiles) // _BLOCK + 1):
        rough = norms - 2 * coarse[rows] @ pooled.T
        rough[rows[:, None] == pool] = np.inf
        near = pool[rough.argpartition(listed - 1)[:, :listed]]
        warped = warped_distances(profiles[rows, None], profiles[near])[:, 0]
        apart = np.hypot(warped, tempos[rows, None] - tempos[near])
        order = apart.argsort(kind="stable")[:, :count]
        neighbours.append(np.take_along_axis(near, order, 1))
        distances.append(np.take_along_axis(apart, order, 1))
    return np.vstack(neighbours), np.vstack(distances)


def _why(episodes: Episodes, profiles: Floats, lengths: Floats, own: int, others: Ints) -> str:
    """Up to three ways in which it differs most, each beside its neighbours' median."""
    rows = np.append(own, others)
    gaps = ((profiles[own] - profiles[others]) ** 2).mean((0, 1)).reshape(2, -1)
    slower = (_TEMPO * np.log(lengths[own] / np.median(lengths[others]))) ** 2
    reasons = [(slower, "", f"lasts {lengths[own]:.2f} s, not {np.median(lengths[others]):.2f}")]
    for number, measure in enumerate(episodes.measures):
        levels = episodes.levels[rows, :, number] * measure.smallest
        travels = episodes.travels[rows, :, number].sum(1) * measure.smallest
        if measure.label is not None:
            shares = 100 * levels.mean(1).clip(0)
            text = f"fills {shares[0]:.0f}% of it, not {np.median(shares[1:]):.0f}%"
        else:
            text = _difference(levels, travels, measure.unit)
        reasons.append((gaps[:, number].sum(), measure.tier, f"{measure.name} {text}"))
    reasons.sort(reverse=True)
    first: dict[str, str] = {}
    for size, tier, text in reasons:
        if size >= reasons[0][0] / 4:
            first.setdefault(tier.replace("right_", "left_"), text)
    return "; ".join(list(first.values())[:3])


def _difference(levels: Floats, travels: Floats, unit: str) -> str:
    """How far a curve rises or falls, how much it moves, or when: whichever differs most."""
    sizes = np.stack([levels.max(1).clip(0), -levels.min(1).clip(max=0) + 0.0, travels])
    peaks = (abs(levels).argmax(1) + 0.5) / levels.shape[1]
    own, usual = sizes[:, 0], np.median(sizes[:, 1:], axis=1)
    gaps = abs(own - usual) * [1, 1, 0.25]
    if abs(peaks[0] - np.median(peaks[1:])) * min(own[:2].max(), usual[:2].max()) > gaps.max():
        return f"peaks after {peaks[0]:.0%} of the time, not {np.median(peaks[1:]):.0%}"
    way = gaps.argmax()
    digits = max(0, 1 - int(np.floor(np.log10(gaps[way] or 1))))
    amount = f"{own[way]:.{digits}f} {unit}".strip()
    return f"{('rises', 'falls', 'travels')[way]} {amount}, not {usual[way]:.{digits}f}"
