"""How well a classifier labels people that it has not seen."""

from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtrit

from ..arrays import Bools, Floats
from ..errors import FacialScoreError
from ..terminal import progress
from .blend import explained
from .chosen import Chosen
from .findings import Estimate, Evaluation, Mattered
from .samples import Examples, places

_FOLDS = 10
_SHOWN = 10  # features


def cross_validate(chosen: Chosen, examples: Examples, hold_out: str) -> Evaluation:
    """Label every example with a learner that saw nothing of its subject, recording or self."""
    labels, rows = np.array(examples.labels), places(examples.samples)
    owners = {"subjects": examples.subjects, "recordings": rows["recording"].to_list()}
    groups = np.unique(np.array(owners.get(hold_out, range(len(labels)))), return_inverse=True)[1]
    _check_spread(labels, groups, hold_out)
    names, table = chosen.table(examples.samples)
    folds = _folds(labels, groups)
    predicted, probability = labels.copy(), np.zeros(len(labels))
    importance = np.zeros(len(names))
    with progress("Testing", folds.max() + 1) as advance:
        for fold in np.unique(folds):
            held = folds == fold
            seen = (table[~held] != 0).any(axis=0)  # a fold knows only its own samples' features
            learner = chosen.fit(table[~held][:, seen], labels[~held])
            predicted[held], probability[held] = chosen.predict(learner, table[held][:, seen])
            importance[seen] += _importance(learner, table[~held][:, seen], labels[~held])
            advance(1)
    classes, numbers, counts = np.unique(labels, return_inverse=True, return_counts=True)
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (numbers, classes.searchsorted(predicted)), 1)
    hits = predicted == labels
    return Evaluation(
        classifier=chosen.name,
        unit=examples.kinds[0] + " events" if examples.unit == "events" else examples.unit,
        held_out=hold_out,
        groups=int(groups.max()) + 1,
        folds=len(np.unique(folds)),
        accuracy=estimate(hits, np.zeros_like(numbers), groups, counts.max() / len(labels)),
        balanced_accuracy=estimate(hits, numbers, groups, 1 / len(classes)),
        classes=classes.tolist(),
        confusion=confusion.tolist(),
        features=_mattered(names, importance, table, labels),
        predictions=rows.with_columns(
            subject=pl.Series(examples.subjects, dtype=pl.String),
            label=pl.Series(examples.labels),
            predicted=pl.Series(predicted.tolist()),
            probability=pl.Series(probability, nan_to_null=True),
        ),
    )


def estimate(hits: Bools, strata: Any, groups: Any, chance: float) -> Estimate:
    """The mean of the strata's hit rates, with a 95% interval for other groups like these.

    Wilson's interval, at the sample size that the variance between groups is worth.
    """
    sizes = np.bincount(strata)
    rates, weights = np.bincount(strata, hits) / sizes, 1 / (len(sizes) * sizes[strata])
    rate, count = rates.mean(), groups.max() + 1
    errors = np.bincount(groups, weights * (hits - rates[strata]))
    variance = count / (count - 1) * (errors**2).sum()
    size = 1 / (weights**2).sum()
    if variance > 1e-12:
        size = min(size, rate * (1 - rate) / variance)
    pull = stdtrit(count - 1, 0.975) ** 2 / size
    reach = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((rate + pull / 2 + np.array([-reach, reach])) / (1 + pull)).clip(0, 1).tolist()
    return Estimate(float(rate), low, high, float(chance))


def _check_spread(labels: Any, groups: Any, hold_out: str) -> None:
    smaller = {"subjects": "recordings", "recordings": "samples"}.get(hold_out)
    for label in np.unique(labels).tolist():
        if len(np.unique(groups[labels == label])) < 2:
            raise FacialScoreError(
                f"Too few {hold_out} have the label {label!r}: with its only one held out, "
                f"nothing is left to learn it from. Label more {hold_out}"
                + (f", or give --hold-out {smaller}." if smaller else ".")
            )


def _folds(labels: Any, groups: Any) -> Any:
    """Each example's fold. Groups are dealt out in turn, in order of their rarest class."""
    _, numbers, counts = np.unique(labels, return_inverse=True, return_counts=True)
    rarest = np.full(groups.max() + 1, len(counts))
    np.minimum.at(rarest, groups, counts.argsort(kind="stable").argsort()[numbers])
    return (rarest.argsort(kind="stable").argsort() % _FOLDS)[groups]


def _importance(learner: Any, table: Floats, labels: Any) -> Floats:
    """The learner's own, if it says; else how far each feature alone tells the classes apart."""
    own = getattr(learner, "feature_importances_", ())
    if np.shape(own) == table.shape[1:]:
        return np.asarray(own)
    known = np.ma.masked_invalid(table)
    return explained((known - known.mean(axis=0)).filled(0), labels)


def _mattered(names: list[str], importance: Floats, table: Floats, labels: Any) -> list[Mattered]:
    found, classes = [], np.unique(labels).tolist()
    for column in np.argsort(-importance, kind="stable")[:_SHOWN]:
        values = np.ma.masked_invalid(table[:, column])
        means = {c: values[labels == c].mean() for c in classes if values[labels == c].count()}
        if importance[column] > 0 and means:
            order = sorted(means, key=means.__getitem__)
            share = float(importance[column] / importance.sum())
            found.append(Mattered(names[column], share, order[-1], order[0]))
    return found
