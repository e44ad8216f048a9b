"""The checks of trackers and segmenters."""

from pathlib import Path

import numpy as np
from attrs import evolve

from ..analysis.part import Part
from ..batch.steps import arrays
from ..files import StrPath
from ..model.storage import read_score
from ..pipeline.modes_file import PartModes, StudyModes
from ..pipeline.recipe import Recipe
from ..pipeline.scores import parts_of, score_one, score_track
from ..pipeline.videos import run_tracker
from ..plugin.kinds import Segmenter, Tracker
from ..tracking.storage import read_track
from .faces import awkward_tracks, simulated_track
from .rules import Settings, Trial, same, trial


def check_tracker(name: str, video: StrPath, options: Settings = None) -> None:
    """`video` is a few seconds of a face, of your own."""
    from ..tracking.video import Video

    times = [frame.time for frame in Video(video).frames()]
    with trial(Tracker, name, options) as test:
        with test.must(f"track {video}"):
            track, again = (
                run_tracker(Path(video), test.plugin, test.settings, None) for _ in "12"
            )
        timed = len(times) == len(track.times) and np.allclose(times, track.times, atol=1e-6)
        test.require(timed, "give a row for each frame, at the frame's own time")
        test.require(same(track, again), "give the same track twice")
        with test.must("give a track that can be saved"):
            track.save(file := test.folder / "saved.track.npz")
            test.require(same(track, read_track(file)), "give a track that is read back the same")
        with test.must("give a track that can be scored"):
            score_track(track, "video", Recipe())
        if track.points is not None and track.layout and track.layout.shape:
            known = list(track.layout.shape)
            found = np.nanmedian(track.points[:][track.valid][:, known, :2], axis=0)
            typical = np.array([track.layout.shape[point][:2] for point in known])
            upright = all(np.corrcoef(found[:, n], typical[:, n])[0, 1] > 0 for n in (0, 1))
            test.require(upright, "have x to the picture's right and y down, on an upright face")


def check_segmenter(name: str, options: Settings = None, video: StrPath | None = None) -> None:
    """With a `video` of a face, its `features` are tried too."""
    with trial(Segmenter, name, options) as test:
        recipe = Recipe(segmenter=name, options=test.settings)
        mouth = parts_of(simulated_track(), recipe).parts[0]
        before = _contents(mouth)
        with test.must("cut a smiling mouth"):
            cut, again = (test.plugin.load()(mouth, test.options) for _ in "12")
        test.require(same(before, _contents(mouth)), "leave the part's arrays as they are")
        _check_scores(test, recipe)
        test.require(same(cut, again), "give the same cut twice: seed any random numbers")
        if test.plugin.learner:
            _check_learner(test, recipe)
        if video:
            with test.must(f"score {video}"):
                score_one(video, recipe, test.folder / "video.score.json")


def _contents(part: Part) -> list[np.ndarray]:
    every = part.times, part.known, part.vectors, part.signal, part.neutral, *part.curves.values()
    return [each.copy() for each in every]


def _check_scores(test: Trial[Segmenter], recipe: Recipe) -> None:
    how = " with a model" if recipe.model else ""
    for what, track in {"a smiling face": simulated_track(), **awkward_tracks()}.items():
        if track.points is not None or not recipe.model:
            with test.must(f"give a score that can be saved, of {what}{how}"):
                score_track(track, "face", recipe).save(file := test.folder / "face.score.json")
            found = read_score(file).events.filter(label="smile")["onset_end"].count()
            if what == "a smiling face":
                test.require(found == 2, f"cut the mouth where each plain smile begins{how}")


def _check_learner(test: Trial[Segmenter], recipe: Recipe) -> None:
    plugin, options = test.plugin, test.options
    assert plugin.learner
    summarise, learn = plugin.load(plugin.learner.summarise), plugin.load(plugin.learner.learn)
    faces = [parts_of(simulated_track(seed=seed), recipe).parts for seed in (1, 2)]
    models = {}
    for parts in zip(*faces, strict=True):
        name = parts[0].name
        with test.must(f"learn the modes of {name} from two recordings"):
            summaries = [arrays(summarise(part, options), plugin, name) for part in parts]
            model, again = (arrays(learn(summaries, options), plugin, name) for _ in "12")
        test.require(same(model, again), "learn the same model twice: seed any random numbers")
        models[name] = PartModes(parts[0].vectors.shape[1], model)
    settings = {key: str(value) for key, value in test.settings.items()}
    StudyModes(plugin.name, settings, models, {}).save(file := test.folder / "study.modes.json")
    _check_scores(test, evolve(recipe, model=file))
