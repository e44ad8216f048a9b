"""Simulated faces to try a plugin on."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from attrs import evolve

from ..model.score import Score
from ..model.study import Study
from ..pipeline.recipe import Recipe
from ..pipeline.scores import score_track
from ..tracking.layout import Layout
from ..tracking.track import Track


def simulated_track(
    seconds: float = 6,
    smiles: Sequence[tuple[float, float]] = ((1.0, 2.5), (3.5, 5.0)),
    *,
    jitter: float = 0.001,
    seed: int = 0,
) -> Track:
    """A frontal face of 68 points at 30 frames a second. It smiles in each (begin, end)."""
    layout, times = Layout.for_size(68), np.arange(round(seconds * 30)) / 30
    face = np.array([layout.shape[point][:2] for point in range(68)])
    mouth, smile = layout.parts["mouth"], np.zeros_like(face)
    smile[mouth] = np.column_stack([0.3 * face[mouth, 0], -0.6 * face[mouth, 0] ** 2])
    strength = np.zeros(len(times))
    for begin, end in smiles:
        rise = (np.minimum(times - begin, end - times) / 0.4).clip(0, 1)
        strength += rise**2 * (3 - 2 * rise)
    noise = np.random.default_rng(seed).normal(0, jitter, (len(times), *face.shape))
    points = 400 + 150 * (face + strength[:, None, None] * smile + noise)
    valid = np.ones(len(times), bool)
    return Track(times=times, valid=valid, points=points.astype(np.float32), layout=layout)


def awkward_tracks() -> Mapping[str, Track]:
    """What real studies hold too."""
    plain = simulated_track()
    times, valid = plain.times, plain.valid
    return {
        "a face that is quite still": simulated_track(2, (), jitter=0),
        "a recording of two frames": simulated_track(2 / 30, ()),
        "a face that is lost for a while": evolve(plain, valid=abs(times - 3.5) > 0.7),
        "a plain signal": Track(times=times, valid=valid, signals={"level": np.sin(2 * times)}),
    }


@cache
def simulated_study() -> Study:
    """Four subjects' scores. The metadata `label` calls their smiles `brief` or `long`."""
    scores = []
    for subject in range(4):
        for number, (label, length) in enumerate((("brief", 0.9), ("long", 2.2))):
            smiles = [(begin, begin + length + subject / 20) for begin in (1, 5)]
            track = simulated_track(10, smiles, seed=2 * subject + number)
            track = evolve(track, metadata={"subject": f"s{subject}", "label": label})
            scores.append(score_track(track, f"s{subject}_{label}", Recipe()))
    return Study(scores)


@cache
def awkward_scores() -> Mapping[str, Score]:
    return {
        what: score_track(track, f"awkward{number}", Recipe())
        for number, (what, track) in enumerate(awkward_tracks().items())
    }
