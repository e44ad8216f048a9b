import numpy as np
import pytest

from .faces import KINDS, perform


@pytest.fixture(scope="session")
def performance():
    """Five kinds of gesture four times each, and one lone brow, by a head that sways."""
    kinds = list(np.random.default_rng(0).permutation([*KINDS * 4, "one brow"]))
    return kinds, *perform(kinds, sway=1)
