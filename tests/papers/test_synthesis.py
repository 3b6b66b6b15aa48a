import numpy as np
import pytest
from helpers import answer, blobs
from literal import synthesis, unit_cube

from askless import Project
from askless.pool import Pool, clusters
from askless.pool.cube import UnitCube
from askless.strategies import Synthesis
from askless.strategies.papers.borders import Borders
from askless.strategies.papers.compact import CompactPool, WholePool


def cube_of(X):
    return UnitCube(Pool(X.astype("f4")))


@pytest.mark.parametrize("compact", [0, 0.1])
@pytest.mark.parametrize(("columns", "b", "reach"), [(2, 3, 0.5), (10, 0, 1.0), (40, 5, 0.2)])
def test_asks_what_the_literal_algorithm_asks(columns, b, reach, compact):
    X, y = blobs(400, columns, classes=2, spread=4)
    cube, start = cube_of(X), list(range(10))
    candidates = list(CompactPool(cube, 0.1).clusters.layer(0)) if compact else range(len(X))

    def random_vector(position):
        return cube.pool.rng("synthesis", position).standard_normal(columns, dtype="f4")

    strategy = Synthesis(bisections=b, reach=reach, compact=compact, explore_every=0)
    project = Project(X, strategy=strategy, labels={row: y[row] for row in start})
    expected = synthesis.questions(unit_cube(X), y, start, candidates, 30, b, reach, random_vector)
    assert answer(project, y, 30) == expected


def test_the_compact_pool_is_the_row_nearest_each_of_a_tenth_as_many_centres():
    cube = cube_of(blobs(500)[0])
    found, points = CompactPool(cube, 0.1).clusters, cube.rows(slice(None))
    distances = np.linalg.norm(points[:, None] - found.centres.coordinates, axis=2)
    assert len(found.sizes) == 50
    for cluster, row in enumerate(found.layer(0)):
        members = np.flatnonzero(distances.argmin(axis=1) == cluster)
        assert sorted(found.rows_of(cluster)) == list(members)
        assert distances[row, cluster] == pytest.approx(distances[members, cluster].min(), abs=1e-6)


def test_the_compact_pool_is_used_up_and_then_refilled():
    X, y = blobs(200)
    layers = CompactPool(cube_of(X), 0.1).clusters
    asked = answer(Project(X, strategy="synthesis"), y, 200)
    assert set(asked[:20]) == set(layers.layer(0))
    assert set(asked[20 : 20 + len(layers.layer(1))]) == set(layers.layer(1))
    assert sorted(asked) == list(range(200))


def test_approximate_search_mostly_finds_what_exact_search_finds(monkeypatch):
    monkeypatch.setattr(clusters, "PLAIN_KMEANS_WORK", 0)
    cube = cube_of(blobs(30_000, 8, classes=20)[0])
    exact, approximate = WholePool(cube, "exact"), WholePool(cube, "approximate")
    free = np.arange(30_000) >= 100
    points, probes = cube.rows(slice(None)), cube.rows(slice(100))
    truth = [100 + np.linalg.norm(points[100:] - probe, axis=1).argmin() for probe in probes]
    assert [exact.nearest(probe, free) for probe in probes] == truth
    assert np.mean(np.equal([approximate.nearest(probe, free) for probe in probes], truth)) > 0.95


def test_only_neighbouring_classes_border():
    borders = Borders(1)
    for x, code in [(0, 0), (20, 2), (10, 1), (30, 3)]:
        borders.add(np.array([x], "f4"), code)
    assert sorted(borders.current) == [(0, 1), (1, 2), (2, 3)]


def test_closes_in_on_every_boundary_of_many_classes():
    X = np.linspace(0, 4, 2000, endpoint=False)[:, None]
    y = X[:, 0].astype(int)
    project = Project(X, strategy=Synthesis(compact=0))
    answer(project, y, 60)
    assert np.mean(project.predict() == y) > 0.995


def test_answers_may_come_late_out_of_order_or_unasked():
    X, y = blobs(600, classes=4)
    project = Project(X, strategy="synthesis")
    late = project.ask(8)
    for step in range(5):
        for item in [*reversed(project.ask(6)), 100 + step, late[step]]:
            project.tell(item, y[item])
    assert np.mean(project.predict() == y) > 0.95
