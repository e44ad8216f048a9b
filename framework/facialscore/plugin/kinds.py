"""How each kind of plugin declares itself, and the contract of its `run` function.

A declaration imports nothing heavy: it names its functions as "module:function", and they load
when they are used. A function itself will do too.
"""

import pkgutil
from collections.abc import Callable
from typing import Any, ClassVar

import pluggy
from attrs import frozen

from ..errors import FacialScoreError
from .options import NoOptions

hookimpl = pluggy.HookimplMarker("facialscore")

Function = str | Callable[..., Any]


@frozen
class Plugin:
    name: str
    help: str
    run: Function
    options: type = NoOptions

    kind: ClassVar[str]

    def load(self, function: Function | None = None) -> Callable[..., Any]:
        """Import `run`, or another of this plugin's functions."""
        function = function or self.run
        if callable(function):
            return function
        try:
            return pkgutil.resolve_name(function)
        except Exception as error:
            raise FacialScoreError(
                f"The {self.kind} {self.name!r} failed to load: {error}. Reinstall its package."
            ) from error


@frozen
class Tracker(Plugin):
    """`run(job: TrackingJob, options) -> Track`: the landmarks of one face in a video.

    `train`, if it has one, makes a model of the user's own subject.
    """

    train: Function | None = None

    kind = "tracker"


@frozen
class Learner:
    """How a segmenter learns one set of modes for a whole study. Each step takes one part.

    `summarise(part, options) -> {name: array}` keeps a small sample of one recording,
    `learn(summaries, options) -> {name: array}` makes the model from a list of those, and
    `apply(part, model, options) -> Segmentation` cuts a recording into the model's modes.
    """

    summarise: Function
    learn: Function
    apply: Function


@frozen
class Segmenter(Plugin):
    """`run(part: Part, options) -> Segmentation`: one part, cut into runs of modes.

    `features(image, points, layout) -> {name: vector}` is called for each frame of a video, and
    its results reach `run` as `part.features`.
    """

    features: Function | None = None
    learner: Learner | None = None

    kind = "segmenter"


@frozen
class Miner(Plugin):
    """`run(study: Study, options)`: finds what recurs, or stands out, in scores."""

    kind = "miner"


@frozen
class Classifier(Plugin):
    """`run(options)`: a scikit-learn estimator that labels scores."""

    kind = "classifier"


@frozen(kw_only=True)
class Reader(Plugin):
    """`run(job: ReadingJob, options) -> Track | Score | Study`: a file's content.

    `recognises(job: ReadingJob) -> bool` says from the content whether the file is this reader's.
    """

    recognises: Function

    kind = "reader"


@frozen(kw_only=True)
class Writer(Plugin):
    """`run(job: WritingJob, options) -> None`: scores in another format, chosen by extension."""

    extensions: tuple[str, ...]

    kind = "writer"


KINDS: tuple[type[Plugin], ...] = (Tracker, Segmenter, Miner, Classifier, Reader, Writer)
