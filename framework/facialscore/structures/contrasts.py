"""The differences that separate conditions: how much, how surely, and in whom."""

from itertools import combinations

import numpy as np
import polars as pl
from attrs import frozen
from scipy.special import stdtr, stdtrit

from ..arrays import Bools, Floats
from ..errors import FacialScoreError
from .combining import Structure
from .permutation import Fit, Stratum, arrangements, corrected, fit, stratify, subjects_in

ALPHA = 0.05
SMALLEST = 0.01  # seconds: a score's lags are no truer than this
MOST_CLASSES = 12
_ROUNDS = 1999


@frozen(eq=False)
class Contrasts:
    """`ranking` has a row for each difference and pair of conditions, the strongest first;
    `subjects` each subject's own shift. `units` says among what labels were exchanged, and
    `rotated` whether some design was too small for that.
    """

    ranking: pl.DataFrame
    subjects: pl.DataFrame
    units: list[str]
    rotated: bool


def contrast(structure: Structure) -> Contrasts:
    """Compare each two conditions. Anchors need their `label`, `span` and `subject`."""
    lags = structure.lags(structure.differences)
    named = structure.anchors["subject"].count() > 0
    events = structure.anchors.with_columns(subject=pl.coalesce("subject", "recording"))
    classes = sorted(events["label"].filter(pl.Series(np.isfinite(lags).sum(1) > 0)).unique())
    _check_classes(classes)
    pairs = list(combinations(classes, 2))
    rankings, shifts, units, rotated = [], [], set(), False
    for pair in pairs:
        rows = events["label"].is_in(pair).to_numpy()
        own = events.filter(rows).with_columns(second=pl.col("label") == pair[1])
        strata = stratify(own, lags[rows])
        found = fit(strata, [each.second for each in strata])
        # Labels turned round give the same statistic, so no p is below 2 / arrangements.
        rotate = 2 * len(pairs) / arrangements(strata) > 0.8 * ALPHA
        rounds = max(_ROUNDS, 100 * len(pairs))
        p = (corrected(strata, found.p, rounds, rotate) * len(pairs)).clip(max=1)
        kinds = pl.DataFrame(
            [(each.first, each.second, each.name, *pair) for each in structure.differences],
            ["first", "second", "difference", "a", "b"],
            orient="row",
        )
        sizes = _sizes(lags[rows], own["second"].to_numpy(), found)
        scope = _scopes(strata, found, p, named)
        rankings.append(kinds.with_columns(**sizes, p=p[0], p_personal=p[1], scope=scope))
        shifts.append(_own_shifts(kinds, strata, found))
        units |= {
            each.unit if named else each.unit.replace("subject", "recording") for each in strata
        }
        rotated |= rotate and bool(np.isfinite(p).any())
    ranking = pl.concat(rankings).fill_nan(None)
    doubt = pl.when(pl.col("scope").is_null()).then(pl.col("p").fill_null(2)).otherwise(0)
    order = doubt, -pl.col("effect").abs()
    ranking = ranking.sort(order, nulls_last=True, maintain_order=True)
    return Contrasts(ranking, pl.concat(shifts), sorted(units), rotated)


def _check_classes(classes: list[str]) -> None:
    if len(classes) < 2:
        raise FacialScoreError(
            f"Only the class {classes[0]!r} has a lag to compare. Choose parts that move in two "
            "conditions or more, with --part."
        )
    if len(classes) > MOST_CLASSES:
        raise FacialScoreError(
            f"The labels have {len(classes):,} classes, and at most {MOST_CLASSES} are compared. "
            "Join some, or leave some out."
        )


def _sizes(lags: Floats, second: Bools, found: Fit) -> dict[str, Floats]:
    """`effect` is Cohen's d: the shift, over the standard deviation of single events."""
    sizes, squares = {}, 0
    with np.errstate(divide="ignore", invalid="ignore"):
        for name, own in ("a", lags[~second]), ("b", lags[second]):
            sizes[f"n_{name}"] = np.isfinite(own).sum(0)
            sizes[f"mean_{name}"] = np.nansum(own, 0) / sizes[f"n_{name}"]
            squares += np.nansum((own - sizes[f"mean_{name}"]) ** 2, 0)
        deviation = np.sqrt(squares / (sizes["n_a"] + sizes["n_b"] - 2)).clip(1e-6)
    margin = stdtrit(found.freedom, 1 - ALPHA / 2) * found.standard_error
    ends = {"low": found.shift - margin, "high": found.shift + margin}
    return sizes | {"shift": found.shift, **ends, "effect": found.shift / deviation}


def _scopes(strata: list[Stratum], found: Fit, p: Floats, named: bool) -> pl.Series:
    """For whom each difference holds; null if it is no finding."""
    compared_within = np.array([each is not None for each in subjects_in(strata)])
    scopes: list[str | None] = []
    for column, (common, personal) in enumerate(p.T <= ALPHA):
        shifts = found.shifts[:, column]
        own = shifts[compared_within & np.isfinite(shifts)]
        common &= abs(found.shift[column]) >= SMALLEST
        personal = personal and np.nanmax(shifts) - np.nanmin(shifts) >= 2 * SMALLEST
        between = np.isfinite(shifts[~compared_within]).any()
        if common and named and (_consistent(own) or (between and not personal)):
            scopes.append("shared")
        else:
            scopes.append("personal" if personal else "sample" if common else None)
    return pl.Series(scopes, dtype=pl.String)


def _consistent(shifts: Floats) -> bool:
    """A t-test in which each subject counts once."""
    if len(shifts) < 3:
        return False
    t = abs(shifts.mean()) * np.sqrt(len(shifts)) / max(shifts.std(ddof=1), 1e-9)
    return bool(2 * stdtr(len(shifts) - 1, -t) <= ALPHA)


def _own_shifts(kinds: pl.DataFrame, strata: list[Stratum], found: Fit) -> pl.DataFrame:
    subjects = pl.DataFrame({"subject": subjects_in(strata)}, {"subject": pl.String})
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.sqrt(found.personal_error / found.weights)
    table = subjects.join(kinds, how="cross", maintain_order="left_right").with_columns(
        shift=found.shifts.ravel(), standard_error=np.where(errors < np.inf, errors, np.nan).ravel()
    )
    return table.fill_nan(None).drop_nulls(["subject", "shift"])
