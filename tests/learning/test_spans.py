import numpy as np
import pytest

from facialscore.learning import Spans


@pytest.mark.parametrize("count", [0, 1, 60])
def test_touching_spans_are_those_that_a_full_search_finds(count):
    rng = np.random.default_rng(count)
    begins = rng.integers(0, 40, count).astype(float)
    ends = begins + rng.choice([0, 1, 2, 25], count)
    spans = Spans(begins, ends)
    for begin in range(-3, 70):
        for end in (begin, begin + 2):
            wanted = np.flatnonzero((begins <= end) & (ends >= begin))
            assert spans.touching(begin, end).tolist() == wanted.tolist()
