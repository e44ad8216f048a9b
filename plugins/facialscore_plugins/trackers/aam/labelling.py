"""Training examples from a video alone: varied frames, with 68 points from the mesh."""

from contextlib import closing
from pathlib import Path

import numpy as np

from facialscore import Floats, Layout, TrackingJob, progress

from ..mesh import tracker as mesh
from . import AamOptions
from .annotations import write_example
from .shapes import Shape, aligned, as_shape
from .training import Example, groups_of

# The mesh's number for each of the 68 points.
MESH_POINTS = [
    *(127, 234, 93, 132, 58, 172, 150, 176, 152, 400, 379, 397, 288, 361, 323, 454, 356),
    *(70, 63, 105, 66, 107, 336, 296, 334, 293, 300, 168, 197, 5, 4, 98, 97, 2, 326, 327),
    *(33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380),
    *(61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91, 78, 81, 13, 311, 308, 402, 14, 178),
]
_BLOCK = 1024  # frames


def label(job: TrackingJob, options: AamOptions, stem: Path | None = None) -> list[Example]:
    """Examples in order of time, from the face's first frame. `stem` begins their files' names."""
    track = mesh.run(job, options)
    assert track.points is not None
    blocks = (track.points[first : first + _BLOCK] for first in range(0, len(track.times), _BLOCK))
    shapes = np.concatenate([as_shape(block[:, MESH_POINTS]) for block in blocks])
    seen = np.flatnonzero(track.valid)
    chosen = set(seen[pick_varied(shapes[seen], Layout.for_size(68), options.examples)])
    examples = []
    with closing(job.video.frames()) as frames, progress("Picking frames", max(chosen)) as advance:
        for number, frame in zip(range(max(chosen) + 1), frames, strict=False):
            if number in chosen:
                shape, name = shapes[number].astype(complex), f"{job.video.path}, frame {number}"
                examples.append(Example.of(name, frame, shape))
                if stem:
                    write_example(Path(f"{stem}-{number:06}"), frame.image(), shape)
            advance(1)
    return examples


def pick_varied(shapes: Shape, layout: Layout, count: int) -> list[int]:
    """The first frame, each eye at its most closed, then always the frame least like those so far.

    Every part has the same say, however small it is.
    """
    faces = aligned(shapes, shapes[0] - shapes[0].mean())

    def form(points: Shape) -> Floats:
        points = points - points.mean(1, keepdims=True)
        points = points - points.mean(0)
        return (
            (points / (points.std() * points.shape[1] ** 0.5 + 1e-6)).copy().view(points.real.dtype)
        )

    forms = np.hstack([form(faces), *(form(faces[:, group]) for group in groups_of(layout))])
    musts = [0]
    for eye in ("left_eye", "right_eye"):
        upper, lower = (faces[:, layout.roles[f"{eye}.{lid}_lid"]] for lid in ("upper", "lower"))
        musts.append(int(abs(upper.mean(1) - lower.mean(1)).argmin()))
    chosen: list[int] = []
    sizes, distances = np.einsum("ij,ij->i", forms, forms), np.full(len(faces), np.inf)
    for _ in range(min(count, len(faces))):
        chosen.append(next((n for n in musts if n not in chosen), int(distances.argmax())))
        distances = np.minimum(distances, sizes + sizes[chosen[-1]] - 2 * forms @ forms[chosen[-1]])
        distances[chosen] = -np.inf
    return chosen
