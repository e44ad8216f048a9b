"""Small videos, made for the tests."""

from fractions import Fraction

import av
import numpy as np

from facialscore import Video


def write(path, images, *, codec="libx264", pixels="yuv420p", times=None, prepare=None, **options):
    """25 frames a second, unless `times` gives each frame's milliseconds."""
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, rate=25)
        stream.height, stream.width = images[0].shape[:2]
        stream.pix_fmt = pixels
        if codec == "libx264":
            stream.options = {"crf": "14", "preset": "superfast"}
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts = times[number] if times else number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def images_of(path):
    return [frame.image() for frame in Video(path).frames()]


def pattern(count=30):
    """Four colours in four quarters, under a little noise."""
    quarters = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [200, 200, 40]]])
    image = quarters.repeat(32, 0).repeat(48, 1)
    return (image + np.random.default_rng(0).integers(-8, 9, (count, 64, 96, 1))).astype(np.uint8)
