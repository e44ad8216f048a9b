"""Timing structures (Nishiyama et al., 2005, section 3.4).

`combining` finds each anchor's partners, and the differences between their ends. With labels,
`contrasts` ranks those differences by the tests in `permutation`; without, `clusters` looks for
groups. `wording` and `figure` present the result.
"""

from .combining import SMILE, Difference, Structure, combine, differences

__all__ = ["SMILE", "Difference", "Structure", "combine", "differences"]
