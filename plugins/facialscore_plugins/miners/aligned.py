"""Gestures as groups of episodes: kernel k-means on time-warped distances.

That is the objective of Aligned Cluster Analysis (Zhou, De la Torre and Cohn, 2010). Here the
score's rests give the segments, so that no search over all cuts is needed.
"""

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from facialscore import FacialScoreError, Floats, Ints, Study
from facialscore.mining import Findings, Material, find_episodes, warped_distances

from .options import AlignedOptions

_SAMPLE = 400  # episodes that are compared with each other; the rest join their groups
_MOST = 24  # gestures, unless the number is given
_APART = 0.25  # a silhouette below this shows no structure (Kaufman and Rousseeuw)
_SAME = 0.5  # a distance that jitter alone can cause


def mine(study: Study, options: AlignedOptions) -> Findings:
    episodes = find_episodes(Material(study, options.parts), options.clip)
    if (options.gestures or 0) > len(episodes):
        raise FacialScoreError(
            f"{options.gestures} gestures cannot be found in {len(episodes)} episodes. "
            "Ask for fewer, or give more recordings."
        )
    if not len(episodes):
        return Findings(pl.DataFrame(), pl.DataFrame())
    profiles = episodes.profiles()
    sample = _sample(profiles)
    blocks = np.array_split(profiles, len(profiles) // 200 + 1)
    squares = np.vstack([warped_distances(block, profiles[sample]) for block in blocks]) ** 2
    inner = (squares[sample] + squares[sample].T) / 2
    np.fill_diagonal(inner, 0)
    groups = _grouped(inner, options.gestures)
    away = _to_centres(squares, inner, groups)
    gestures = away.argmin(1)
    gestures[sample] = groups
    number = 1 + np.argsort(np.argsort(-np.bincount(gestures), kind="stable"))
    occurrences = episodes.table.with_columns(
        label="gesture_" + pl.Series(number[gestures]).cast(str),
        distance=np.sqrt(away[range(len(away)), gestures].clip(0)).astype(float).round(4),
    )
    return Findings(_summary(occurrences), occurrences)


def _sample(profiles: Floats) -> Ints:
    """Chosen as k-means++ chooses its seeds, so that uncommon gestures are among them."""
    if len(profiles) <= _SAMPLE:
        return np.arange(len(profiles))
    coarse = profiles[:, 2::4].reshape(len(profiles), -1)
    norms, rng = (coarse**2).sum(1), np.random.default_rng(0)
    chosen, gaps = [], np.full(len(profiles), 1e9)
    for _ in range(_SAMPLE):
        chosen.append(new := rng.choice(len(gaps), p=gaps / gaps.sum()))
        gaps = np.minimum(gaps, np.maximum(norms + norms[new] - 2 * coarse @ coarse[new], 1e-9))
        gaps[new] = 0
    return np.sort(chosen)


def _grouped(squares: Floats, count: int | None) -> Ints:
    """Ward's cut, refined. Without a `count`, the cut with the widest mean silhouette."""
    distances, one = np.sqrt(squares), np.zeros(len(squares), int)
    if len(squares) == 1:
        return one
    tree = ward(squareform(distances))
    counts = [count] if count else range(2, min(_MOST, len(squares)) + 1)
    cuts = [_refined(squares, fcluster(tree, each, "maxclust") - 1) for each in counts]
    widths = [_silhouette(distances, cut) for cut in cuts]
    return cuts[np.argmax(widths)] if count or max(widths) > 0 else one


def _refined(squares: Floats, groups: Ints) -> Ints:
    for _ in range(20):
        moved = _to_centres(squares, squares, groups).argmin(1)
        if (moved == groups).all() or len(set(moved)) <= groups.max():
            break
        groups = moved
    return groups


def _to_centres(squares: Floats, inner: Floats, groups: Ints) -> Floats:
    """Squared distances to the groups' centres, from those to and among their members."""
    shares = np.eye(groups.max() + 1)[groups] / np.bincount(groups)
    return squares @ shares - (shares * (inner @ shares)).sum(0) / 2


def _silhouette(distances: Floats, groups: Ints) -> float:
    """Rousseeuw's, but no group counts as tighter than jitter allows, and a loner is as tight."""
    sizes, rows = np.bincount(groups), range(len(groups))
    if len(sizes) < 2:
        return 0
    sums = distances @ np.eye(len(sizes))[groups]
    within = np.maximum(sums[rows, groups] / (sizes[groups] - 1).clip(1), _SAME)
    sums[rows, groups] = np.inf
    nearest = (sums / sizes).min(1)
    widths = (nearest - within) / np.maximum(nearest, within)
    return float(np.where(sizes[groups] > 1, widths, np.minimum(widths, 0)).mean())


def _summary(occurrences: pl.DataFrame) -> pl.DataFrame:
    """A gesture's `actions` are those in at least half of its occurrences."""
    counts = occurrences.group_by("label").agg(
        count=pl.len(),
        recordings=pl.n_unique("recording"),
        duration=(pl.col("end") - pl.col("begin")).median(),
        spread=pl.mean("distance"),
        actions=pl.col("actions").str.split(", ").explode().value_counts(),
    )
    rows = [
        row | {"actions": ", ".join(sorted(usual)) or "various"}
        for row in counts.to_dicts()
        for usual in [[a["actions"] for a in row["actions"] if 2 * a["count"] >= row["count"]]]
    ]
    return pl.DataFrame(rows).sort(pl.col("label").str.len_chars(), "label")
