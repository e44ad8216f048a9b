import pytest

from benchmarks.smiles import clip_study, lag_study
from facialscore import Classifier
from facialscore.plugin import registry


@pytest.fixture(scope="session")
def smiles():
    return lag_study(people=4, seconds=120)


@pytest.fixture(scope="session")
def clips():
    return clip_study(people=4, each=4)


@pytest.fixture
def folder(clips, tmp_path, monkeypatch):
    """The working folder, with scores/, labels.csv and new/."""
    study, labels = clips
    for score in study:
        score.save(tmp_path / "scores" / f"{score.recording}.score.json")
    study.scores[0].save(tmp_path / "new" / "c0.score.json")
    labels.write_csv(tmp_path / "labels.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def install(monkeypatch):
    """Install a classifier named `own`."""

    def add(run):
        entry = registry.Installed(Classifier("own", "", run), "their-package", "1")
        monkeypatch.setitem(registry.installed(), ("classifier", "own"), entry)

    return add
