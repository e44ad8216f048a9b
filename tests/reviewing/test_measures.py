from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from facialscore.agreement import measures

SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8)), max_size=4).map(
    lambda rows: np.array([(begin, begin + size) for begin, size in rows]).reshape(-1, 2) / 10
)


@given(SPANS, SPANS, st.sampled_from([None, 0, 0.2, 0.5]))
def test_matching_is_the_best_of_all(a, b, tolerance):
    def fits(i, j):
        if tolerance is None:
            return a[i, 0] < b[j, 1] and b[j, 0] < a[i, 1]
        return abs(a[i] - b[j]).max() <= tolerance + 1e-9

    def worth(pairs):
        return len(pairs), -round(sum(abs(a[i] - b[j]).sum() for i, j in pairs), 6)

    best = max(
        worth([(i, j) for i, j in enumerate(order[: len(a)]) if j < len(b) and fits(i, j)])
        for order in permutations(range(4))
    )
    pairs = measures.match_events(a, b, tolerance)
    assert all(fits(i, j) for i, j in pairs)
    assert len(set(pairs[:, 0])) == len(set(pairs[:, 1])) == len(pairs)
    assert worth(pairs) == best


@given(SPANS.filter(len), SPANS)
def test_kappa_is_that_of_the_frames(a, b):
    observed = np.array([[0, 1.5], [1.8, 4]])
    times = np.arange(100) / 25

    def inside(spans):
        return ((spans[:, :1] <= times) & (times < spans[:, 1:])).any(axis=0)

    first, second = (inside(each)[inside(observed)] for each in (a, b))
    expected = cohen_kappa_score(first, second) if (first | second).any() else np.nan
    assert measures.frame_kappa(a, b, observed, 25) == pytest.approx(expected, nan_ok=True)


def test_known_values():
    a, b = np.array([[1, 2], [5, 6], [8, 8]]), np.array([[1.1, 2.6], [8, 8]])
    assert measures.event_f1(a, b, 0.5) == 0.4
    assert measures.event_f1(a, b) == 0.8
    assert measures.boundary_errors(a, b) == pytest.approx(np.array([[0.1, 0.6], [0, 0]]))
    # 1+2+5 against 1+2 is 4/5, and 12 against nothing is 0.
    spans = [[0, 1], [0, 1], [0.5, 1.5], [3, 4]]
    assert measures.facs_ratio(spans, ["1", "2", "5", "12"], spans[:2], ["1", "2"]) == 0.4
