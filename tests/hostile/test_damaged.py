"""Whatever is done to a file, it ends in a result or in one message of ours."""

import re
from contextlib import contextmanager
from itertools import count
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facialscore
from facialscore import FacialScoreError

from .damage import damaged
from .samples import NAMES, use

pytestmark = pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
FRESH = count()  # what was read is remembered by its name and time


@contextmanager
def result_or_message():
    try:
        yield
    except FacialScoreError as error:
        assert not re.search(r"The \w+ '\S+' (failed|returned)", str(error))


@pytest.mark.parametrize("name", [n for n in NAMES if n != "one.pts"])
def test_the_samples_are_sound(folder, name):
    found = use(name, folder / name, folder)
    assert name in ("find.query", "labels.csv") or len(found.intervals)


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_file_is_refused(folder, tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(FacialScoreError, match="is empty"):
        use(name, tmp_path / name, folder)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(seed=st.integers(0), output=st.sampled_from(["out.csv", "out.eaf", "out.TextGrid"]))
def test_a_damaged_file(folder, name, seed, output):
    path = folder / f"{next(FRESH)}-{name}"
    path.write_bytes(damaged((folder / name).read_bytes(), Random(seed)))
    with result_or_message():
        if (found := use(name, path, folder)) is not None:
            facialscore.export(found, folder / output)
            found.query("find a = AU12 where a.duration > 100ms")
