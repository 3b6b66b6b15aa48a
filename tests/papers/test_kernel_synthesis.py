import numpy as np
import pytest
from helpers import answer, blobs
from literal import synthesis
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.preprocessing import minmax_scale

from askless import AsklessError, Project
from askless.pool import Pool, feature_space
from askless.pool.cube import UnitCube
from askless.pool.feature_space import CubeKernel, FeatureSpace, KernelSettings
from askless.strategies import KernelSynthesis
from askless.strategies.papers.kernel_synthesis import coefficients

KERNELS = {
    "linear": ({"kernel": "linear"}, lambda a, b: a @ b),
    "poly": ({"kernel": "poly", "degree": 3, "bias": 1}, lambda a, b: (a @ b + 1) ** 3),
    "rbf": ({"gamma": 0.7}, lambda a, b: np.exp(-0.7 * np.sum((a - b) ** 2))),
    "callable": ({"kernel": laplacian_kernel}, lambda a, b: np.exp(-np.abs(a - b).mean())),
}


@pytest.mark.parametrize("name", KERNELS)
def test_asks_what_the_literal_algorithm_asks(name):
    (settings, k), (X, y) = KERNELS[name], blobs(200, 6, classes=2, spread=4)
    strategy = KernelSynthesis(compact=0, explore_every=0, **settings)

    def random_row(position):
        return Pool(X).rng("synthesis", position).integers(len(X))

    expected = synthesis.kernel_questions(minmax_scale(X), y, [0, 1], 20, 3, 0.5, k, random_row)
    assert answer(Project(X, strategy=strategy, labels={0: 0, 1: 1}), y, 20) == expected


def test_with_a_linear_kernel_the_distances_are_the_explicit_ones():
    rng = np.random.default_rng(0)
    anchors, X = rng.normal(size=(3, 7)), rng.normal(size=(50, 7))
    x_r, x_plus, x_minus = anchors
    x_s = synthesis.perp_query(x_plus, x_minus, 0.8 * np.linalg.norm(x_plus - x_minus), x_r)
    costs = (X**2).sum(axis=1) + X @ anchors.T @ coefficients(anchors @ anchors.T, 0.8)
    np.testing.assert_allclose(costs + x_s @ x_s, ((X - x_s) ** 2).sum(axis=1))


@pytest.mark.parametrize("anchors", [[[1, 2], [3, 3], [3, 3]], [[2, 2], [3, 3], [1, 1]]])
def test_a_pair_that_coincides_or_a_parallel_instance_gives_the_midpoint(anchors):
    assert list(coefficients(np.dot(anchors, np.transpose(anchors)), 0.5)) == [0, -1, -1]


@pytest.mark.parametrize("name", KERNELS)
def test_k_means_sees_the_kernels_own_distances(name):
    (settings, k), X = KERNELS[name], blobs(80, 4)[0].astype("f4")
    points = FeatureSpace(CubeKernel(UnitCube(Pool(X)), KernelSettings(**settings))).rows(slice(80))
    gram = cdist(minmax_scale(X), minmax_scale(X), k)
    squared = (gram.diagonal()[:, None] + gram.diagonal() - 2 * gram) / gram.diagonal().mean()
    np.testing.assert_allclose(cdist(points, points, "sqeuclidean"), squared, atol=2e-3)


def test_learns_rings_without_a_matrix_of_all_pairs(monkeypatch):
    monkeypatch.setattr(feature_space, "LARGE_POOL", 1000)
    X, largest = np.random.default_rng(0).normal(size=(6000, 2)), [0]
    y = np.linalg.norm(X, axis=1) > 1.2

    def rbf(a, b):
        largest[0] = max(largest[0], min(len(a), len(b)))
        return np.exp(-20 * cdist(a, b, "sqeuclidean"))

    project = Project(X, strategy=KernelSynthesis(kernel=rbf, penalty=10))
    answer(project, y, 80)
    assert np.mean(project.predict() == y) > 0.93
    assert largest[0] <= feature_space.LANDMARKS_IN_A_LARGE_POOL


def test_a_kernel_that_is_code_must_be_handed_over_again(tmp_path):
    strategy = KernelSynthesis(kernel=laplacian_kernel)
    asked = Project(blobs()[0], tmp_path / "p", strategy=strategy).ask(3)
    assert Project.open(tmp_path / "p", strategy=strategy).ask(3) == asked
    with pytest.raises(AsklessError, match="its own strategy"):
        Project.open(tmp_path / "p").ask()
    with pytest.raises(AsklessError, match="shape"):
        Project(blobs()[0], strategy=KernelSynthesis(kernel=lambda a, b: 1.0)).ask()
