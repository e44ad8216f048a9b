"""A classifier plugin in use: its features as a table, and its learner. Its faults name it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from attrs import evolve
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.utils.validation import check_is_fitted

from ..arrays import Floats
from ..errors import FacialScoreError
from ..model.score import Score
from ..model.study import Study
from ..plugin.kinds import Classifier
from ..plugin.options import check_settings, configure
from ..plugin.registry import find, stamp
from ..terminal import progress
from .blend import Blend
from .contract import Method, Sample
from .samples import whole

_MOST_FEATURES = 5000  # the commonest; tiers of free text would give one for every word


class Chosen:
    """The classifier of this name, with these options."""

    def __init__(self, name: str, options: Mapping[str, object] | None = None) -> None:
        plugin, self.name = find(Classifier, name), name
        self._plugin = plugin
        check_settings(options or {}, [plugin])
        configured = configure(plugin, options or {})
        self.stamp = stamp(plugin, configured)
        with self._plugin.blamed("to start"):
            self.method = plugin.load()(configured)
            if not isinstance(self.method, Method):
                raise TypeError("run must return a facialscore.learning.Method")
            self.learner = Blend() if self.method.learner is None else clone(self.method.learner)
            if not is_classifier(self.learner):
                raise TypeError("its learner must be a scikit-learn classifier")

    def table(
        self, samples: Sequence[Sample], names: Sequence[str] | None = None
    ) -> tuple[list[str], Floats]:
        """The features' names, by default all that occur, and their values: (samples, names)."""
        study, rows = Study(dict.fromkeys(sample.score for sample in samples)), []
        with (
            progress("Describing", len(samples)) as advance,
            self._plugin.blamed("to describe a score"),
        ):
            for sample in samples:
                rows.append(self.method.describe(evolve(sample, study=study)))
                advance(1)
            if not all(isinstance(row, Mapping) for row in rows):
                raise TypeError("describe must return numbers by name")
            if names is None:
                counts = Counter(name for row in rows for name in row)
                names = sorted(name for name, _ in counts.most_common(_MOST_FEATURES))
            table = np.array([[row.get(name, 0) for name in names] for row in rows], float)
            if table.ndim > 2 or not all(isinstance(name, str) for name in names):
                raise TypeError("describe must return numbers by name")
        return list(names), np.where(np.isinf(table), np.nan, table).reshape(len(rows), len(names))

    def fit(self, table: Floats, labels: Any) -> Any:
        if not table.shape[1]:
            raise FacialScoreError(
                f"The classifier {self.name!r} finds no features in these scores. Check that they "
                "hold movements, or choose another classifier."
            )
        learner = clone(self.learner)
        unseeded = [k for k, v in learner.get_params().items() if "random_state" in k and v is None]
        with self._plugin.blamed("to learn"):
            learner.set_params(**dict.fromkeys(unseeded, 0)).fit(table, labels)
        return learner

    def predict(self, learner: Any, table: Floats) -> tuple[Any, Floats]:
        """Each row's label, and its probability; NaN if the learner has none."""
        if not len(table):
            return np.zeros(0, str), np.zeros(0)
        with self._plugin.blamed("to predict"):
            labels = np.asarray(learner.predict(table))
            if labels.shape != (len(table),) or not np.isin(labels, learner.classes_).all():
                raise TypeError("its learner must return one of the classes for each sample")
            if not hasattr(learner, "predict_proba"):
                return labels, np.full(len(table), np.nan)
            return labels, learner.predict_proba(table)[labels[:, None] == learner.classes_]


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
