"""Recurring arrangements of several parts, as in T-pattern analysis and KarmaLego.

`symbols` lists the kinds of movement, `scan` finds and tests tight lags between them, `pattern`
spells an arrangement as a query, and `search` grows pairs and drops what is redundant.
"""

from attrs import frozen

from facialscore import Miner, option


@frozen
class PatternOptions:
    tiers: str | None = option(None, "The tiers to search, separated by commas. Default: all.")
    reach: float = option(1.5, "The longest lag between two ends.", unit="s", least=0.01, most=60)
    widest: float = option(0.5, "The widest window of lags.", unit="s", least=0.01, most=120)
    fewest: int = option(5, "The fewest occurrences of a pattern.", least=3)
    parts: int = option(3, "The most intervals in a pattern.", least=2, most=8)
    fdr: float = option(0.02, "The false discovery rate allowed.", least=0.001, most=0.2)
    most: int = option(20, "The most patterns reported.", least=1, most=1000)


PATTERNS = Miner(
    "patterns",
    "Movements of several parts that recur with tight lags, each as a query.",
    f"{__name__}.search:mine",
    PatternOptions,
)
