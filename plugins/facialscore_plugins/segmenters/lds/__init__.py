"""Modes as linear dynamical systems: Nishiyama, Kawashima, Hirayama and Matsuyama (2005), 4.2."""

from typing import Literal

from attrs import frozen

from facialscore import Learner, Segmenter, option


@frozen
class Options:
    modes: int | None = option(None, "The number of modes in a part.", least=1, most=1000)
    first_cut: Literal["denoised", "literal"] = option(
        "denoised", "Cut where the velocity crosses zero beyond its noise, or at every crossing."
    )
    fit: Literal["monotonic", "gershgorin"] = option(
        "monotonic", "Keep eigenvalues in [0, 1), or only bound them as the paper does."
    )
    sample: int = option(
        64, "The most segments that are clustered; the rest join a mode.", least=2, most=5000
    )


LDS = Segmenter(
    "lds",
    "Clusters each part's motion into monotonic linear dynamical systems.",
    f"{__name__}.segment:segment",
    Options,
    learner=Learner(*(f"{__name__}.study:{step}" for step in ("summarise", "learn", "apply"))),
)
