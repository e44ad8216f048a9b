import numpy as np
import polars as pl
import pytest

from facialscore import FacialScoreError, FacialScoreWarning

pytestmark = pytest.mark.filterwarnings("error")
FRAMES = np.arange(12)


@pytest.fixture
def layout(saved):
    return saved('[parts]\nmouth = ["left lip", "right_lip"]\nnose = ["nose"]\n', "mouse.toml")


@pytest.mark.parametrize("case", [str, str.upper, str.lower, str.swapcase])
def test_openface_prefers_pixels(case, read, saved, openface, wide, face):
    solid = wide(np.dstack([face, face[..., 0]]) + 7).rename(str.upper)
    track = read(saved(case(openface(face).hstack(solid).write_csv())))
    assert np.array_equal(track.points, face)
    assert track.points.T.flags.c_contiguous and not track.signals


def test_openface_junk_of_failed_rows_is_gone(read, saved, openface, face):
    table = openface(face).with_columns(success=(pl.col("frame") % 10 != 1).cast(int))
    track = read(saved(table), signals="au12_r")
    assert np.flatnonzero(~track.valid).tolist() == [0, 10, 20]
    assert np.isnan(track.points[10]).all() and np.isnan(track.signals["AU12_r"][10])


@pytest.mark.parametrize(
    "pattern",
    [
        "{axis}_{n}",
        "feat_{n}_{axis}",
        "{axis}{n}",
        "lm_mp_{n}_{axis}",
        "mesh_{axis}_{n}",
        "{n}.{axis}",
    ],
)
@pytest.mark.parametrize("first", [0, 1])
def test_mediapipe_names(pattern, first, read, saved, wide, mesh):
    table = wide(mesh, pattern, first, frame=FRAMES)
    assert np.array_equal(read(saved(table.select(sorted(table.columns))), fps=30).points, mesh)


@pytest.mark.parametrize("size", [(1280, 720), (720, 1280), (960, 720), (900, 900)])
@pytest.mark.parametrize("axes", [2, 3])
def test_fractions_get_one_unit(size, axes, read, mesh):
    points = read((mesh / [*size, size[0]])[:, :468, :axes], fps=30).points
    assert np.allclose(points * size[0], mesh[:, :468, :axes], atol=0.01)


def test_an_unusual_aspect_is_measured_or_given(read, saved, mesh):
    fractions, own = mesh / [1700, 720, 1700], saved("[parts]\nlips = [13, 14]", "own.toml")
    assert read(fractions, fps=30, layout=own).provenance["aspect"] == pytest.approx(2.36, 0.02)
    given = read(fractions, fps=30, options={"aspect": 1700 / 720})
    assert np.allclose(given.points * 1700, mesh, atol=0.01)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda p: p * [1, 1, 1 / 1280],
        lambda p: p * [1, -1, -1],
        lambda p: p * [-1, 1, 1],
        lambda p: p[..., [1, 0, 2]],
    ],
    ids=["depth a fraction", "y up", "x flipped", "x and y swapped"],
)
def test_axes_are_set_right(spoil, read, mesh):
    assert np.allclose(read(spoil(mesh), fps=30).points, mesh, atol=1)


def test_a_header_that_misnames_its_values(read, saved, wide, mesh):
    by_axis = mesh.swapaxes(1, 2).reshape(mesh.shape)
    with pytest.warns(FacialScoreWarning, match="misnames"):
        assert np.array_equal(read(saved(wide(by_axis)), fps=30).points, mesh)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
def test_columns_without_names(header, order, read, saved, mesh):
    flat = mesh.transpose(order).reshape(12, -1)
    text = pl.DataFrame(flat, list(map(str, range(1434)))).write_csv(include_header=header)
    assert np.array_equal(read(saved(text), fps=30).points, mesh)
    assert np.array_equal(read(flat, fps=30).points, mesh)


@pytest.mark.parametrize("before", [0, 33])
def test_the_face_is_found_among_body_and_hands(before, read, mesh):
    body = np.random.default_rng(0).uniform(0, 700, (12, 75, 3))
    holistic = np.hstack([body[:, :before], mesh[:, :468], body[:, before:]])
    assert np.array_equal(read(holistic, fps=30).points, mesh[:, :468])


@pytest.mark.parametrize("filler", [0, -1, np.nan])
def test_rows_without_a_face(filler, read, saved, wide, mesh):
    points = mesh.copy()
    points[:3] = filler
    assert read(saved(wide(points)), fps=30).valid.tolist() == [False] * 3 + [True] * 9


def test_long_tables(read, saved, mesh):
    frame, point = np.indices((12, 478)).reshape(2, -1)
    axes = dict(zip("XYZ", mesh.reshape(-1, 3).T, strict=True))
    table = pl.DataFrame({"Frame": frame, "type": "face", "Landmark_ID": point} | axes)
    hands = table.filter(pl.col("Landmark_ID") < 21).with_columns(type=pl.lit("left_hand"))
    shuffled = table.vstack(hands).sample(fraction=1, shuffle=True, seed=1)
    assert np.array_equal(read(saved(shuffled), fps=30).points, mesh)
    with pytest.raises(FacialScoreError, match="each point once"):
        read(table.vstack(table), fps=30)


def test_parquet_and_data_frames(read, tmp_path, wide, mesh):
    table = wide(mesh, frame=FRAMES, timestamp=FRAMES / 25, success=FRAMES > 0)
    table.write_parquet(path := tmp_path / "a[1].parquet")
    spaced = table.with_columns(" " + pl.col("x_0").cast(str))
    for source in (path, table.lazy(), spaced):
        track = read(source)
        assert np.array_equal(track.points[1:], mesh[1:]) and not track.valid[0]
        assert track.fps == 25 and track.inputs == ((path,) if source is path else ())


def test_pandas(read, wide, face):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(wide(face).to_dict(as_series=False)).assign(note="a").drop([3, 4])
    assert np.allclose(read(frame, fps=10).times[:4], [0, 0.1, 0.2, 0.5])
    for index in (
        pandas.to_timedelta(FRAMES * 20, "ms"),
        pandas.to_datetime(FRAMES * 20, unit="ms"),
    ):
        track = read(pandas.Series(FRAMES, index, name="ear"), signals="ear")
        assert np.allclose(track.times, FRAMES / 50)


def test_arrays(read, tmp_path, face):
    np.save(path := tmp_path / "face.npy", face)
    assert np.array_equal(read(path, fps=30).points, face)
    zeroed = face * (np.arange(30) > 0)[:, None, None]
    assert not read(zeroed, fps=30).valid[0] and not np.isnan(zeroed).any()
    np.save(path, np.array([face[0], None], object))
    faults = {
        "plain array": path,
        "one frame": face[0],
        "shape": face[None],
        "--layout": face[:, :19],
    }
    for message, source in faults.items():
        with pytest.raises(FacialScoreError, match=message):
            read(source, fps=30)


def deeplabcut(individuals):
    parts = [(who, part) for who in individuals for part in ("nose", "left lip", "right_lip")]
    rows = [
        ["scorer"] + ["DLC_resnet50"] * 3 * len(parts),
        ["individuals"] + [who for who, _ in parts for _ in range(3)],
        ["bodyparts"] + [part for _, part in parts for _ in range(3)],
        ["coords"] + ["x", "y", "likelihood"] * len(parts),
    ]
    for frame in range(4):
        cells = [(n * n, frame, 0.1 if (frame, n) == (2, 1) else 1) for n in range(len(parts))]
        rows.append([frame, *np.ravel(cells)])
    if len(individuals) == 1:
        del rows[1]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_deeplabcut(read, saved, layout):
    path = saved(deeplabcut(["one"]))
    with pytest.raises(FacialScoreError, match=r"--layout.*nose, left lip, right_lip"):
        read(path, fps=30)
    track = read(path, fps=30, layout=layout)
    assert track.layout.parts == {"mouth": [1, 2], "nose": [0]} and track.inputs == (path, layout)
    assert np.array_equal(track.points[2], [[0, 2], [np.nan] * 2, [4, 2]], equal_nan=True)
    assert read(path, fps=30, layout=layout, options={"likelihood": 0}).points[2, 1, 0] == 1


def test_deeplabcut_with_several_animals(read, saved, layout):
    path = saved(deeplabcut(["small", "large", "single"]))
    with pytest.warns(FacialScoreWarning, match="Face 1 is used, the largest"):
        assert read(path, fps=30, layout=layout).points[0, :, 0].tolist() == [9, 16, 25]
    assert read(path, fps=30, layout=layout, face=0).points[0, :, 0].tolist() == [0, 1, 4]


def test_any_named_points(read, saved, layout):
    text = "time,noseX,noseY,left lip.x,left lip.y,x_right_lip,y_right_lip\n"
    track = read(saved(text + "0,1,2,3,4,5,6\n0.04,1,2,3,4,5,7\n"), layout=layout)
    assert track.points[1].tolist() == [[1, 2], [3, 4], [5, 7]]


def test_openface_with_a_point_missing_says_that_only_its_aus_are_used(read, openface, face):
    with pytest.warns(FacialScoreWarning, match=r"Only the signals.*67 points"):
        assert list(read(openface(face).drop("x_5")).signals) == ["AU12_r"]


@pytest.mark.parametrize("name", ["track.csv", "track.parquet"])
def test_our_own_tables_come_back(name, read, tmp_path, mesh):
    read(mesh, fps=25).save(tmp_path / name)
    track = read(tmp_path / name)
    assert np.array_equal(track.points, mesh) and np.array_equal(track.times, FRAMES / 25)


def test_a_deeplabcut_frame_from_pandas(read, saved, layout):
    pandas = pytest.importorskip("pandas")
    path = saved(deeplabcut(["one"]))
    tracks = [
        read(source, fps=30, layout=layout)
        for source in (path, pandas.read_csv(path, header=[0, 1, 2], index_col=0))
    ]
    assert np.array_equal(tracks[0].points, tracks[1].points, equal_nan=True)
