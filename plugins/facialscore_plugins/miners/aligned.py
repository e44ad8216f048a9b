"""Gestures as groups of episodes: kernel k-means on time-warped distances.

That is the objective of Aligned Cluster Analysis (Zhou, De la Torre and Cohn, 2010). Here the
score's rests give the segments, so that no search over all cuts is needed.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from facialscore import FacialScoreError, Floats, Ints, Study
from facialscore.mining import Findings, Material, find_episodes, warped_distances

from .options import AlignedOptions

_SAMPLE = 400  # episodes that are compared with each other; the rest join their groups
_MOST = 24  # gestures, unless the number is given
_CLEAR = 0.3  # a silhouette
_SAME = 1.0  # repeats of one gesture may lie this far apart: one curve of twice the size
_MANNER = 0.4  # of their size: groups whose centres lie nearer are one gesture, made in two ways


def mine(study: Study, options: AlignedOptions) -> Findings:
    episodes = find_episodes(Material(study, options.parts), options.clip)
    if (options.gestures or 0) > len(episodes):
        raise FacialScoreError(
            f"The scores have {len(episodes)} episodes, too few for {options.gestures} gestures. "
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
    if options.gestures:
        (groups,) = _cuts(inner, [options.gestures])
    else:
        sizes = np.sqrt((profiles[sample] ** 2).sum(2).mean(1))
        groups = _without_manners(inner, sizes, _clear_groups(inner))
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


def _clear_groups(squares: Floats) -> Ints:
    """The best cut's groups, cut again if they have clear parts."""
    groups = _best_cut(squares, 0)
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        parts = _best_cut(squares[np.ix_(members, members)], _CLEAR)
        groups[members] = np.where(parts, groups.max() + parts, group)
    return groups


def _without_manners(squares: Floats, sizes: Floats, groups: Ints) -> Ints:
    """Join the groups that differ little for their size, which is their distance from rest.

    People repeat themselves so closely that each one's way with a gesture is a clear group.
    """
    while groups.max():
        shares = _shares(groups)
        between, size = shares.T @ squares @ shares, sizes @ shares
        gaps = between - np.add.outer(between.diagonal(), between.diagonal()) / 2
        gaps /= np.maximum.outer(size, size).clip(_SAME) ** 2
        np.fill_diagonal(gaps, np.inf)
        kept, joining = np.unravel_index(gaps.argmin(), gaps.shape)
        if gaps[kept, joining] > _MANNER**2:
            break
        groups = np.unique(np.where(groups == joining, kept, groups), return_inverse=True)[1]
    return groups


def _best_cut(squares: Floats, least: float) -> Ints:
    """The one with the widest silhouette; or none, unless that is wider than `least`."""
    cuts = _cuts(squares, range(1, min(_MOST, len(squares)) + 1))
    return cuts[np.argmax([least, *(_silhouette(np.sqrt(squares), cut) for cut in cuts[1:])])]


def _cuts(squares: Floats, counts: Iterable[int]) -> list[Ints]:
    """Ward's tree gives kernel k-means its start, so that no chance is involved."""
    if len(squares) == 1:
        return [np.zeros(1, int)]
    tree = ward(squareform(np.sqrt(squares)))
    return [_refined(squares, fcluster(tree, count, "maxclust") - 1) for count in counts]


def _refined(squares: Floats, groups: Ints) -> Ints:
    for _ in range(20):
        moved = _to_centres(squares, squares, groups).argmin(1)
        if (moved == groups).all() or len(set(moved)) <= groups.max():
            break
        groups = moved
    return groups


def _to_centres(squares: Floats, inner: Floats, groups: Ints) -> Floats:
    """Squared distances to the groups' centres, from those to and among their members."""
    shares = _shares(groups)
    return squares @ shares - (shares * (inner @ shares)).sum(0) / 2


def _shares(groups: Ints) -> Floats:
    """(members, groups): the weights that take each group's mean."""
    return np.eye(groups.max() + 1)[groups] / np.bincount(groups)


def _silhouette(distances: Floats, groups: Ints) -> float:
    """Rousseeuw's, but no group counts as tighter than `_SAME`, or gains by a loner far away."""
    sizes, rows = np.bincount(groups), range(len(groups))
    loners = sizes < max(2, len(groups) / 100)
    if (~loners).sum() < 2:
        return 0
    sums = distances @ np.eye(len(sizes))[groups]
    within = np.maximum(sums[rows, groups] / (sizes[groups] - 1).clip(1), _SAME)
    sums[rows, groups] = np.inf
    nearest = (sums / sizes)[:, ~loners].min(1)
    return float(((nearest - within) / np.maximum(nearest, within) * ~loners[groups]).mean())


def _summary(occurrences: pl.DataFrame) -> pl.DataFrame:
    """A gesture's `actions` are those in at least half of its occurrences."""
    action = pl.col("actions").str.split(", ").explode().sort()
    usual = action.unique(maintain_order=True).filter(2 * action.unique_counts() >= pl.len())
    summary = occurrences.group_by("label").agg(
        count=pl.len(),
        recordings=pl.n_unique("recording"),
        duration=(pl.col("end") - pl.col("begin")).median().round(6),
        spread=pl.mean("distance").round(4),
        actions=usual.str.join(", ").replace("", "various"),
    )
    return summary.sort(pl.col("label").str.len_chars(), "label")
