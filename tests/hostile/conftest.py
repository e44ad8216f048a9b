import pytest

from .samples import write_samples


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    write_samples(folder := tmp_path_factory.mktemp("samples"))
    return folder
