"""The built-in learner, for few, noisy and unbalanced samples with many features."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Floats, Ints
from .learnt import Learnt

_MOST_FEATURES = 1000  # the most telling ones; comparing them grows with the square
_SAMPLES_A_LEAF = 500  # leaves grow by one sample for so many, which bounds a model's size


class Blend(Learnt, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A blend of two opinions that each take all classes to be equally likely.

    They are a ridge logistic regression and a forest of extremely randomised trees. In both, a
    feature counts more the more of its variance the classes explain, and less the more others
    repeat it. An unknown value (NaN) becomes the training median.
    """

    def __init__(self, trees: int = 200, random_state: int = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        table, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.medians_ = np.nanmedian(np.where(np.isnan(table).all(axis=0), 0, table), axis=0)
        filled = np.where(np.isnan(table), self.medians_, table)
        self.centres_, spread = filled.mean(axis=0), filled.std(axis=0)
        self.scales_ = np.where(spread > 1e-9 * np.abs(self.centres_), spread, np.inf)
        table = self._standardised(table)
        telling, repeats = _telling(table, classes)
        linear = self._fit_regression(table, classes, telling / repeats**0.25)
        trees = self._fit_forest(table, classes, telling / repeats**0.5)
        # The regression's: one plane parts two noisy classes well, but many classes need boxes.
        self.say_ = 1 / len(self.classes_)
        self.feature_importances_ = self.say_ * linear + (1 - self.say_) * trees
        return self

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        check_is_fitted(self)
        table = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return super().predict_proba(table)

    def _fit_regression(self, table: Floats, classes: Ints, relevance: Floats) -> Floats:
        """Scaling a feature by its relevance sets how little it is shrunk."""
        count = len(self.classes_)
        relevance = relevance * np.sqrt(max(count - 1, 1)) / np.linalg.norm(relevance)
        regression = LogisticRegression(class_weight="balanced", max_iter=1000)
        regression.fit(table * relevance, classes)
        self.weights_, self.biases_ = regression.coef_ * relevance, regression.intercept_
        if count == 2:  # scikit-learn then keeps only the second class's row
            self.weights_ = np.vstack([-self.weights_, self.weights_]) / 2
            self.biases_ = np.hstack([-self.biases_, self.biases_]) / 2
        sizes = (self.weights_**2).sum(axis=0)
        return sizes / (sizes.sum() or 1)

    def _fit_forest(self, table: Floats, classes: Ints, relevance: Floats) -> Floats:
        """Repeating a feature by its relevance sets how often it is tried."""
        count = min(len(relevance), _MOST_FEATURES)
        drawn = np.cumsum(relevance).searchsorted((np.arange(count) + 0.5) / count * sum(relevance))
        forest = ExtraTreesClassifier(
            self.trees,
            min_samples_leaf=1 + len(table) // _SAMPLES_A_LEAF,
            random_state=self.random_state,
        ).fit(table[:, drawn], classes)
        trees = [each.tree_ for each in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.hstack([[tree.children_left, tree.children_right] for tree in trees])
        shifted = children + np.repeat(self.roots_, sizes)
        self.children_ = np.where(children < 0, np.arange(sum(sizes)), shifted)
        self.splits_ = drawn[np.hstack([tree.feature for tree in trees]).clip(0)]
        self.thresholds_ = np.hstack([tree.threshold for tree in trees])
        self.shares_ = np.vstack([tree.value[:, 0] for tree in trees]) / np.bincount(classes)
        return np.bincount(drawn, forest.feature_importances_, len(relevance)).astype(float)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _telling(table: Floats, classes: Ints) -> tuple[Floats, Floats]:
    """How well each feature alone tells the classes apart, and how many features are like it."""
    telling, repeats = explained(table, classes) + 1e-6, np.ones(table.shape[1])
    kept, dropped = np.split(np.argsort(-telling, kind="stable"), [_MOST_FEATURES])
    telling[dropped] = 0
    squares = (table[:, kept].T @ table[:, kept] / len(table)) ** 2
    repeats[kept] = (squares**2).sum(axis=1).clip(1)
    return telling, repeats


def explained(table: Floats, classes: Any) -> Floats:
    """The share of each column's variance that lies between the classes, weighted equally."""
    groups = [table[classes == each] for each in np.unique(classes)]
    between = np.var([group.mean(axis=0) for group in groups], axis=0)
    within = np.mean([group.var(axis=0) for group in groups], axis=0)
    return between / np.maximum(between + within, 1e-12)
