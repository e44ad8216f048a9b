"""A segmenter and a classifier. Heavy imports wait in the functions, so that help stays quick."""

from attrs import frozen

import facialscore


@frozen
class Options:
    penalty: float = facialscore.option(1.0, "The cost of one more change.", least=0.001)


def segment(part, options):
    """PELT finds where the part's mean shape changes. A run's mode is its distance from rest."""
    import numpy as np
    import ruptures

    signal = part.signal / part.smallest  # 1 is the least movement that counts
    ends = [len(signal)]
    if len(signal) >= 4:
        ends = ruptures.KernelCPD("linear").fit(signal).predict(pen=options.penalty)
    starts = np.array([0, *ends[:-1]])
    means = np.add.reduceat(part.vectors, starts) / np.diff([0, *ends])[:, None]
    away = abs(means - part.neutral).max(axis=1) / part.smallest
    return facialscore.Segmentation(starts, np.digitize(away, [0.5, 1, 2, 4]))


def describe(sample):
    """How long each kind of event lasts, as a share of the sample."""
    shares = {}
    for tier, label, begin, end in sample.score.events["tier", "label", "begin", "end"].rows():
        overlap = min(end, sample.end) - max(begin, sample.begin)
        if overlap > 0:
            name = f"time in {tier} {label}"
            shares[name] = shares.get(name, 0) + overlap / (sample.end - sample.begin)
    return shares


def classify(options):
    from sklearn.ensemble import RandomForestClassifier

    from facialscore.learning import Method

    return Method(describe, RandomForestClassifier(50, random_state=0))


@facialscore.hookimpl
def facialscore_plugins():
    return [
        facialscore.Segmenter("pelt", "Changes of mean shape, by PELT.", segment, Options),
        facialscore.Classifier("forest", "A random forest on the time in each event.", classify),
    ]
