"""The checks of miners and classifiers."""

import math
from numbers import Real

import polars as pl

from ..commands.classifying import predict, train
from ..commands.loading import as_study
from ..commands.mining import mine
from ..learning import Method, Sample
from ..model.study import Study
from ..plugin.kinds import Classifier, Miner
from .faces import awkward_scores, simulated_study
from .rules import Settings, same, trial


def check_miner(name: str, options: Settings = None) -> None:
    with trial(Miner, name, options) as test:
        study = simulated_study()
        with test.must("give findings that can be saved as a tier"):
            found = mine(study, test.folder / "mined", miner=name, options=options, tier="found")
            as_study(test.folder / "mined")
            again = mine(study, miner=name, options=options)
        tables = [[each.summary, each.occurrences] for each in (found, again)]
        test.require(same(*tables), "find the same twice, in the same order")
        rows = found.occurrences
        inside = all(
            -1e-6 <= begin <= end <= study[recording].duration + 1e-6
            for recording, begin, end in rows["recording", "begin", "end"].rows()
        )
        test.require(inside, "place occurrences within their recordings, in seconds")
        for what, score in awkward_scores().items():
            with test.must(f"mine {what}", or_refuse=True):
                test.plugin.load()(Study([score]), test.options)


def check_classifier(name: str, options: Settings = None) -> None:
    with trial(Classifier, name, options) as test:
        study = simulated_study()
        with test.must("make its method"):
            method = test.plugin.load()(test.options)
        test.require(isinstance(method, Method), "return a facialscore.learning.Method")
        for what, score in {"a smiling face": study.scores[0], **awkward_scores()}.items():
            with test.must(f"describe {what}", or_refuse=what != "a smiling face"):
                first, again = (
                    dict(method.describe(Sample(score, 0, score.duration))) for _ in "12"
                )
                test.require(all(map(_is_feature, first.items())), "give finite numbers by name")
                test.require(same(first, again), "describe a sample the same way twice")
        labels = pl.DataFrame([{"recording": each.recording} | each.metadata for each in study])
        with test.must("give a model that can be trained, saved and read back"):
            model = train(
                study, labels, file := test.folder / "model", classifier=name, options=options
            )
            answers = predict(study, file)
        test.require(same(answers, predict(study, model)), "predict the same from its file")
        retrained = train(study, labels, classifier=name, options=options)
        test.require(same(answers, predict(study, retrained)), "learn the same twice: seed it")


def _is_feature(feature: tuple[object, object]) -> bool:
    name, value = feature
    plain = value is None or (isinstance(value, Real) and not math.isinf(value))
    return isinstance(name, str) and plain
