"""What classifiers are built from. Plugins may import these names."""

from typing import TYPE_CHECKING

import lazy_loader

from ..structures import SMILE, Structure, combine
from .contract import Method, Sample
from .samples import events_of
from .spans import Spans

if TYPE_CHECKING:
    from .blend import Blend
    from .transformer import ScoreFeatures

# These two need scikit-learn, which loads slowly.
__getattr__, _, _ = lazy_loader.attach(
    __name__, submod_attrs={"blend": ["Blend"], "transformer": ["ScoreFeatures"]}
)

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
