import threading
import wave
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facialscore import FacialScoreError, FacialScoreWarning, Video
from facialscore.tracking.clock import timed

from .videos import images_of, pattern, write

CONTAINERS = [
    ("mp4", "libx264"),
    ("mov", "libx264"),
    ("mkv", "libx264"),
    ("avi", "libx264"),
    ("avi", "mpeg4"),
    ("flv", "libx264"),
    ("ts", "libx264"),
    ("mpg", "mpeg2video"),
    ("mpg", "mpeg1video"),
    ("wmv", "wmv2"),
    ("h264", "libx264"),
]


def times_of(path):
    return [frame.time for frame in Video(path).frames()]


def corners(image):
    return image[[8, 8, -8, -8], [8, -8, 8, -8]].astype(float)


@pytest.mark.parametrize(("suffix", "codec"), CONTAINERS)
def test_times_count_from_the_start(tmp_path, suffix, codec):
    path = write(tmp_path / f"a.{suffix}", pattern(), codec=codec)
    assert times_of(path) == pytest.approx(np.arange(30) / 25, abs=1e-3)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_variable_rate_is_kept(tmp_path, suffix):
    times = [0, 14, 64, 97, 130, 900, 933, 950]
    path = write(tmp_path / f"a.{suffix}", pattern(8), times=times)
    assert times_of(path) == pytest.approx(np.array(times) / 1000)


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([0, 1, 1, 3], [0, 1, 2, 3]),
        ([0, 1, 1, 2, 3], [0, 1, 1.5, 2, 3]),
        ([None, None, 2, None, 5], [0, 1, 2, 3.5, 5]),
        ([0, 3, 1, 2, 4], [0, 1, 2, 3, 4]),
        ([0] * 20, range(20)),
        ([None] * 20, range(20)),
        ([*range(30), *range(30)], range(60)),
    ],
)
def test_faulty_timestamps_are_mended(stamps, expected):
    assert [time for time, _ in timed(((s, s) for s in stamps), 1)] == list(expected)


@given(st.lists(st.none() | st.integers(-50, 50)))
def test_times_rise_and_no_frame_is_lost(stamps):
    result = list(timed(((stamp, n) for n, stamp in enumerate(stamps)), 1))
    assert [n for _, n in result] == list(range(len(stamps)))
    assert (np.diff([time for time, _ in result]) > 0).all()


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_the_picture_is_upright(tmp_path, quarters, mirrored):
    def prepare(stream):
        stream.set_display_rotation(90 * quarters, hflip=mirrored)

    shown = np.rot90(pattern()[0], quarters)[:, :: -1 if mirrored else 1]
    image = images_of(write(tmp_path / "a.mp4", pattern(3), prepare=prepare))[0]
    assert image.shape == shown.shape
    assert corners(image) == pytest.approx(corners(shown), abs=20)


def test_pixels_are_square(tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    image = images_of(write(tmp_path / "a.mp4", pattern(3), prepare=prepare))[0]
    assert image.shape == (64, 128, 3)
    assert corners(image) == pytest.approx(corners(pattern()[0]), abs=20)


@pytest.mark.parametrize(
    ("codec", "pixels"),
    [
        *(("ffv1", each) for each in ("yuv420p", "yuv444p", "yuv422p10le", "yuv411p", "bgr0")),
        ("mjpeg", "yuvj420p"),
    ],
)
def test_colours_are_right_in_any_pixel_format(tmp_path, codec, pixels):
    path = write(tmp_path / "a.mkv", pattern(3), codec=codec, pixels=pixels)
    assert corners(images_of(path)[0]) == pytest.approx(corners(pattern()[0]), abs=8)


def test_a_crop_repeats_the_edge(tmp_path):
    path = write(tmp_path / "a.mkv", pattern(2), codec="ffv1", pixels="bgr0")
    frame, _ = Video(path).frames()
    padded = np.pad(pattern()[0], [(200, 200), (200, 200), (0, 0)], "edge")
    for x, y in [(-150, -150), (-5, 10), (80, 50), (200, 200)]:
        crop = frame.crop(np.array([[1, 0, x], [0, 1, y]]), (30, 20))
        assert (crop == padded[200 + y : 220 + y, 200 + x : 230 + x]).all()


@pytest.mark.parametrize("share", [0.3, 0.5, 0.8])
@pytest.mark.parametrize(("suffix", "codec"), CONTAINERS[:-1])
def test_a_cut_file_is_refused(tmp_path, suffix, codec, share):
    options = {"movflags": "faststart"} if suffix == "mp4" else {}
    path = write(tmp_path / f"a.{suffix}", pattern(100), codec=codec, **options)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(FacialScoreError, match="cut short"):
        times_of(path)


def test_a_file_cut_between_frames_is_refused(tmp_path):
    path = write(tmp_path / "a.mp4", pattern(100), movflags="faststart")
    with av.open(path) as container:
        place = [packet.pos for packet in container.demux()][60]
    path.write_bytes(path.read_bytes()[:place])
    with pytest.raises(FacialScoreError, match=r"breaks off after 2\.\d s of its 4\.0 s"):
        Video(path)


def test_a_download_that_ends_in_zeros_is_refused(tmp_path):
    path = write(tmp_path / "a.mp4", pattern(100), movflags="faststart")
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    with pytest.raises(FacialScoreError, match="cut short"):
        times_of(path)


def test_damage_in_the_middle_leaves_a_gap_and_a_warning(tmp_path):
    path = write(tmp_path / "a.mov", pattern(), codec="mjpeg", pixels="yuvj420p")
    with av.open(path) as container:
        packet = list(container.demux())[10]
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(bytes(packet.size))
    with pytest.warns(FacialScoreWarning, match=r"damaged, first at about 0\.4 s"):
        assert times_of(path) == pytest.approx(np.delete(np.arange(30) / 25, 10))


def test_what_is_no_video_is_named(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "page.mp4").write_text("<html>Not found</html>")
    (tmp_path / "notes.txt").write_text("Some words.\n" * 2000)
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    write(tmp_path / "one.mp4", pattern(1))
    write(tmp_path / "still.png", pattern(1), codec="png", pixels="rgb24", update="1")
    for name, message in {
        "absent.mp4": "does not exist",
        "empty.mp4": "is empty",
        "page.mp4": "not a video",
        "notes.txt": "not a video",
        "sound.wav": "only sound",
        "one.mp4": "single picture",
        "still.png": "single picture",
    }.items():
        with pytest.raises(FacialScoreError, match=message):
            Video(tmp_path / name)


def test_any_name_is_a_file_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.mp4", pattern(3)).rename("take:1 é%03d.mp4")
    assert len(times_of("take:1 é%03d.mp4")) == 3


def test_decoding_ends_with_its_reader(tmp_path):
    frames = Video(write(tmp_path / "a.mp4", pattern(100))).frames()
    next(frames)
    assert "decoder" in [thread.name for thread in threading.enumerate()]
    frames.close()
    assert "decoder" not in [thread.name for thread in threading.enumerate()]
