"""The built-in miners."""

from facialscore import Miner, Plugin, hookimpl

from .options import AlignedOptions, RareOptions, TemplateOptions
from .patterns import PATTERNS


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return [
        Miner(
            "aligned",
            "Groups the episodes between rests into gestures, whatever their speed.",
            f"{__name__}.aligned:mine",
            AlignedOptions,
        ),
        Miner(
            "templates",
            "Finds recurring sequences of modes, in each part and in the whole face.",
            f"{__name__}.templates:mine",
            TemplateOptions,
        ),
        Miner(
            "rare",
            "Ranks the episodes that resemble no others, and says how they differ.",
            f"{__name__}.rare:mine",
            RareOptions,
        ),
        PATTERNS,
    ]
