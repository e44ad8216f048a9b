"""Tests of two conditions that move labels only as the study's design could have.

Events are averaged into units, and labels are exchanged among the units of a stratum:

| Where both conditions occur | Unit | Stratum |
|---|---|---|
| In one recording | A labelled span | That recording |
| In one subject's recordings | A recording | That subject |
| Only among subjects | A subject | All of those |
"""

from collections.abc import Sequence
from math import comb, prod
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import fdtrc

from ..arrays import Floats

_LEVELS = (("span", "recording"), ("recording", "subject"), ("subject", "everyone"))
_BLOCK = 500  # rearrangements at a time


class Stratum(NamedTuple):
    subject: str | None  # None where the units are subjects
    unit: str
    second: Floats  # (units,): 1 for the second condition, 0 for the first
    lags: Floats  # (units, differences): means, or NaN


class Fit(NamedTuple):
    """An analysis of variance within strata. Arrays end in an axis of differences.

    `shifts` and `weights` have a row for each subject; the variance of a shift is `personal_error`
    over its weight. `p` is (2, ...): that of a common shift, and that of subjects differing.
    """

    shift: Floats
    standard_error: Floats
    freedom: Floats
    shifts: Floats
    weights: Floats
    personal_error: Floats
    p: Floats


def stratify(events: pl.DataFrame, lags: Floats) -> list[Stratum]:
    """`events` has `span`, `recording`, `subject` and `second`; `lags` a row for each event."""
    names = [str(number) for number in range(lags.shape[1])]
    rows = events.select("span", "recording", "subject", "second", everyone=0)
    rows = rows.hstack(pl.DataFrame(lags, names, orient="row").fill_nan(None))
    rows = rows.filter(pl.any_horizontal(pl.col(names).is_not_null()))
    strata = []
    for unit, stratum in _LEVELS:
        mixed = pl.col("second").n_unique().over(stratum) > 1
        units = (
            rows.filter(mixed)
            .group_by(stratum, unit, maintain_order=True)
            .agg(pl.col(names).mean(), pl.first("second"), who=pl.first("subject"))
        )
        for own in units.partition_by(stratum):
            subject = None if unit == "subject" else own["who"][0]
            second = own["second"].to_numpy().astype(float)
            strata.append(Stratum(subject, unit, second, own.select(names).to_numpy()))
        rows = rows.filter(~mixed)
    return strata


def subjects_in(strata: Sequence[Stratum]) -> list[str | None]:
    return list(dict.fromkeys(each.subject for each in strata))


def arrangements(strata: Sequence[Stratum]) -> int:
    return prod(comb(len(each.second), int(each.second.sum())) for each in strata)


def fit(strata: Sequence[Stratum], labels: Sequence[Floats]) -> Fit:
    """`labels` is (..., units) for each stratum. A unit without a lag is left out of that test."""
    rows = {subject: row for row, subject in enumerate(subjects_in(strata))}
    shape = (len(rows), *labels[0].shape[:-1], strata[0].lags.shape[1])
    sums, weights = np.zeros(shape), np.zeros(shape)
    total, freedom = np.zeros(shape[-1]), np.zeros(shape[-1])
    for stratum, x in zip(strata, labels, strict=True):
        seen = np.isfinite(stratum.lags).astype(float)
        count = seen.sum(0).clip(1)
        y = np.nan_to_num(stratum.lags - np.nansum(stratum.lags, 0) / count)
        sums[rows[stratum.subject]] += x @ y
        weights[rows[stratum.subject]] += x**2 @ seen - (x @ seen) ** 2 / count
        total += (y**2).sum(0)
        freedom += count - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        informed = weights > 1e-12
        shifts, people = np.where(informed, sums / weights, np.nan), informed.sum(0)
        weight = np.where(people, weights.sum(0), np.nan)
        common, personal = sums.sum(0) ** 2 / weight, np.nansum(shifts * sums, 0)
        # A microsecond of error is always there, so that constant lags divide by no zero.
        error = ((total - common).clip(0) + 1e-12) / (freedom - 1)
        personal_error = ((total - personal).clip(0) + 1e-12) / (freedom - people)
        spread = (personal - common).clip(0) / (people - 1) / personal_error
        p = [fdtrc(1, freedom - 1, common / error), fdtrc(people - 1, freedom - people, spread)]
        p[0] = np.where(freedom > 1, p[0], np.nan)
        p[1] = np.where((people > 1) & (freedom > people), p[1], np.nan)
        shift, standard_error = sums.sum(0) / weight, np.sqrt(error / weight)
    return Fit(shift, standard_error, freedom - 1, shifts, weights, personal_error, np.stack(p))


def corrected(strata: Sequence[Stratum], observed: Floats, rounds: int, rotate: bool) -> Floats:
    """The p-values of `fit`, corrected for all of them by Westfall and Young's step-down.

    With `rotate`, labels are drawn from a normal distribution instead of being exchanged. That is
    a rotation test (Langsrud, 2005): exact for normal errors, however few the units are.
    """
    rng = np.random.default_rng(0)
    flat = observed.ravel()
    order = np.argsort(flat)[: np.isfinite(flat).sum()]
    reached = np.ones(len(order))
    for done in range(0, rounds, _BLOCK):
        labels = [np.tile(each.second, (min(_BLOCK, rounds - done), 1)) for each in strata]
        labels = [rng.normal(size=x.shape) if rotate else rng.permuted(x, axis=1) for x in labels]
        chance = np.hstack(list(fit(strata, labels).p))[:, order]
        least = np.fmin.accumulate(chance[:, ::-1], axis=1)[:, ::-1]
        reached += (least <= flat[order] * (1 + 1e-4)).sum(0)
    adjusted = np.full(len(flat), np.nan)
    adjusted[order] = np.maximum.accumulate(reached) / (rounds + 1)
    return adjusted.reshape(observed.shape)
