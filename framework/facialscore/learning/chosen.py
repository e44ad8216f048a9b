"""A classifier plugin in use: its features as a table, and its learner. Its faults name it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from attrs import evolve

from ..arrays import Floats, Ints
from ..errors import FacialScoreError
from ..model.study import Study
from ..plugin.kinds import Classifier
from ..plugin.options import check_settings, configure
from ..plugin.registry import find, stamp
from ..terminal import progress
from .contract import Method, Sample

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
            if self.method.learner is not None:
                self._new_learner()  # to fail before the work of describing

    def table(
        self, samples: Sequence[Sample], names: Sequence[str] | None = None
    ) -> tuple[list[str], Floats]:
        """The features' names, by default all that occur, and their values: (samples, names)."""
        columns: dict[str, int] = defaultdict(count().__next__)  # a new name takes the next one
        rows = self._described(samples, columns)
        if names is None:
            counts = np.zeros(len(columns), int)
            for own, _ in rows:
                counts[own] += 1
            names = sorted(
                sorted(columns, key=lambda name: -counts[columns[name]])[:_MOST_FEATURES]
            )
        wanted = [columns[name] for name in names]
        places = np.full(len(columns), -1)  # the others go to a spare column
        places[wanted] = range(len(names))
        table = np.zeros((len(rows), len(names) + 1))
        for row, (own, values) in zip(table, rows, strict=True):
            row[places[own]] = values
        table[np.isinf(table)] = np.nan
        return list(names), table[:, :-1]

    def fit(self, table: Floats, labels: Any) -> Any:
        if not table.shape[1]:
            raise FacialScoreError(
                f"The classifier {self.name!r} finds no features in these scores. Check that they "
                "hold movements, or choose another classifier."
            )
        with self._plugin.blamed("to learn"):
            learner = self._new_learner()
            learner.fit(table, labels)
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

    def _described(
        self, samples: Sequence[Sample], columns: dict[str, int]
    ) -> list[tuple[Ints, Floats]]:
        """Each sample's features as columns and values: its own copy of the names would be huge."""
        study = Study(dict.fromkeys(sample.score for sample in samples))
        rows: list[tuple[Ints, Floats]] = []
        with (
            progress("Describing", len(samples)) as advance,
            self._plugin.blamed("to describe a score"),
        ):
            for sample in samples:
                features = self.method.describe(evolve(sample, study=study))
                if not isinstance(features, Mapping):
                    raise TypeError("describe must return numbers by name")
                own = np.fromiter(map(columns.__getitem__, features), np.int32)
                rows.append((own, np.fromiter(features.values(), float)))
                advance(1)
            if not all(isinstance(name, str) for name in columns):
                raise TypeError("describe must return numbers by name")
        return rows

    def _new_learner(self) -> Any:
        """Unfitted and seeded. Only learning loads scikit-learn."""
        from sklearn.base import clone, is_classifier

        from .blend import Blend

        learner = Blend() if self.method.learner is None else clone(self.method.learner)
        if not is_classifier(learner):
            raise TypeError("its learner must be a scikit-learn classifier")
        unseeded = [k for k, v in learner.get_params().items() if "random_state" in k and v is None]
        return learner.set_params(**dict.fromkeys(unseeded, 0))
