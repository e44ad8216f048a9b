import pytest

from facialscore import FacialScoreError
from facialscore_plugins.trackers.mesh.weights import load_weights


@pytest.fixture(scope="session")
def weights():
    try:
        return load_weights()
    except FacialScoreError as error:
        pytest.skip(f"the mesh's weights cannot be fetched: {error}")


@pytest.fixture(scope="session")
def clips(data, weights):
    return data / "video"
