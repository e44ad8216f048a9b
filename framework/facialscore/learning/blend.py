"""The built-in learner, for few, noisy and unbalanced samples with many features."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Floats, Ints

_OUTLYING = 3.0  # standard deviations, at which a feature is clipped
_SAMPLES_A_LEAF = 500  # leaves grow by one sample for so many, which bounds a model's size


class Blend(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The mean of two opinions that each take all classes to be equally likely.

    One is a forest of extremely randomised trees. The other is a ridge logistic regression in
    which a feature is shrunk less the more of its variance the classes explain. An unknown value
    (NaN) becomes the training median. All that is learnt is kept as plain arrays and applied with
    NumPy alone, so a stored model does not depend on scikit-learn's version.
    """

    def __init__(self, trees: int = 200, random_state: int = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        table, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        self.classes_, classes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.medians_ = np.ma.median(np.ma.masked_invalid(table), axis=0).filled(0)
        filled = np.where(np.isnan(table), self.medians_, table)
        self.centres_, spread = filled.mean(axis=0), filled.std(axis=0)
        self.scales_ = np.where(spread > 1e-9 * np.abs(self.centres_), spread, np.inf)
        table = self._standardised(table)
        linear = self._fit_regression(table, classes, counts)
        self.feature_importances_ = (linear + self._fit_forest(table, classes, counts)) / 2
        return self

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        check_is_fitted(self)
        table = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        table = self._standardised(table)
        return (softmax(table @ self.weights_.T + self.biases_, axis=1) + self._votes(table)) / 2

    def predict(self, X: Any) -> Any:  # noqa: N803
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _standardised(self, table: Floats) -> Floats:
        filled = np.where(np.isnan(table), self.medians_, table)
        return ((filled - self.centres_) / self.scales_).clip(-_OUTLYING, _OUTLYING)

    def _fit_regression(self, table: Floats, classes: Ints, counts: Ints) -> Floats:
        relevance = np.sqrt(explained(table, classes))
        relevance /= np.linalg.norm(relevance) or 1
        regression = LogisticRegression(C=len(counts) - 1, class_weight="balanced", max_iter=1000)
        regression.fit(table * relevance, classes)
        self.weights_, self.biases_ = regression.coef_ * relevance, regression.intercept_
        if len(counts) == 2:  # scikit-learn then keeps only the second class's row
            self.weights_ = np.vstack([-self.weights_, self.weights_]) / 2
            self.biases_ = np.hstack([-self.biases_, self.biases_]) / 2
        sizes = (self.weights_**2).sum(axis=0)
        return sizes / (sizes.sum() or 1)

    def _fit_forest(self, table: Floats, classes: Ints, counts: Ints) -> Floats:
        """The trees' nodes are laid end to end. A leaf's children are itself."""
        forest = ExtraTreesClassifier(
            self.trees,
            min_samples_leaf=1 + len(table) // _SAMPLES_A_LEAF,
            random_state=self.random_state,
        ).fit(table, classes)
        trees = [each.tree_ for each in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.hstack([[tree.children_left, tree.children_right] for tree in trees])
        shifted = children + np.repeat(self.roots_, sizes)
        self.children_ = np.where(children < 0, np.arange(sum(sizes)), shifted)
        self.splits_ = np.hstack([tree.feature for tree in trees]).clip(0)
        self.thresholds_ = np.hstack([tree.threshold for tree in trees])
        self.shares_ = np.vstack([tree.value[:, 0] for tree in trees]) / counts
        return forest.feature_importances_

    def _votes(self, table: Floats) -> Floats:
        rows, nodes = np.arange(len(table))[:, None], np.tile(self.roots_, (len(table), 1))
        for _ in self.splits_:
            above = table[rows, self.splits_[nodes]] > self.thresholds_[nodes]
            nodes, parents = self.children_[above.astype(int), nodes], nodes
            if (nodes == parents).all():
                break
        votes = sum(self.shares_[leaves] for leaves in nodes.T)
        return votes / np.sum(votes, axis=1, keepdims=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def explained(table: Floats, classes: Any) -> Floats:
    """The share of each column's variance that lies between the classes, weighted equally."""
    groups = [table[classes == each] for each in np.unique(classes)]
    between = np.var([group.mean(axis=0) for group in groups], axis=0)
    within = np.mean([group.var(axis=0) for group in groups], axis=0)
    return between / np.maximum(between + within, 1e-12)
