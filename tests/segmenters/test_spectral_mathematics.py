"""The pieces of the spectral segmenter, against literal readings of the paper."""

from itertools import product

import cv2
import numpy as np
import pytest
from pytest import approx
from scipy.ndimage import gaussian_filter
from scipy.special import log_expit

from facialscore_plugins.segmenters.spectral import appearance, clustering, shapes, stillness
from facialscore_plugins.segmenters.spectral.affinity import squared_distances

RNG = np.random.default_rng(0)
SHAPES, WEIGHTS = RNG.normal(size=(5, 14, 2)) @ [1, 1j], RNG.uniform(0.5, 2, 14)
WARPS = {
    "similarity": lambda z: (1.3 - 2j) * z + (40 + 7j),
    "affine": lambda z: (1.3 - 2j) * z + 0.6 * z.conj() + 5,
    "homography": lambda z: (2j * z + 0.6 * z.conj() + 5) / (1 + 0.1 * z.real - 0.08 * z.imag),
}


@pytest.mark.parametrize(("transform", "warp"), list(product(range(3), repeat=2)))
def test_a_transform_removes_its_own_warps_and_no_wider_ones(transform, warp):
    warped = list(WARPS.values())[warp](SHAPES)
    residuals = shapes.RESIDUALS[list(WARPS)[transform]](warped, SHAPES, WEIGHTS)
    assert ((abs(residuals) < 1e-9) == (np.eye(5) * (warp <= transform))).all()


def test_one_product_gives_the_best_similarity_transform_of_every_pair():
    root, fast = np.sqrt(WEIGHTS), shapes.similarity(SHAPES, SHAPES, WEIGHTS)
    for i, j in product(range(5), repeat=2):
        left = np.linalg.lstsq(np.c_[root * SHAPES[j], root], root * SHAPES[i])[1]
        whole = np.linalg.lstsq(root[:, None], root * SHAPES[i])[1]
        assert fast[i, j] == approx(left[0] / whole[0], abs=1e-12)


def test_the_spline_passes_through_its_points_and_follows_a_parabola():
    samples = shapes.spline(6) @ np.arange(6) ** 2
    assert samples[::2] == approx(np.arange(6) ** 2)
    assert samples[2:-2] == approx(np.arange(1, 4.5, 0.5) ** 2)


@pytest.mark.parametrize("size", [40, 1100])
def test_weights_stand_for_repeated_frames_in_the_normalised_embedding(size):
    rng = np.random.default_rng(1)
    points, repeats = rng.normal(size=(size, 2)), 1 + (np.arange(size) < 20)
    affinities = np.exp(-squared_distances(points, points))
    values, basis = clustering.embedding(affinities, repeats * 1.0, 3)
    dense = affinities.repeat(repeats, 0).repeat(repeats, 1)
    literal, vectors = np.linalg.eigh(dense / np.sqrt(np.outer(dense.sum(0), dense.sum(0))))
    assert values == approx(literal[:-4:-1])
    places = clustering.on_sphere(affinities @ basis).repeat(repeats, 0)
    assert abs(abs(places) - abs(clustering.on_sphere(vectors[:, :-4:-1]))).max() < 1e-3


def test_k_means_finds_planted_centres_and_holds_the_first():
    points = np.eye(6).repeat(30, 0) + np.random.default_rng(2).normal(0, 0.1, (180, 6))
    centres = clustering.k_means(points, np.ones(180), np.eye(6)[3], 6, 10, 0)
    assert (centres[0] == np.eye(6)[3]).all()
    assert centres[centres.argmax(1).argsort()] == approx(np.eye(6), abs=0.07)


@pytest.mark.parametrize("seed", range(20))
def test_viterbi_finds_the_likeliest_of_all_paths(seed):
    evidence = np.random.default_rng(seed).normal(0, 2, 9)
    paths = np.array(list(product([False, True], repeat=9)))
    likelihoods = log_expit(np.where(paths, evidence, -evidence)).sum(1)
    best = (likelihoods - 1.5 * np.diff(paths).sum(1)).argmax()
    assert stillness.viterbi(evidence, 1.5).tolist() == paths[best].tolist()


def test_held_poses_are_still_and_movements_are_not():
    level = np.interp(np.arange(90), [30, 40, 60, 70], [0, 1, 1, 0])
    poses = level[:, None] + np.random.default_rng(3).normal(0, 0.005, (90, 8))
    moving = ~stillness.still_frames(poses, np.ones(90, bool))
    assert np.flatnonzero(moving).tolist() == [*range(31, 41), *range(61, 71)]


def test_the_histogram_survives_a_perspective_warp_unlike_a_plain_one():
    noise = gaussian_filter(np.random.default_rng(4).normal(size=(300, 300, 3)), (9, 9, 0))
    picture = noise / noise.std() * 15 + np.linspace(60, 190, 300)[:, None] + [25, -15, 0]
    picture = picture.astype(np.float32)
    region = np.pad(np.ones((260, 260), np.uint8), 20)
    corners = np.float32([[0, 0], [300, 0], [300, 300], [0, 300]])
    warp = cv2.getPerspectiveTransform(
        corners, np.float32([[0, 0], [500, 160], [500, 340], [0, 500]])
    )
    warped, inside = (cv2.warpPerspective(each, warp, (500, 500)) for each in (picture, region))

    def change(view):
        before = appearance.histogram(view(picture), region > 0)
        return np.linalg.norm(appearance.histogram(view(warped), inside > 0) - before)

    assert change(lambda image: image) < 0.01
    assert change(lambda image: image[..., [1, 1, 1]]) > 0.1  # grey, and so a plain histogram
