import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("the real recordings in ../shared/data are absent")
    return DATA


@pytest.fixture(scope="session")
def cli():
    """Run the command as a user does. It never ends in a traceback."""

    def run(*arguments, **how):
        command = [sys.executable, "-m", "facialscore", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **how)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
