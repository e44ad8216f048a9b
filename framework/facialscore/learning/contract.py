"""What a classifier plugin is given, and what it returns."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import frozen

from ..model.score import Score
from ..model.study import Study


@frozen
class Sample:
    """What gets one label: a score from `begin` to `end`, in seconds.

    That is a whole recording, a labelled span, or the event whose number is `event`. `study`
    holds all the scores being described, for work that is quicker on all of them at once.
    """

    score: Score
    begin: float
    end: float
    event: int | None = None
    study: Study | None = None


@frozen
class Method:
    """How to classify: features of one sample at a time, and a learner for the table of them.

    `describe(sample)` gives numbers by name. Users read the names, so write them as words.
    `learner` is an unfitted scikit-learn classifier, by default the built-in one. It gets 0 for
    a feature that a sample leaves out, and NaN for one that is None, which means unknown.
    """

    describe: Callable[[Sample], Mapping[str, float | None]]
    learner: Any = None
