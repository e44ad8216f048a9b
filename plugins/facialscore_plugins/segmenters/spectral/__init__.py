"""Modes as clusters of shape and appearance: De la Torre, Campoy, Ambadar and Cohn (2007)."""

from typing import Literal

from attrs import frozen

from facialscore import Learner, Segmenter, option


@frozen
class Options:
    modes: int | None = option(None, "The number of modes in a part.", least=1, most=100)
    transform: Literal["similarity", "affine", "homography"] = option(
        "similarity", "What is removed between two shapes before they are compared."
    )
    appearance: bool = option(True, "Compare the pictures too, where there is video.")
    shape_sigma: float | None = option(
        None, "The width of the shape affinity, in the part's unit.", least=1e-9, most=1e9
    )
    appearance_sigma: float | None = option(
        None, "The width of the appearance affinity.", least=1e-9, most=1e9
    )
    sample: int = option(
        200, "The most frames that are clustered exactly; the rest follow.", least=2, most=10_000
    )
    restarts: int = option(10, "The runs of k-means, of which the best is kept.", least=1, most=200)
    seed: int = option(0, "The seed of k-means.", least=0)


SPECTRAL = Segmenter(
    "spectral",
    "Clusters each part's frames by their shape and appearance.",
    f"{__name__}.segment:segment",
    Options,
    features=f"{__name__}.appearance:histograms",
    learner=Learner(
        f"{__name__}.segment:summarise", f"{__name__}.model:learn", f"{__name__}.segment:apply"
    ),
)
