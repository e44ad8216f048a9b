import pytest
from threadpoolctl import threadpool_limits

import facialscore
from facialscore_plugins.trackers.aam import training

from ..tracking.conftest import clips, weights  # noqa: F401
from .faces import write_examples


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    return write_examples(tmp_path_factory.mktemp("examples"))


@pytest.fixture(scope="session")
def model_file(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "drawn.aam.npz"
    with threadpool_limits(1):
        facialscore.train_aam(examples, path)
    return path


@pytest.fixture
def hasty(monkeypatch):
    """Training for tests that do not need the last bit of accuracy."""
    monkeypatch.setattr(training, "_TRIALS", 200)
    monkeypatch.setattr(training, "_DECOYS", 2)


@pytest.fixture
def no_weights(monkeypatch, tmp_path):
    monkeypatch.setenv("FACIALSCORE_WEIGHTS", str(tmp_path / "nowhere"))
