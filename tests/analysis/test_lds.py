"""The lds segmenter, against a literal reading of the paper."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

import facialscore
from benchmarks.motion import SMILE, pulse
from facialscore_plugins.segmenters.lds import clustering, systems

T = np.arange(900) / 30
SMILES = SMILE, sum(pulse(T, at, at + 2.5) for at in range(2, 28, 5))


def pieces(seed, count=9):
    """A signal that heads for a new point in each piece, and the pieces' first frames."""
    rng, z, starts = np.random.default_rng(seed), [np.zeros(3)], []
    for _ in range(count):
        starts.append(len(z) - 1)
        goal, rate = rng.normal(size=3), rng.uniform(0.6, 0.95)
        for _ in range(rng.integers(8, 20)):
            z.append(goal + rate * (z[-1] - goal) + rng.normal(0, 0.02, 3))
    return np.array(z), np.array(starts)


def literal_fit(z, frames, delta=0.05):
    """Equation 7, with the bias."""
    before, after = z[frames], z[np.add(frames, 1)]
    z0, z1 = (before - before.mean(0)).T, (after - after.mean(0)).T
    transition = z1 @ z0.T @ np.linalg.inv(z0 @ z0.T + len(frames) * delta**2 * np.eye(3))
    return transition, after.mean(0) - transition @ before.mean(0)


def literal_clustering(z, starts, fit):
    """Algorithm 1, with equations 8 and 9, frame by frame."""
    ends = [*starts[1:], len(z) - 1]
    sets = {n: list(range(*span)) for n, span in enumerate(zip(starts, ends, strict=True))}

    def error(frames, system):
        return np.mean([np.sum((system[0] @ z[t] + system[1] - z[t + 1]) ** 2) for t in frames])

    def distance(pair):
        (a, b), (of_a, of_b) = (sets[n] for n in pair), (fit(z, sets[n]) for n in pair)
        return (error(a, of_b) - error(a, of_a) + error(b, of_a) - error(b, of_b)) / 2

    merges = []
    while len(sets) > 1:
        pair = min(combinations(sets, 2), key=distance)
        merges.append((*pair, distance(pair)))
        sets[len(starts) + len(merges) - 1] = sets.pop(pair[0]) + sets.pop(pair[1])
    return np.array(merges)


def literal_gershgorin(z, frames):
    least = np.sqrt(1e-9 * z[frames].var(0).sum() + 1e-18)
    fits = (literal_fit(z, frames, least * 2**n) for n in range(99))
    return next(fit for fit in fits if abs(fit[0]).sum(1).max() < 1)


@pytest.mark.parametrize("seed", range(3))
def test_clustering_by_moments_is_the_papers_algorithm(seed):
    z, starts = pieces(seed)
    sums = systems.moments(z, np.ones(len(z), bool), starts)
    fast = clustering.agglomerate(sums, systems.gershgorin).merges
    literal = literal_clustering(z, starts, literal_gershgorin)
    assert np.sort(fast[:, :2]).tolist() == literal[:, :2].tolist()
    assert fast[:, 2] == approx(literal[:, 2])


def test_monotonic_systems_have_real_eigenvalues_from_0_to_1():
    t = np.arange(60)
    spiral = np.stack([np.cos(t), np.sin(t), (-1.0) ** t], axis=1) * 1.02 ** t[:, None]
    identify = partial(systems.monotonic, pull=0.9, delta=0.01)
    for z, starts in [(spiral, np.array([0, 30])), pieces(0)]:
        fitted = identify(systems.moments(z, np.ones(len(z), bool), starts))
        eigenvalues = np.linalg.eigvals(fitted[..., :-1])
        assert abs(eigenvalues.imag).max() < 1e-9
        assert -1e-9 < eigenvalues.real.min() <= eigenvalues.real.max() < 1


def test_a_monotonic_system_is_recovered():
    rng, transition, z = np.random.default_rng(0), np.diag([0.9, 0.5, 0.2]), [np.zeros(3)]
    for _ in range(5000):
        z.append(transition @ z[-1] + [1, 2, 3] + rng.normal(0, 0.1, 3))
    sums = systems.moments(np.array(z), np.ones(len(z), bool), np.array([0]))
    fitted = systems.monotonic(sums, pull=0.9, delta=1e-4)
    assert fitted[0] == approx(np.c_[transition, [1, 2, 3]], abs=0.06)
    assert systems.process_noise(fitted, sums)[0] == approx(0.01 * np.eye(3), abs=0.001)


def test_a_rare_piece_is_in_the_sample():
    z = np.random.default_rng(0).normal(0, 0.01, (5000, 3))
    z[3331:3340] += 1
    sums = systems.moments(z, np.ones(len(z), bool), np.arange(0, 4990, 10))
    assert 333 in clustering.representatives(sums, 0.97, 10)


def test_smiles_give_the_papers_four_modes(scored):
    score = scored(T, SMILES)
    modes, intervals = score.tiers["mouth"].modes, score.intervals.filter(tier="mouth")
    assert modes.count == intervals["mode"].n_unique() == intervals["phase", "mode"].n_unique() == 4
    assert [np.shape(modes.parameters[key]) for key in "FfQ"] == [(4, 3, 3), (4, 3), (4, 3, 3)]
    assert len(modes.dendrogram) == len(modes.leaves) - 1
    assert score.tiers["nose"].modes.count == 1


def test_the_number_of_modes_can_be_set_for_one_part(scored):
    score = scored(T, SMILES, options={"mouth.modes": 6})
    assert [score.tiers[part].modes.count for part in ("mouth", "nose")] == [6, 1]
    with pytest.raises(facialscore.FacialScoreError, match=r"Did you mean 'mouth\.modes'"):
        scored(T, SMILES, options={"muoth.modes": 6})


def test_the_papers_own_cut_and_fit_find_the_smiles_too(scored):
    score = scored(T, SMILES, options={"first_cut": "literal", "fit": "gershgorin"})
    assert score.events["label"].to_list() == ["smile"] * 6
    assert len(score.mode_runs.filter(tier="mouth")) > 300
