"""A trained classifier, and its file.

The file is skops' archive of plain values and arrays, and of no scikit-learn object, since those
do not outlive their version. The built-in learner is stored as what it learnt. Any other is stored
as its examples' features, and learns from them again when it is opened.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from attrs import field, frozen

from ..errors import FacialScoreError
from ..files import StrPath, check_input, writing
from ..model.score import Score
from ..versions import check_version
from . import archive
from .chosen import Chosen
from .contract import Sample
from .learnt import Learnt
from .samples import Examples, places
from .tiers import showing

_FORMAT, _VERSION = "facialscore classifier", (1, 0)


@frozen(eq=False)
class Model:
    """`content` is what the file holds. Its `tiers` are any example's, its `curves` all have."""

    chosen: Chosen = field(repr=False)
    learner: Any = field(repr=False)
    content: dict[str, Any] = field(repr=False)
    inputs: list[Path] = field(repr=False)

    @classmethod
    def trained(cls, chosen: Chosen, examples: Examples, inputs: list[Path]) -> Self:
        from .blend import Blend

        names, table = chosen.table(examples.samples)
        labels, scores = np.array(examples.labels), {each.score for each in examples.samples}
        learner = chosen.fit(table, labels)
        content = {
            "format": _FORMAT,
            "version": "{}.{}".format(*_VERSION),
            "classifier": chosen.stamp,
            "unit": examples.unit,
            "kinds": examples.kinds,
            "tiers": sorted({name for score in scores for name in score.tiers}),
            "curves": sorted(set.intersection(*(set(score.curves) for score in scores))),
            "features": np.array(names),
        }
        if type(learner) is Blend:
            content["learnt"] = {k: v for k, v in vars(learner).items() if k.endswith("_")}
        else:
            content["examples"] = {"table": table, "labels": labels}
        return cls(chosen, learner, content, inputs)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        content = _read(path := Path(path))
        check_version(content.get("version"), _VERSION, path, "model")
        try:
            chosen = Chosen(content["classifier"]["name"], content["classifier"]["options"])
            if "learnt" in content:
                learner = Learnt()
                for name, value in content["learnt"].items():
                    setattr(learner, name, value)
            else:
                learner = chosen.fit(**content["examples"])
            learner.predict(np.zeros((1, len(content["features"]))))
            for key in ("unit", "kinds", "tiers", "curves"):
                "".join(content[key])
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise FacialScoreError(f"{path} is damaged. Train the model again.") from error
        return cls(chosen, learner, content, [path])

    def save(self, path: StrPath) -> None:
        with writing(path, self.inputs) as scratch:
            archive.write(self.content, scratch)

    @property
    def classes(self) -> list[str]:
        return self.learner.classes_.tolist()

    def label(self, samples: Sequence[Sample]) -> pl.DataFrame:
        """Each sample's `recording`, `label`, `probability`, `begin`, `end` and `event`."""
        shown = showing(samples, self.content["tiers"])
        table = self.chosen.table(shown, self.content["features"].tolist())[1]
        labels, probability = self.chosen.predict(self.learner, table)
        return places(samples).select(
            "recording",
            pl.Series("label", labels.tolist(), pl.String),
            pl.Series("probability", probability, nan_to_null=True),
            pl.exclude("recording"),
        )

    def check(self, scores: Iterable[Score]) -> None:
        """Refuse scores of another make, whose missing parts would pass for stillness."""
        for score in scores:
            lacking = [name for name in self.content["curves"] if name not in score.curves]
            if score.tiers and not any(name in score.tiers for name in self.content["tiers"]):
                lacking = self.content["tiers"]
            if lacking:
                raise FacialScoreError(
                    f"{score.recording!r} lacks what the model was trained on: "
                    f"{', '.join(lacking[:4])}{', ...' * (len(lacking) > 4)}. Score it as the "
                    "training scores were, or train a model on scores like it."
                )

    def __repr__(self) -> str:
        return f"<Model {self.chosen.name!r} of {self.content['unit']}: {', '.join(self.classes)}>"


def _read(path: Path) -> dict[str, Any]:
    check_input(path)
    refusal = FacialScoreError(
        f"{path} is not a classifier's model, or is damaged. Make one with `facialscore train`."
    )
    try:
        content = archive.read(path)
    except Exception as error:
        raise refusal from error
    if not isinstance(content, dict) or str(content.get("format")) != _FORMAT:
        raise refusal
    return content
