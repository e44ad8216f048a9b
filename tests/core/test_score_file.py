import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facialscore
from facialscore import FacialScoreError
from facialscore.files import writing
from facialscore.model.curves import Packed

STORED = Path(__file__).with_name("scores") / "simulated-1.0.score.json"


def test_format_1_0_opens_whole(tmp_path):
    score = facialscore.load(STORED)
    (smile,) = score.events.filter(label="smile").to_dicts()
    assert smile["begin"] == pytest.approx(0.576, abs=0.02)
    assert np.ptp(score.curves["mouth.width"].values[:84]) == pytest.approx(0.172, abs=0.01)
    assert np.shape(score.tiers["mouth"].modes.parameters["F"]) == (4, 3, 3)
    assert score.tiers["mouth"].neutral.source == "estimated"
    assert score.intervals["phase"].last() == "unknown"
    score.save(tmp_path / "again.score.json")
    assert json.loads((tmp_path / "again.score.json").read_text()) == json.loads(STORED.read_text())


def changed(tmp_path, place, value):
    document = inner = json.loads(STORED.read_text())
    *path, last = (int(key) if key.isdigit() else key for key in place.split("/"))
    for key in path:
        inner = inner[key]
    inner[last] = value
    (tmp_path / "changed.score.json").write_text(json.dumps(document))
    return tmp_path / "changed.score.json"


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("intervals/phase/2", "climax"),
        ("intervals/begin/2", "soon"),
        ("intervals/begin/2", 0.7),
        ("intervals/end/0", -1),
        ("intervals/tier/0", "ear"),
        ("intervals/event/1", 99),
        ("intervals/label", ["smile"]),
        ("events/peak/0", 50),
        ("tiers/0/fps", 0),
        ("curves/mouth.width/clock", 3),
    ],
)
def test_a_fault_is_named_by_its_place(tmp_path, place, value):
    with pytest.raises(FacialScoreError, match=re.escape(f"/{place}")):
        facialscore.load(changed(tmp_path, place, value))


def test_a_newer_major_version_is_refused_and_a_minor_one_opens(tmp_path):
    with pytest.raises(FacialScoreError, match="Upgrade facialscore"):
        facialscore.load(changed(tmp_path, "version", "2.0"))
    with pytest.warns(facialscore.FacialScoreWarning, match=r"format 1\.10"):
        assert len(facialscore.load(changed(tmp_path, "version", "1.10")).tiers) == 7


def test_a_truncated_file_names_its_line(tmp_path):
    (path := tmp_path / "cut.score.json").write_bytes(STORED.read_bytes()[:3000])
    with pytest.raises(FacialScoreError, match="damaged at line 1"):
        facialscore.load(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "kept.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept.txt", "old")]


@given(st.lists(st.floats(-1e9, 1e9, width=32) | st.just(np.nan), max_size=30))
def test_a_packed_curve_keeps_its_values_and_its_gaps(values):
    values = np.array(values)
    known = values[np.isfinite(values)]
    step = np.ptp(known) / 2**15 if len(known) else 0
    np.testing.assert_allclose(Packed.of(values).array, values, rtol=0, atol=step)
