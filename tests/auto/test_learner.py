"""The default learner, against slow and plain versions of its parts."""

import numpy as np
import pytest
from helpers import answer, blobs
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from askless import Model, Project
from askless.learners.committee import committee, members
from askless.learners.committee.kernels import BIAS, Blend, Laplace, Linear
from askless.learners.committee.relevance import column_relevance
from askless.learners.committee.strokes import image_width
from askless.learners.tuning import EQUAL_WEIGHTS_PRIOR
from askless.pool.neighbours import NeighbourLists

POINTS = np.random.default_rng(0).normal(size=(300, 6)).astype("f4") / 2
CODES = (POINTS[:, 0] > 0) + (POINTS[:, 1] > 0.3) * 1
WEIGHTS = np.array([0.7, 0.3], "f4")
KERNELS = [
    Blend(0.05, "columns", slice(0, 3), slice(3, 6)),
    Linear(0.5, "columns", slice(0, 6)),
    Laplace(0.02, "columns", np.array([0, 1]), WEIGHTS),
]
GRAMS = [
    (POINTS[:, :3] @ POINTS[:, :3].T + np.exp(-(cdist(POINTS[:, 3:], POINTS[:, 3:]) ** 2) / 2)) / 2,
    POINTS @ POINTS.T,
    np.exp(-cdist(POINTS[:, :2], POINTS[:, :2], "cityblock", w=WEIGHTS)),
]


@pytest.mark.parametrize("starts", [[0], [0, 140, 141, 142, 170]])
def test_members_grown_in_blocks_equal_regressions_fitted_afresh(starts):
    grown, count, targets = members.Members(KERNELS, 200, 6), 180, np.eye(3)[CODES]
    for start, stop in zip(starts, [*starts[1:], count], strict=True):
        grown.write(start, POINTS[start:stop], CODES[start:stop])
    mix = grown.mix(count)

    def scores(known):
        return sum(
            weight
            * (gram[:, known] + BIAS)
            @ np.linalg.solve(
                gram[known][:, known] + BIAS + k.noise * np.eye(len(known)), targets[known]
            )
            for weight, gram, k in zip(mix.weights, GRAMS, KERNELS, strict=True)
        )

    np.testing.assert_allclose(mix.scores(POINTS), scores(np.arange(count)), atol=2e-3)
    np.testing.assert_allclose(mix.left_out[0], scores(np.arange(1, count))[0], atol=2e-3)
    assert mix.weights.argmax() == 2


def test_weights_are_non_negative_least_squares():
    rng = np.random.default_rng(0)
    predictions = rng.normal(size=(4, 200))
    targets = predictions[0] + 0.5 * predictions[1] - predictions[2]
    root = EQUAL_WEIGHTS_PRIOR**0.5
    best = nnls(np.vstack([predictions.T, root * np.eye(4)]), np.r_[targets, [root / 4] * 4])[0]
    np.testing.assert_allclose(members.weigh(predictions, targets), best / best.sum(), atol=1e-6)


def test_relevance_finds_the_columns_that_matter():
    assert column_relevance(POINTS, CODES, np.random.default_rng(0))[:2].sum() > 0.75


def test_neighbour_lists_mostly_find_the_nearest():
    points = blobs(5000, 8, classes=20)[0].astype("f4")
    found = NeighbourLists(points).search(points[:200], 5)[0]
    assert np.mean(found == cdist(points[:200], points).argsort(axis=1)[:, :5]) > 0.97


def test_pictures_are_told_from_spectra_and_from_shuffled_pixels():
    rng = np.random.default_rng(0)
    pictures = np.kron(load_digits().images[:300], np.ones((2, 3))).reshape(300, -1)
    assert image_width(pictures) == 24
    assert image_width(pictures[:, rng.permutation(384)]) == 0
    assert image_width(rng.normal(size=(300, 384)).cumsum(axis=1)) == 0


def test_useless_columns_and_odd_units_do_little_harm():
    def accuracy(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1500, 20)) * 10.0 ** rng.integers(-6, 6, 20)
        y = (X[:, 3] > 0) ^ (X[:, 7] > X[:, 7].std())
        project = Project(X)
        answer(project, y, 120)
        return np.mean(project.predict() == y)

    assert np.mean(list(map(accuracy, range(8)))) > 0.9


def test_readings_that_look_like_pictures_keep_their_level():
    rng = np.random.default_rng(1)
    y, days = rng.integers(2, size=400), np.arange(336) / 24
    X = np.sin(2 * np.pi * (days + rng.random((400, 1)))) + rng.normal(0, 0.2, (400, 336))
    project = Project(X := X + 0.6 * y[:, None])
    assert image_width(X)
    answer(project, y, 30)
    assert np.mean(project.predict() == y) > 0.97


def test_strokes_help_with_pictures_and_are_in_the_bundle(tmp_path):
    digits, rng = load_digits(), np.random.default_rng(0)
    large = np.pad(np.kron(digits.images[:600], np.ones((2, 2))), [(0, 0), (2, 2), (2, 2)])
    X = np.array([np.roll(each, rng.integers(-2, 3, 2), (0, 1)).ravel() for each in large])
    found = []
    for columns in (rng.permutation(400), np.arange(400)):
        project = Project(X[:, columns])
        answer(project, digits.target, 50)
        found.append(np.mean(project.predict() == digits.target[:600]))
    assert found[1] > found[0] + 0.1
    project.export_model(tmp_path / "m.npz")
    np.testing.assert_allclose(
        Model.load(tmp_path / "m.npz").predict_proba(X), project.predict_proba(X), atol=1e-4
    )


def test_an_svm_that_scores_pairs_of_classes_predicts_as_it_should():
    X, y = blobs(300, classes=4)
    project = Project(X, learner=SVC(decision_function_shape="ovo"), labels=dict(enumerate(y[:60])))
    assert np.mean(project.predict() == y) > 0.95


@pytest.mark.parametrize("spread", [1, 3, 6])
def test_confidence_is_about_the_share_that_is_right(spread):
    X, y = blobs(2000, 6, classes=4, spread=spread)
    project = Project(X)
    answer(project, y, 150)
    confidence, right = project.predict_proba(X).max(axis=1), project.predict(X) == y
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.1)


def test_past_the_most_it_keeps_it_still_knows_every_class(monkeypatch):
    monkeypatch.setattr(committee, "MOST_KEPT", 200)
    X, y = blobs(2000, classes=4)
    X[:3], y[:3] = X[:3] / 10 + 20, 9
    project = Project(X, labels=dict(enumerate(y[:1500])))
    answer(project, y, 30)
    assert np.mean(project.predict(X) == y) > 0.97
    assert list(project.predict(X[:3])) == [9] * 3
    assert project.explain(1999)[0]["label"] == y[1999]


@pytest.mark.parametrize("kernel", KERNELS)
def test_scores_against_many_answers_are_those_of_the_plain_kernel(kernel):
    rng = np.random.default_rng(1)
    fixed, duals = rng.normal(size=(1500, 6)).astype("f4") / 2, rng.normal(size=(1500, 3))
    rows, duals = np.r_[POINTS, 9 * POINTS], duals.astype("f4")
    plain = kernel.against(fixed)(rows) @ duals
    np.testing.assert_allclose(kernel.scorer(fixed, duals)(rows), plain, atol=0.01)


def test_scores_without_a_fold_are_those_of_fitting_without_it():
    whole, fold = members.Members(KERNELS[:1], 300, 6), np.arange(0, 300, 4)
    whole.write(0, POINTS, CODES)
    (rest := members.Members(KERNELS[:1], 225, 6)).write(
        0, np.delete(POINTS, fold, 0), np.delete(CODES, fold)
    )
    (found,) = whole.scores_without(whole.mix(300), [fold], POINTS)
    np.testing.assert_allclose(found, rest.mix(225).scores(POINTS), atol=1e-3)
