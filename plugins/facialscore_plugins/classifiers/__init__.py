"""The built-in classifiers."""

from typing import Literal

from attrs import frozen

from facialscore import Classifier, Plugin, hookimpl, option


@frozen
class Options:
    sides: Literal["alike", "apart"] = option(
        "alike", "Give a face and its mirror image the same features, or tell left from right."
    )


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return [
        Classifier(
            "dynamics",
            "Timing, duration, amplitude, speed, asymmetry and the order of modes.",
            "facialscore_plugins.classifiers.methods:dynamics",
            Options,
        ),
        Classifier(
            "timing",
            "The first paper's differences between the parts' begins and ends, alone.",
            "facialscore_plugins.classifiers.methods:timing",
            Options,
        ),
    ]
