"""A classifier's features, for scikit-learn's pipelines."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Floats
from ..errors import FacialScoreError
from ..model.score import Score
from .chosen import Chosen
from .contract import Sample
from .samples import whole


class ScoreFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer from scores, or samples, to a classifier's features.

    Fitting only fixes the columns. An unknown value is NaN.
    """

    def __init__(
        self, classifier: str = "dynamics", options: Mapping[str, object] | None = None
    ) -> None:
        self.classifier = classifier
        self.options = options

    def fit(self, X: Iterable[Score | Sample], y: Any = None) -> Self:  # noqa: N803
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Score | Sample], y: Any = None) -> Floats:  # noqa: N803
        self.names_, table = Chosen(self.classifier, self.options).table(_samples(X))
        return table

    def transform(self, X: Iterable[Score | Sample]) -> Floats:  # noqa: N803
        check_is_fitted(self)
        return Chosen(self.classifier, self.options).table(_samples(X), self.names_)[1]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(self.names_, object)


def _samples(given: Iterable[Score | Sample]) -> list[Sample]:
    samples = [whole(each) if isinstance(each, Score) else each for each in given]
    if not all(isinstance(each, Sample) for each in samples):
        raise FacialScoreError("ScoreFeatures takes scores. Give it facialscore.load(path).scores.")
    return samples
