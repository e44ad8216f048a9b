"""One set of modes for a study, with either segmenter."""

import numpy as np
import pytest
from attrs import evolve
from pytest import approx

from benchmarks.motion import OPEN, SMILE, pulse
from benchmarks.simulate import FACE
from facialscore import FacialScoreError
from facialscore_plugins.segmenters import LDS, SPECTRAL
from facialscore_plugins.segmenters.lds import study, systems

both = pytest.mark.parametrize("segmenter", [LDS, SPECTRAL], ids=["lds", "spectral"])


@pytest.fixture
def person(mouth):
    """A face of its own shape, which does each action in turn, 4 s apart."""

    def part(seed, *actions, fps=30):
        t = np.arange(4 * fps * len(actions) + fps) / fps
        own = np.random.default_rng(seed).normal(0, 0.015, FACE.shape), np.ones(len(t))
        moves = [(each, pulse(t, 4 * n + 1, 4 * n + 3.5)) for n, each in enumerate(actions)]
        return mouth(t, own, *moves, seed=seed)

    return part


def fitted(segmenter, *parts):
    learner, options = segmenter.learner, segmenter.options()
    summarise, learn, apply = map(segmenter.load, (learner.summarise, learner.learn, learner.apply))
    summaries = [summarise(part, options) for part in parts]
    model = learn(summaries, options)
    assert all(a.dtype.kind in "fi" for each in (*summaries, model) for a in each.values())
    return lambda part: apply(part, model, options)


def modes_at(cut, part, *times):
    return cut.modes[part.times[cut.starts].searchsorted(times) - 1].tolist()


@both
@pytest.mark.parametrize("fps", [15, 30, 100])
def test_a_mode_means_the_same_for_a_new_person_at_any_rate(segmenter, fps, person):
    known, new = person(1, SMILE, OPEN, SMILE), person(3, OPEN, SMILE, fps=fps)
    apply = fitted(segmenter, known, person(2, OPEN, OPEN, SMILE, fps=60))
    expected = modes_at(apply(known), known, 0.5, 2, 6)
    assert modes_at(apply(new), new, 0.5, 6, 2) == expected
    assert expected[0] == 0 and len(set(expected)) == 3


@both
def test_a_recording_carries_the_modes_that_it_lacks(segmenter, person):
    apply = fitted(segmenter, full := person(1, SMILE, OPEN))
    lacking, name = apply(person(2, 0 * SMILE)), "f" if segmenter is LDS else "prototypes"
    assert lacking.modes.tolist() == [0]
    assert len(lacking.parameters[name]) == apply(full).modes.max() + 1 > 2


@both
def test_a_summary_does_not_grow_with_the_recording(segmenter, person):
    summarise = segmenter.load(segmenter.learner.summarise)
    summary = summarise(person(1, *[SMILE] * 50), segmenter.options())
    assert sum(each.nbytes for each in summary.values()) < 30_000


@both
def test_other_landmarks_are_refused(segmenter, person):
    part = person(1, SMILE)
    fewer = evolve(part, shapes=part.shapes[:, :9], neutral=part.neutral[np.r_[:9, 20:29]])
    for mistake in (lambda: fitted(segmenter, part, fewer), lambda: fitted(segmenter, part)(fewer)):
        with pytest.raises(FacialScoreError, match="different sets of landmarks"):
            mistake()


def test_a_model_has_appearance_only_if_every_recording_has(person):
    table = person(1, SMILE)
    video = evolve(table, features={"mouth.appearance": np.zeros((len(table.times), 18))})
    apply = fitted(SPECTRAL, video, table)
    assert apply(video).modes.tolist() == apply(table).modes.tolist()
    with pytest.raises(FacialScoreError, match="appearance=false"):
        fitted(SPECTRAL, video)(table)


def test_moments_move_to_another_state_without_the_frames():
    rng, whole = np.random.default_rng(0), (np.ones(50, bool), np.array([0, 20]))
    z, affine = rng.normal(size=(50, 3)), rng.normal(size=(3, 4))
    literal = systems.moments(z @ affine[:, :3].T + affine[:, 3], *whole)
    assert study._carried(systems.moments(z, *whole), affine, 1) == approx(literal)
