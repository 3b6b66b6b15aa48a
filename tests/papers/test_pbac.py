import numpy as np
import pytest
from helpers import answer, blobs
from literal import pbac, unit_cube

from askless import Project
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.pool.distances import squared_distances
from askless.strategies import PBAC
from askless.strategies.papers import potentials


@pytest.mark.parametrize(
    ("columns", "radius", "epsilon", "k"),
    [(1, 0.05, 0.5, 2), (2, 0.1, 0.3, 3), (8, 0.15, 0.1, 5), (30, 0.2, 0.3, 3)],
)
def test_asks_what_the_literal_algorithm_asks(columns, radius, epsilon, k):
    X, y = blobs(150, columns, spread=2.5)
    project = Project(X, strategy=PBAC(radius=radius, epsilon=epsilon, k=k))
    assert answer(project, y, 25) == pbac.questions(unit_cube(X), y, 25, radius, epsilon, k)


def test_predicts_what_the_literal_classifier_predicts():
    X, y = blobs(120, 4, spread=3)
    project = Project(X, strategy=PBAC(k=5), labels=dict(enumerate(y[:20])))
    cube = unit_cube(X).tolist()
    prototypes = list(zip(cube[:20], y[:20], strict=True))
    shares = [pbac.class_shares(x, prototypes, 5) for x in cube[20:]]
    expected = [[share.get(label, 0) for label in project.classes] for share in shares]
    np.testing.assert_allclose(project.predict_proba(X[20:]), expected, atol=1e-4)


def by_blocks(points, radius):
    return potentials.by_blocks(lambda some: squared_distances(some, points), points, radius)


@pytest.mark.parametrize("method", [potentials.by_tree, by_blocks])
def test_potentials_equal_the_literal_sum_across_chunks(method, monkeypatch):
    monkeypatch.setattr("askless.execution.local.CHUNK_NUMBERS", 1)
    X = unit_cube(blobs(200, 3)[0])
    found = method(X, 0.1)
    np.testing.assert_allclose(found / found.max(), pbac.potentials(X.tolist(), 0.1), atol=1e-9)


def test_the_default_radius_holds_six_percent_of_the_pool():
    cube = UnitCube(Pool(blobs(1000, 20)[0].astype("f4")))
    points = cube.rows(slice(None))
    within = np.linalg.norm(points[:, None] - points, axis=2) <= potentials.Potentials(cube).radius
    assert np.median(within.mean(axis=1)) == pytest.approx(0.06, abs=0.005)


def test_a_radius_that_reaches_nothing_still_explores():
    X, y = blobs(200, classes=4, spread=0.1)
    project = Project(X, strategy=PBAC(radius=1e-8))
    assert set(y[answer(project, y, 4)]) == {0, 1, 2, 3}
    assert not project.status()["advice"]["stop"]


def test_a_large_pool_takes_answers_from_outside_its_working_set(monkeypatch):
    monkeypatch.setattr(potentials, "WORKING_SET", 100)
    X, y = blobs(3000, classes=2, spread=0.3)
    project = Project(X, strategy="pbac")
    first = project.ask()[0]
    outside = np.setdiff1d(range(3000), Pool(X).sample(100))
    beside = outside[np.linalg.norm(X[outside] - X[first], axis=1).argmin()]
    project.tell(beside, y[beside])
    assert first not in project.ask(3)
    assert len(set(answer(project, y, 150))) == 150


def test_advises_stopping_once_the_potential_is_used_up_but_goes_on_asking():
    X, y = blobs(400, 2, spread=0.5)
    project = Project(X, strategy=PBAC(stop_threshold=0.05))
    answer(project, y, 5)
    assert not project.status()["advice"]["stop"]
    answer(project, y, 120)
    assert project.status()["advice"]["stop"]
    assert len(project.ask(10)) == 10


def test_advice_does_not_depend_on_the_order_of_answers():
    X, y = blobs(400, classes=2)
    rows = [*np.flatnonzero(y == 1)[:5], *np.flatnonzero(y == 0)[:100]]
    advice = [
        Project(X, strategy="pbac", labels={row: y[row] for row in order}).status()["advice"]
        for order in (rows, rows[::-1], sorted(rows))
    ]
    assert advice[0] == advice[1] == advice[2]


def test_the_reduction_radius_can_be_set():
    X, y = blobs(150, 4, spread=2.5)
    project = Project(X, strategy=PBAC(radius=0.1, reduction_radius=0.3))
    assert answer(project, y, 12) == pbac.questions(unit_cube(X), y, 12, 0.1, 0.3, 3, ratio=3)


def test_a_distance_of_ones_own_is_used_for_questions_and_predictions():
    X, y = blobs(150, 2, spread=2.5)

    def first_column(a, b):
        return np.abs(a[:, :1] - b[:, 0])

    own = Project(X, strategy=PBAC(distance=first_column))
    narrow = Project(X[:, :1], strategy="pbac")
    assert answer(own, y, 15) == answer(narrow, y, 15)
    assert list(own.predict()) == list(narrow.predict())
    assert Project(X, strategy=PBAC(distance="cityblock")).ask(9) != Project(
        X, strategy="pbac"
    ).ask(9)


def test_a_density_of_ones_own():
    X = blobs()[0]
    assert Project(X, strategy=PBAC(density=lambda rows: rows[:, 0])).ask() == [X[:, 0].argmax()]


@pytest.mark.parametrize("working_set", [100, 8000])
def test_outliers_are_the_rows_of_lowest_potential(working_set, monkeypatch):
    monkeypatch.setattr(potentials, "WORKING_SET", working_set)
    X = blobs(2000)[0]
    X[1234] += 30
    assert Project(X, strategy="pbac").outliers(3)[0] == 1234


def test_a_prediction_is_explained_by_its_prototypes():
    project = Project([0, 1, 3, 9, 10.0], strategy=PBAC(k=2), labels={0: "a", 2: "b", 4: "c"})
    first, second = project.explain(1)
    assert first == {"id": 0, "label": "a", "weight": pytest.approx(0.8)}
    assert second == {"id": 2, "label": "b", "weight": pytest.approx(0.2)}
