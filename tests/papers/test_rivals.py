import numpy as np
import pytest
from helpers import answer, blobs
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from askless import Project
from askless.strategies import LLR, ActiveLVQ, MarginSVM, RepresentativeSVM
from askless.strategies.papers import llr

X, Y = blobs(200, 4, classes=2, spread=4)
GIVEN = dict(enumerate(Y[:30]))
UNIT = minmax_scale(X)


def test_uncertainty_asks_where_five_neighbours_disagree_most():
    X, y = blobs(200, 4, classes=4, spread=4)
    (item,) = Project(X, strategy="uncertainty", labels=dict(enumerate(y[:30]))).ask()
    unit = minmax_scale(X)
    votes = y[cdist(unit, unit[:30]).argsort(axis=1)[:, :5]]
    doubt = np.array([entropy(np.bincount(each)) for each in votes])
    assert doubt[item] == pytest.approx(doubt[30:].max())


def test_uncertainty_reads_the_posterior_of_a_users_learner():
    project = Project(X, strategy="uncertainty", learner=LogisticRegression(), labels=GIVEN)
    assert project.ask() == [project.predict_proba().max(axis=1).argmin()]


def test_margin_svm_asks_for_the_smallest_decision_value():
    decision = SVC(kernel="linear", C=2).fit(UNIT[:30], Y[:30]).decision_function(UNIT[30:])
    project = Project(X, strategy=MarginSVM(kernel="linear"), labels=GIVEN)
    assert project.ask() == [30 + np.abs(decision).argmin()]
    assert list(project.predict()[30:]) == list(decision > 0)


def test_the_svm_of_many_classes_predicts_as_scikit_learns_does():
    X, y = blobs(600, 4, classes=5, spread=2)
    unit = minmax_scale(X)
    model = SVC(kernel="poly", degree=2, coef0=2, gamma=1, C=2).fit(unit[:100], y[:100])
    project = Project(X, strategy=MarginSVM(kernel="poly"), labels=dict(enumerate(y[:100])))
    assert np.mean(project.predict(X) == model.predict(unit)) > 0.98


def test_a_round_of_the_representative_svm_lies_in_the_margin():
    asked = Project(X, strategy=RepresentativeSVM(kernel="linear"), labels=GIVEN).ask(5)
    model = SVC(kernel="linear", C=2).fit(UNIT[:30], Y[:30])
    assert np.abs(model.decision_function(UNIT[asked])).max() < 1


def test_llr_picks_the_row_that_lowers_the_reconstruction_error_most():
    points = (UNIT[:60] - UNIT[:60].min(axis=0)) / np.ptp(UNIT[:60], axis=0)
    points -= points.mean(axis=0)
    residual = np.eye(60) - llr.reconstruction_weights(points, 5)
    M = 0.1 * residual.T @ residual + 1e-3 * np.eye(60)

    def error(selected):
        chosen = np.diag(np.isin(range(60), selected))
        return np.sum(np.linalg.solve(M + chosen, M @ points) ** 2)

    expected = []
    for _ in range(8):
        expected.append(min(set(range(60)) - set(expected), key=lambda i: error([*expected, i])))
    assert Project(X[:60], strategy=LLR(rho=1e-3)).ask(8) == expected
    assert answer(Project(X[:60], strategy=LLR(rho=1e-3)), Y, 8) == expected


def test_llr_runs_on_the_compact_pool_of_a_large_one(monkeypatch):
    monkeypatch.setattr(llr, "MOST_ROWS", 100)
    X, y = blobs(1000)
    project = Project(X, strategy="llr", labels={5: y[5]})
    answer(project, y, 20)
    assert np.mean(project.predict() == y) > 0.95


def test_lvq_moves_the_nearest_prototype_towards_or_away_from_an_answer():
    line = np.r_[np.linspace(0, 1, 50), np.linspace(2, 3, 50)]

    def boundary(extra):
        project = Project(line, strategy=ActiveLVQ(clusters=2, rate=0.5))
        answer(project, line > 1.5, 6)
        project.tell_all(extra)
        return project.predict(np.linspace(0, 3, 301)).argmax()

    assert boundary({49: True}) < boundary({}) < boundary({49: False})
