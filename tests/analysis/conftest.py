import pytest

import facialscore
from benchmarks import motion


@pytest.fixture
def scored():
    """Score a simulated face. Keywords that are not the pose's go to `facialscore.score`."""

    def score(times, *actions, valid=None, **how):
        pose = {key: how.pop(key) for key in ("yaw", "pitch", "roll", "jitter") if key in how}
        points = motion.landmarks(times, *actions, **pose)
        return facialscore.score(motion.track(times, points, valid), **how)

    return score
