"""How each kind of plugin declares itself, and the contract of its `run` function.

A declaration imports nothing heavy: it names its functions as "module:function", and they load
when they are used. A function itself will do too.
"""

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Literal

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

    @contextmanager
    def blamed(self, doing: str) -> Iterator[None]:
        """Report whatever goes wrong inside, other than a user's mistake, as this plugin's."""
        try:
            yield
        except FacialScoreError:
            raise
        except Exception as error:
            raise FacialScoreError(
                f"The {self.kind} {self.name!r} failed {doing}: {error!r:.300}. "
                f"Tell its makers, or choose another {self.kind}."
            ) from error


@frozen
class Tracker(Plugin):
    """`run(job: TrackingJob, options) -> Track`: the landmarks of one face in a video.

    `train(files, jobs, options, *, output, layout, frames) -> model`, if it has one, learns the
    user's own subject from annotated images among `files` and from the videos of `jobs`. It saves
    the model to `output`, and the frames that it labelled to `frames`; these two and the `layout`
    file may be None. The model has a `layout` and a count of `examples`.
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
    """`run(study: Study, options) -> facialscore.mining.Findings`: what recurs, or stands out."""

    kind = "miner"


@frozen
class Classifier(Plugin):
    """`run(options) -> facialscore.learning.Method`: a function that gives one sample's features
    by name, and a scikit-learn classifier for them (by default the built-in one)."""

    kind = "classifier"


@frozen(kw_only=True)
class Reader(Plugin):
    """`run(job: ReadingJob, options) -> Track | Score | Study`: a file's content.

    `recognises(job: ReadingJob) -> bool` says from the content whether the file is this reader's.
    `gives` spares reading a file in a folder only to pass it over.
    """

    recognises: Function
    gives: Literal["tracks", "intervals", "either"] = "either"

    kind = "reader"


@frozen(kw_only=True)
class Writer(Plugin):
    """`run(job: WritingJob, options) -> None`: scores in another format, chosen by extension."""

    extensions: tuple[str, ...]

    kind = "writer"


KINDS: tuple[type[Plugin], ...] = (Tracker, Segmenter, Miner, Classifier, Reader, Writer)
