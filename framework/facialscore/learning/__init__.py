"""Classifying scores. A classifier plugin's `run(options)` returns a `Method`:

def describe(sample):
    smiles = sample.score.events.filter(label="smile")
    smiles = smiles.filter(smiles["peak"].is_between(sample.begin, sample.end))
    return {"size of the largest smile": smiles["amplitude"].max() or 0.0}

def run(options):
    return Method(describe, LogisticRegression())
"""

from ..structures import SMILE, Structure, combine
from .blend import Blend
from .contract import Method, Sample
from .features import ScoreFeatures
from .samples import events_of
from .spans import Spans

__all__ = [
    "SMILE",
    "Blend",
    "Method",
    "Sample",
    "ScoreFeatures",
    "Spans",
    "Structure",
    "combine",
    "events_of",
]
