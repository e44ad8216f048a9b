"""The plugin's two functions: tracking a video, and training a model."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import attrs
import cv2
import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

from facialscore import FacialScoreError, Layout, Track, TrackingJob, Video, warn

from ..mesh.detector import Detector
from ..mesh.people import SAME_PLACE, People, choose_subject
from ..mesh.square import Square
from ..mesh.tracker import Relay, warn_of_company
from ..mesh.weights import load_weights
from . import AamOptions
from .annotations import common_size, pair_up, read_examples
from .finding import AamFollower
from .labelling import label
from .model import Model
from .storage import read_model, write_model
from .training import learn


def run(job: TrackingJob, options: AamOptions) -> Track:
    if options.box and (job.face is not None or not options.model):
        raise FacialScoreError(
            "A box chooses the face for a trained model. Give it with --set model=FILE, and "
            "without --face."
        )
    origin: dict[str, object] = {}
    if options.model:
        model = read_model(options.model)
        place = _square(options.box, model, job.video) if options.box else None
    else:
        examples = label(job, options)
        model = learn(examples, Layout.for_size(68))
        place = model.shapes.square_of(examples[0].view.outward(examples[0].shape))
        origin = {"labelled_by": "mesh"}
    follower = AamFollower(model, _detector(options), place)
    with _unthreaded(), closing(job.video.frames()) as frames:
        people = _around(place, job, follower) if place else _chosen(job, follower)
        relay = Relay(follower, people)
        track = job.collect(relay.track(frames, job.video.frame_count), model.layout, axes=2)
    if not track.valid.any():
        raise _no_face(job)
    if not place:
        warn_of_company(job, people, relay)
    return attrs.evolve(track, provenance={"aam": origin | {"examples": model.examples}})


@contextmanager
def _unthreaded() -> Iterator[None]:
    """The products and pictures are small: threads within them would only wait for each other."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)


def _detector(options: AamOptions) -> Detector | None:
    if options.box or not options.detector:
        return None
    try:
        return Detector(load_weights(options.weights))
    except FacialScoreError as error:
        raise FacialScoreError(f"{error} Or do without them: --set detector=false.") from error


def _square(box: str, model: Model, video: Video) -> Square:
    """The pose at which the mean shape fills a box."""
    try:
        left, top, width, height = map(float, box.strip("()[]").split(","))
    except ValueError:
        left = top = width = height = np.nan
    x, y, mean = left + width / 2, top + height / 2, model.shapes.mean
    if not (0 <= x < video.width and 0 <= y < video.height and min(width, height) >= 16):
        raise FacialScoreError(
            f"The box {box!r} is no LEFT,TOP,WIDTH,HEIGHT of 16 pixels or more in a picture of "
            f"{video.width} x {video.height}. Write it as in box=120,40,200,220."
        )
    side = (width + height) / float(np.ptp(mean.real) + np.ptp(mean.imag))
    x, y = (at - side * (own.min() + own.max()) / 2 for at, own in ((x, mean.real), (y, mean.imag)))
    return Square(x, y, side)


def _around(place: Square, job: TrackingJob, follower: AamFollower) -> People:
    """The subject at a known place, and whoever else the first frame shows."""
    with closing(job.video.frames()) as frames:
        faces = [fit.crop for fit in follower.survey(next(frames))]
    return People(place, tuple(face for face in faces if face.distance(place) > 2 * SAME_PLACE))


def _chosen(job: TrackingJob, follower: AamFollower) -> People:
    if (people := choose_subject(job.video, follower, job.face)) is None:
        raise _no_face(job)
    return people


def _no_face(job: TrackingJob) -> FacialScoreError:
    return FacialScoreError(
        f"No face in {job.video.path} fits the model. Show where it is with "
        "--set box=LEFT,TOP,WIDTH,HEIGHT, or train the model on images more like this video."
    )


def train(
    files: Sequence[Path],
    jobs: Sequence[TrackingJob],
    options: AamOptions,
    *,
    output: Path | None,
    layout: Path | None,
    frames: Path | None,
) -> Model:
    """Learn from the annotated images among `files`, and from the videos of `jobs`."""
    if options.model or options.box:
        raise FacialScoreError("The options model and box are for tracking. Leave them out.")
    pairs = pair_up(files)
    if not (pairs or jobs):
        raise FacialScoreError(
            "There is nothing to learn from. Give images with a .pts or .asf file of the same "
            "name beside each, or a video."
        )
    examples = read_examples(pairs)
    for number, job in enumerate(jobs, 1):
        name = f"{number}-" * (len(jobs) > 1) + job.video.path.stem
        examples += label(job, options, frames / name if frames else None)
    model = learn(examples, _layout(common_size(examples), layout))
    if output:
        write_model(model, output, [*pairs, *pairs.values()])
    return model


def _layout(size: int, path: Path | None) -> Layout:
    if path:
        return Layout.read(path, [str(point) for point in range(size)])
    try:
        return Layout.for_size(size)
    except FacialScoreError:
        warn(
            f"{size} points are no known face, so they are all one part, `face`. "
            "For a tier for each part, give --layout a file that assigns the points to parts."
        )
        return Layout("points", size, {"face": list(range(size))})
