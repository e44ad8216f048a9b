import pytest

from benchmarks import motion
from facialscore.analysis.scoring import prepare


@pytest.fixture
def mouth():
    """The mouth of a simulated face, as a segmenter gets it."""

    def part(times, *actions, **how):
        track = motion.track(times, motion.landmarks(times, *actions, **how))
        return prepare(track, (), None, False, {}).parts[0]

    return part
