"""Classifying scores. A classifier plugin's `run(options)` returns a `Method`:

    def describe(sample):
        smiles = sample.score.events.filter(label="smile")
        smiles = smiles.filter(smiles["peak"].is_between(sample.begin, sample.end))
        return {"size of the largest smile": smiles["amplitude"].max() or 0.0}

    def run(options):
        return Method(describe, LogisticRegression())
"""

from .contract import Method, Sample

__all__ = ["Method", "Sample"]
