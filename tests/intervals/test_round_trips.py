import attrs
import polars as pl
import pympi
import pytest
import xmlschema
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from praatio import textgrid

import facialscore
from facialscore import FacialScoreError, Score, Study, Tier

ANNOTATIONS = ["eaf", "TextGrid"]


def through(score, path, **how):
    facialscore.export(score, path, **how)
    return facialscore.load(path)


def assert_same(one, other):
    for table in ("intervals", "events"):
        assert_frame_equal(
            getattr(one, table), getattr(other, table), check_row_order=False, check_exact=True
        )


@pytest.fixture(scope="module")
def schema(data):
    return xmlschema.XMLSchema(data / "formats" / "EAFv3.0.xsd")


@pytest.mark.parametrize("extension", [*ANNOTATIONS, "csv", "parquet"])
def test_a_tracked_score_comes_back_exactly(tracked, tmp_path, extension):
    assert "unknown" in tracked.intervals["phase"] and len(tracked.events) > 10
    back = through(tracked, tmp_path / f"face.{extension}")
    assert_same(back, tracked)
    assert [tier.tracked for tier in back.tiers.values()] == [True] * len(tracked.tiers)
    back.save(tmp_path / "back.score.json")
    if extension in ANNOTATIONS:
        plain = [attrs.evolve(tier, neutral=None, modes=None) for tier in tracked.tiers.values()]
        assert list(back.tiers.values()) == plain


@pytest.mark.parametrize("extension", [*ANNOTATIONS, "csv", "parquet"])
def test_events_alone_come_back(tracked, tmp_path, extension):
    back = through(tracked, tmp_path / f"face.{extension}", what="events")
    assert_frame_equal(back.events, tracked.events, check_row_order=False)
    assert len(back.intervals) == len(tracked.events)


@pytest.mark.parametrize("extension", ANNOTATIONS)
def test_mode_runs_come_back(tracked, tmp_path, extension):
    back = through(tracked, tmp_path / f"face.{extension}", what="modes")
    assert_frame_equal(back.mode_runs, tracked.mode_runs)


TEXT = st.sampled_from(["", " a ", "_", "rest", '"<&>"', "a\r\nb", "a\nb", "\x00", "é!'", "} {"])
NAMES = ["a", "a events", "a #2", "a details", "facialscore", "", " b\n", "default-lt"]
TIME = st.sampled_from([-1.5, -0.0004, 0, 0.000001, 0.0005, 0.001, 0.0014, 1, 1.234567, 2])
ROW = st.tuples(
    st.sampled_from(NAMES),
    TIME,
    TIME,
    st.none() | TEXT,
    st.sampled_from([None, None, "rest", "onset"]),
    st.sampled_from(["measured", "cut", "interpolated"]),
)


@pytest.mark.parametrize("extension", ANNOTATIONS)
@settings(max_examples=60)
@given(st.lists(ROW, max_size=12))
def test_points_overlaps_and_odd_text_come_back(tmp_path_factory, extension, rows):
    rows = [(tier, min(a, b), max(a, b), *rest) for tier, a, b, *rest in rows]
    kinds = {"tier": str, "begin": float, "end": float, "label": str, "phase": str}
    table = pl.DataFrame(rows, kinds | {"end_status": str}, orient="row")
    score = Score("odd", [Tier(name, -2, 3) for name in NAMES], table)
    back = through(score, tmp_path_factory.mktemp("odd") / f"odd.{extension}")
    assert_same(back, score)
    assert back.tiers == score.tiers


@pytest.mark.parametrize("extension", ANNOTATIONS)
def test_a_tables_own_columns_come_back(load_text, tmp_path, extension):
    score = load_text("tier,begin,end,was,shift,retyped\na,0,1,x,night,1\na,1,2,y,day,2\n")
    assert_same(through(score, tmp_path / f"own.{extension}"), score)


@pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
@pytest.mark.parametrize("extension", ANNOTATIONS)
def test_real_files_come_back(data, tmp_path, extension):
    files = [*data.glob("formats/*.eaf"), *data.glob("formats/*.TextGrid")]
    assert files
    for file in files:
        score = facialscore.load(file)
        back = through(score, tmp_path / f"{file.stem}.{extension}")
        assert_same(back, score)
        assert back.tiers == score.tiers


@pytest.mark.filterwarnings("ignore::facialscore.FacialScoreWarning")
def test_elan_files_are_valid(tracked, data, schema, tmp_path):
    others = ["long_elan_export_newlines.TextGrid", "speach_blank.eaf", "speach_test.eaf"]
    for score in (tracked, *(facialscore.load(data / "formats" / name) for name in others)):
        facialscore.export(score, tmp_path / "valid.eaf")
        schema.validate(tmp_path / "valid.eaf")


@pytest.mark.filterwarnings("ignore:Parsing unknown version")
def test_pympi_reads_our_elan_file(smile, tmp_path):
    video = tmp_path / "videos" / "my talk.mp4"
    video.parent.mkdir()
    video.touch()
    score = attrs.evolve(smile, provenance={"video": {"path": str(video)}})
    facialscore.export(score, tmp_path / "talk.eaf")
    file = pympi.Eaf(tmp_path / "talk.eaf")
    assert file.get_annotation_data_for_tier("mouth events") == [(1000, 4000, "smile")]
    assert file.get_annotation_data_for_tier("mouth")[1] == (1000, 1200, "onset")
    words = [values[0][0] for values, _ in file.get_cv_entries("mouth events").values()]
    assert words == ["smile", "pucker"]
    assert file.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./videos/my talk.mp4"
    assert facialscore.load(tmp_path / "talk.eaf").provenance["media"][0]["path"] == str(video)


def test_praatio_reads_our_textgrid(tracked, tmp_path):
    facialscore.export(tracked, tmp_path / "face.TextGrid")
    grid = textgrid.openTextgrid(tmp_path / "face.TextGrid", False, "error")
    mouth = tracked.intervals.filter(tier="mouth").select("begin", "end", "phase").rows()
    assert [tuple(entry) for entry in grid.getTier("mouth").entries] == mouth


def test_curves_are_a_row_for_each_frame(tracked, tmp_path):
    facialscore.export(tracked, tmp_path / "curves.csv", what="curves")
    table = pl.read_csv(tmp_path / "curves.csv")
    assert table.columns == ["recording", "time", *tracked.curves]
    assert len(table) == 1200 and table["mouth.width"][510] is None
    assert table["mouth.width"][0] == tracked.curves["mouth.width"].values[0]


def test_several_recordings_go_to_a_folder(smile, tmp_path):
    study = Study([attrs.evolve(smile, recording=name) for name in ("a", "day 2/a.b")])
    facialscore.export(study, tmp_path / "elan", format="eaf")
    assert facialscore.load(tmp_path / "elan").recordings == ["a", "day 2/a.b"]
    astray = Study([smile, attrs.evolve(smile, recording="../a")])
    with pytest.raises(FacialScoreError, match="does not name a file inside"):
        facialscore.export(astray, tmp_path / "more", format="eaf")
    assert not (tmp_path / "more").exists()


@pytest.mark.parametrize("extension", ANNOTATIONS)
def test_an_edited_file_is_not_replaced(smile, tmp_path, extension):
    path = tmp_path / f"talk.{extension}"
    facialscore.export(smile, path)
    facialscore.export(smile, path)
    path.write_text(edited := path.read_text().replace("smile", "grin"))
    with pytest.raises(FacialScoreError, match="someone's annotations"):
        facialscore.export(smile, path)
    assert path.read_text() == edited
    facialscore.export(smile, path, options={"replace": True})
    assert "grin" not in path.read_text()


def test_mistakes_at_the_command_line(smile, cli, tmp_path):
    facialscore.export(smile, table := tmp_path / "talk.csv")
    for arguments, message in [
        (["-o", table], "would replace an input"),
        (["-o", tmp_path / "a.xlsx"], "which format"),
        (["-o", tmp_path / "a.csv", "--what", "curves"], "no curves"),
    ]:
        done = cli("export", table, *arguments)
        assert done.returncode == 1 and message in done.stderr
    assert list(tmp_path.iterdir()) == [table]
