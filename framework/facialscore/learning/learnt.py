"""What the built-in learner has learnt. Applying it needs no scikit-learn, which loads slowly."""

from typing import Any

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints

_OUTLYING = 3.0  # standard deviations, at which a feature is clipped


class Learnt:
    """Plain arrays, which outlive scikit-learn's versions. Model files hold them by these names."""

    classes_: Any
    # Of each feature:
    medians_: Floats
    centres_: Floats
    scales_: Floats
    # Of the regression, whose share in the blend is `say_`:
    say_: float
    weights_: Floats
    biases_: Floats
    # Of the trees, whose nodes are laid end to end. A leaf's children are itself.
    roots_: Ints
    children_: Ints
    splits_: Ints
    thresholds_: Floats
    shares_: Floats

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        table = self._standardised(X)
        linear = softmax(table @ self.weights_.T + self.biases_, axis=1)
        return self.say_ * linear + (1 - self.say_) * self._votes(table)

    def predict(self, X: Any) -> Any:  # noqa: N803
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _standardised(self, table: Floats) -> Floats:
        filled = np.where(np.isnan(table), self.medians_, table)
        return ((filled - self.centres_) / self.scales_).clip(-_OUTLYING, _OUTLYING)

    def _votes(self, table: Floats) -> Floats:
        rows, nodes = np.arange(len(table))[:, None], np.tile(self.roots_, (len(table), 1))
        for _ in self.splits_:
            above = table[rows, self.splits_[nodes]] > self.thresholds_[nodes]
            nodes, parents = self.children_[above.astype(int), nodes], nodes
            if (nodes == parents).all():
                break
        votes = sum(self.shares_[leaves] for leaves in nodes.T)
        return votes / np.sum(votes, axis=1, keepdims=True)
