import polars as pl
import pytest

import facialscore
from facialscore import Study
from facialscore.views.quality import quality
from facialscore.views.quality_figure import IMAGE_ROWS, quality_figures
from facialscore.views.staves import View


def test_measures(face):
    score = face(seconds=60, lost=12, noise=0.004, turning=3)
    (row,) = quality(Study([score]), View()).to_dicts()
    assert row["face_lost"] == pytest.approx(20)
    assert row["jitter"] == pytest.approx(0.4, rel=0.12)
    assert row["head_motion"] == pytest.approx(3, rel=0.01)
    assert row["event_rate"] == row["mouth.rate"] == pytest.approx(30)  # of the time with a face
    assert row["blink_rate"] is None


def test_measures_keep_to_the_window_and_tiers(face):
    study = Study([face(seconds=20, lost=4)])
    (row,) = quality(study, View(begin=12, tiers=("head",))).to_dicts()
    assert (row["duration"], row["face_lost"], row["event_rate"]) == (8, 50, 0)
    assert row["jitter"] is None


def test_outliers_come_first(face):
    usual = [face(f"usual {n}", noise=0.001 + n / 20000) for n in range(8)]
    odd = [face("lost", lost=2), face("shaky", noise=0.02), face("restless", turning=20)]
    table = quality(Study([*usual, *odd]), View())
    assert dict(table.head(3).select("recording", "outlier").rows()) == {
        "lost": ["face_lost"],
        "shaky": ["jitter"],
        "restless": ["head_motion"],
    }
    assert table["outlier"].tail(8).list.len().sum() == 0


@pytest.mark.parametrize(("count", "flagged"), [(2, []), (40, ["event_rate"])])
def test_a_rate_is_odd_only_beyond_chance(annotated, count, flagged):
    def notes(name, count):
        return annotated([("hands", 2 * n / count, 2, "up") for n in range(count)], name)

    study = Study([*(notes(f"usual {n}", 1) for n in range(6)), notes("busy", count)])
    first = quality(study, View()).row(0, named=True)
    assert (first["recording"], first["event_rate"]) == ("busy", pytest.approx(30 * count))
    assert first["outlier"] == flagged


def test_pages_list_every_recording_and_an_image_says_what_it_leaves_out():
    names = [f"clip {n}" for n in range(IMAGE_ROWS + 40)]
    rows = pl.DataFrame({"recording": names, "tier": "hands", "begin": 0.0, "end": 1.0})
    table = quality(Study.from_tables(rows), View())
    pages, (image,) = quality_figures(table, 180, paged=True), quality_figures(table, 180)
    assert set(names) <= {text.get_text() for page in pages for text in page.texts}
    assert image.texts[-1].get_text().startswith("40 more")


def test_csv_keeps_names_as_text(face, tmp_path):
    facialscore.report([face("=1+1", lost=2), face("fine")], tmp_path / "quality.csv")
    table = pl.read_csv(tmp_path / "quality.csv")
    assert table.select("recording", "outlier", "face_lost").row(0) == ("'=1+1", "face_lost", 25)


def test_parts_are_known_behind_a_prefix(face):
    one = face(noise=0.004, turning=3)
    merged = facialscore.merge([one, one], prefixes=["a", "b"])
    alone, both = (quality(Study([each]), View()) for each in (one, merged))
    assert both.select("jitter", "head_motion").equals(alone.select("jitter", "head_motion"))
