"""The options of the miners of gestures."""

from attrs import frozen

from facialscore import option

_PARTS = "The tiers to mine, with commas between. Default: the tracked ones, or else all."


@frozen
class TemplateOptions:
    parts: str | None = option(None, _PARTS)
    longest: int = option(9, "The most symbols in a template.", least=1, most=50)
    min_count: int = option(3, "The fewest exact occurrences of a template.", least=2)
    match: float = option(
        0.8, "The share of symbols that must match; 1 takes exact copies only.", least=0.5, most=1
    )
    pause: float = option(0.3, "No template spans a rest or a gap this long.", unit="s", least=1e-3)
    symbols: int | None = option(
        None, "The size of an alphabet that is made by grouping modes.", least=1, most=1000
    )


@frozen
class EpisodeOptions:
    parts: str | None = option(None, _PARTS)
    clip: float = option(5.0, "A recording up to this long is one episode.", unit="s", least=0)


@frozen
class AlignedOptions(EpisodeOptions):
    gestures: int | None = option(None, "The number of kinds of gesture.", least=1, most=200)


@frozen
class RareOptions(EpisodeOptions):
    top: int = option(20, "How many episodes to list.", least=1)
    neighbours: int = option(
        3, "An episode is usual if this many others resemble it.", least=1, most=20
    )
