"""The result of an evaluation, as data and as text."""

from typing import Any, NamedTuple

import polars as pl
from attrs import asdict, frozen

from ..queries.results.formats import aligned


class Estimate(NamedTuple):
    """A share of right labels, its 95% interval, and the most that guessing would reach."""

    value: float
    low: float
    high: float
    chance: float


class Mattered(NamedTuple):
    """A feature, its share of the importance, and the classes in which it is highest and lowest."""

    feature: str
    importance: float
    highest: str
    lowest: str


@frozen(eq=False, repr=False)
class Evaluation:
    """`confusion` has a row for each true class and a column for each predicted one."""

    classifier: str
    unit: str
    held_out: str
    groups: int
    folds: int
    accuracy: Estimate
    balanced_accuracy: Estimate
    classes: list[str]
    confusion: list[list[int]]
    features: list[Mattered]
    predictions: pl.DataFrame

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = {"samples": len(self.predictions)} | asdict(self, recurse=False)
        for name in ("accuracy", "balanced_accuracy"):
            value, low, high, chance = plain[name]
            prefix = name.removesuffix("accuracy")
            plain |= {name: value, f"{prefix}interval": [low, high], f"{prefix}chance": chance}
        plain["features"] = [each._asdict() for each in self.features]
        plain["predictions"] = plain.pop("predictions").to_dicts()
        return plain

    def __repr__(self) -> str:
        estimates = {"Accuracy": self.accuracy, "Balanced accuracy": self.balanced_accuracy}
        lines = [
            f"{self.classifier} on {len(self.predictions):,} {self.unit}, with each of "
            f"{self.groups:,} {self.held_out} held out of its own training ({self.folds} folds).\n",
            *(
                f"{name:<18} {value:.3f}  (95% interval {low:.3f} to {high:.3f}; "
                f"chance {chance:.3f})"
                for name, (value, low, high, chance) in estimates.items()
            ),
        ]
        corner = "true \\ predicted "  # no class ends in a space
        counts = pl.DataFrame(self.confusion, self.classes, orient="row")
        lines += ["", aligned(counts.insert_column(0, pl.Series(corner, self.classes))), ""]
        if self.balanced_accuracy.low <= self.balanced_accuracy.chance:
            lines.append("This is not clearly above chance, so the features below may be noise.")
        headings = ["What mattered", "share", "highest in", "lowest in"]
        if self.features:
            lines.append(aligned(pl.DataFrame(self.features, headings, orient="row")))
        return "\n".join(lines)
