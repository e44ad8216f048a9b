"""Mode runs as sequences of symbols that mean the same in every recording."""

import numpy as np
import polars as pl

from ..arrays import Bools, Floats, Ints
from ..errors import FacialScoreError
from .material import Material

FACE = "face"  # the part that is all the others together
REST = "rest"

_COLUMNS = ("recording", "part", "begin", "end", "begin_status", "end_status", "symbol")
_MOST = 16  # symbols that are chosen for the sake of accuracy
_CLOSE = 1.0  # how near to their symbols modes should lie, in the logarithm of their size
_SAMPLE = 1000
_BRIEF = 0.1  # seconds: parts that change within this time change together


def symbol_runs(material: Material, symbols: int | None = None) -> pl.DataFrame:
    """Runs of each part and of the `FACE`, in order and without repeats.

    The columns are `recording`, `part`, `begin`, `end`, their statuses, and `symbol`: a mode, a
    label in a tier without modes, or `REST`. Modes of separately scored recordings are grouped
    into `symbols` symbols by what their curves do.
    """
    runs = _mode_runs(material)
    found = [_labels(material, runs["part"].unique().to_list())]
    if len(runs):
        courses, models = _courses(material, runs), _models(material)
        tiers = np.array([each.tier for each in material.measures] * 2)
        described = []
        for (part,), own in runs.with_row_index().group_by("part", maintain_order=True):
            course = courses[own["index"].to_numpy()][:, tiers == part]
            described.append(_in_symbols(own, course, models[part], symbols))
        found += [own for own, _ in described]
        if len(described) > 1 and courses.size and FACE not in material.parts:
            found.append(_whole_face(described, symbols))
    return _without_repeats(pl.concat(each.select(_COLUMNS) for each in found[::-1]), material)


def _models(material: Material) -> dict[str, bool]:
    """Whether each part's mode numbers mean the same in all the recordings that have it."""
    shared = {}
    for part in material.parts:
        scores = [h for h in material.study.headers if part in h.tiers and h.tiers[part].modes]
        models = [_identity(each.provenance.get("model")) for each in scores]
        shared[part] = len(scores) < 2 or (
            bool(models[0]) and models.count(models[0]) == len(models)
        )
    return shared


def _identity(model: object) -> object:
    return model.get("sha256", model) if isinstance(model, dict) else model


def _mode_runs(material: Material) -> pl.DataFrame:
    """`spectral` has a neutral mode. Any other segmenter's run is at rest if its part mostly is."""
    study, keys = material.study, ["recording", "tier"]
    runs = study.mode_runs.filter(pl.col("tier").is_in(material.parts)).drop_nulls("mode")
    names = [
        (header.recording, tier.name, tier.modes.segmenter == "spectral")
        for header in study.headers
        for tier in header.tiers.values()
        if tier.modes
    ]
    kinds = pl.DataFrame(names, {"recording": str, "tier": str, "neutral": bool}, orient="row")
    phases = study.intervals.filter(pl.col("tier").is_in(runs["tier"].unique().implode()))
    runs = runs.with_columns(middle=(pl.col("begin") + pl.col("end")) / 2).sort("middle")
    runs = runs.join_asof(
        phases.select(*keys, "phase", middle="begin").sort("middle"),
        on="middle",
        by=keys,
        check_sortedness=False,
    ).join(kinds, on=keys, how="left", maintain_order="left")
    measured = pl.col("tier").is_in([m.tier for m in material.measures if m.label is None])
    resting = (
        pl.when("neutral")
        .then(pl.col("mode") == 0)
        .otherwise(measured & (pl.col("phase") == "rest"))
    )
    known = pl.col("phase").ne_missing("unknown")
    runs = runs.with_columns(part="tier", rest=resting.fill_null(False)).filter(known)
    return runs.sort("recording", "begin", maintain_order=True)


def _labels(material: Material, with_modes: list[str]) -> pl.DataFrame:
    actions = material.actions.filter(~pl.col("tier").is_in(with_modes))
    return actions.with_columns(part="tier", symbol="label")


def _courses(material: Material, runs: pl.DataFrame) -> Floats:
    """(runs, 2 * measures): each curve's level in the middle of a run, then its change over it."""
    courses = np.zeros((len(runs), 2, len(material.measures)), np.float32)
    rows = dict(runs.with_row_index().group_by("recording").agg("index").rows())
    moments = runs.select("begin", "middle", "end").to_numpy()
    for name, times, curves in material.curves():
        own = rows.get(name, [])
        first, middle, last = curves.T[times.searchsorted(moments[own].T).clip(0, len(times) - 1)]
        courses[own, 0], courses[own, 1] = middle, last - first
    weights = np.array([each.weight for each in material.measures], np.float32)
    return (np.arcsinh(courses) * weights).reshape(len(runs), -1)


def _in_symbols(
    runs: pl.DataFrame, courses: Floats, shared: bool, count: int | None
) -> tuple[pl.DataFrame, Floats]:
    """One part's runs with their symbols, and the mean course of each run's mode."""
    key = pl.struct("mode", "rest", *([] if shared else ["recording"]))
    modes = runs.select(key.rank("dense") - 1).to_series().to_numpy()
    rest, symbols = runs["rest"].to_numpy(), runs["mode"].to_numpy().copy()
    means = _means(courses * ~rest[:, None], modes)
    if not shared and not rest.all():
        if not courses.size:
            raise FacialScoreError(
                f"The modes of {runs['part'][0]} were found separately, and there are no curves to "
                "compare them by. Score the recordings with one --model, or mine each alone."
            )
        active, inverse = np.unique(modes[~rest], return_inverse=True)
        usual = runs.filter(~rest).group_by("recording").agg(pl.n_unique("mode"))["mode"]
        symbols[~rest] = 1 + _grouped(means[active], count, int(np.median(usual)))[inverse]
    return _named(runs, symbols, rest), means[modes]


def _whole_face(parts: list[tuple[pl.DataFrame, Floats]], count: int | None) -> pl.DataFrame:
    """The face has a new state wherever a part has a new mode. Alike states share a symbol."""
    runs = pl.concat(own for own, _ in parts)
    ends = [
        runs.select("recording", begin=end, begin_status=f"{end}_status")
        for end in ("begin", "end")
    ]
    cuts = pl.concat(ends).sort("recording", "begin", "begin_status")
    cuts = cuts.unique(["recording", "begin"], keep="first", maintain_order=True)
    states = cuts.with_columns(
        end=pl.col("begin").shift(-1).over("recording"),
        end_status=pl.col("begin_status").shift(-1).over("recording"),
        part=pl.lit(FACE),
    ).drop_nulls("end")
    vectors, seen = [], np.zeros(len(states), bool)
    for own, means in parts:
        spans = own.select("recording", "begin", until="end").with_row_index()
        at = states.join_asof(spans, on="begin", by="recording", check_sortedness=False)
        inside = (at["begin"] < at["until"]).fill_null(False).to_numpy()
        vectors.append(means[at["index"].fill_null(0).to_numpy()] * inside[:, None])
        seen |= inside
    states, joined = states.filter(seen), np.hstack(vectors)[seen]
    rest, symbols = np.linalg.norm(joined, axis=1) < _CLOSE, np.zeros(len(states), int)
    if not rest.all():
        symbols[~rest] = 1 + _grouped(joined[~rest], count, 1)
    states = _merged(_named(states, symbols, rest))
    lasting = pl.when(pl.col("end") - pl.col("begin") >= _BRIEF).then("symbol")
    return states.with_columns(symbol=lasting.backward_fill().over("recording")).drop_nulls(
        "symbol"
    )


def _named(runs: pl.DataFrame, symbols: Ints, rest: Bools) -> pl.DataFrame:
    return runs.with_columns(
        symbol=pl.Series(symbols).cast(str).scatter(np.flatnonzero(rest), REST)
    )


def _means(vectors: Floats, groups: Ints) -> Floats:
    sums = np.zeros((groups.max() + 1, vectors.shape[1]), vectors.dtype)
    np.add.at(sums, groups, vectors)
    return sums / np.bincount(groups)[:, None]


def _grouped(vectors: Floats, count: int | None, fewest: int) -> Ints:
    """Ward's groups of a sample, which all then join. Group 0 is the largest."""
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.cluster.vq import vq

    if len(vectors) < 2:
        return np.zeros(len(vectors), int)
    sample = np.random.default_rng(0).permutation(vectors)[:_SAMPLE]
    tree = ward(sample)
    spreads = np.sqrt(np.cumsum(tree[:, 2] ** 2 / 2) / len(sample))
    count = count or max(fewest, min(_MOST, 1 + int((spreads > _CLOSE).sum())))
    centres = _means(sample, fcluster(tree, count, "maxclust") - 1)
    groups = vq(vectors.astype(float), centres.astype(float))[0]
    return np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]


def _merged(runs: pl.DataFrame) -> pl.DataFrame:
    """Section 4.1's second step: neighbours with one symbol become one run."""
    same = pl.all_horizontal(
        pl.col(c) == pl.col(c).shift() for c in ("recording", "part", "symbol")
    )
    touching = pl.col("begin") <= pl.col("end").shift() + 1e-6
    run = (same & touching).not_().fill_null(True).cum_sum().alias("run")
    merged = runs.group_by(run, maintain_order=True).agg(
        pl.first("recording", "part", "begin", "begin_status", "symbol"),
        pl.last("end", "end_status"),
    )
    return merged.select(_COLUMNS)


def _without_repeats(runs: pl.DataFrame, material: Material) -> pl.DataFrame:
    order = pl.col("part").cast(pl.Enum(list(dict.fromkeys([FACE, *material.parts]))))
    return _merged(runs.sort(order, "recording", "begin", maintain_order=True))
