import numpy as np
import pytest
from helpers import answer, blobs, rows_of, run
from sklearn.datasets import load_digits

from askless import AsklessError, Project
from askless.learners.committee import views
from askless.strategies import STRATEGIES


@pytest.fixture
def needle(monkeypatch):
    """A large pool with a class of 12 rows, none of them in the graph or the first working set."""
    monkeypatch.setattr(views, "MOST_NODES", 4500)
    X, y = blobs(40_000, 8, classes=4)
    rare = Project(X, strategy="random").ask(40_000)[-12:]
    X[rare], y[rare] = 9 + np.random.default_rng(1).normal(size=(12, 8)), 9
    return X, y


def test_finds_a_small_class_outside_the_first_working_set_and_then_more_of_it(needle):
    X, y = needle
    project = Project(X)
    assert np.sum(y[answer(project, y, 130)] == 9) >= 3
    assert np.mean(project.predict()[y == 9] == 9) > 0.9


def test_like_finds_the_rest_of_a_class_from_one_member(needle):
    X, y = needle
    project = Project(X, labels={np.flatnonzero(y == 9)[0]: 9})
    for _ in range(15):
        (item,) = project.ask(like=9)
        project.tell(item, y[item])
    assert project.progress()["counts"]["9"] >= 11


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("given", [{0: 0}, {0: 0, 1: 1, 2: 2}])
def test_like_works_with_every_strategy(strategy, given):
    X, y = blobs()
    project = Project(X, strategy=strategy, labels=given)
    assert set(y[project.ask(30, like=0)]) == {0}
    assert len(set(project.ask(500, like=0))) == 300 - len(given)


def test_like_on_the_command_line_and_for_an_unknown_class(tmp_path):
    X, y = blobs()
    project = Project(X, tmp_path / "p", labels={0: "a", 1: "b"}, classes=["c"])
    asked = rows_of(run("ask", project.path, "--like", "b").stdout)
    assert {y[int(row["id"])] for row in asked} == {1}
    with pytest.raises(AsklessError, match="No item is answered as 'c'"):
        project.ask(like="c")


@pytest.mark.parametrize("batch", [1, 10])
def test_digits_from_fifty_answers(batch):
    X, y = load_digits(return_X_y=True)
    project = Project(X)
    answer(project, y, 50, batch)
    assert np.mean(project.predict() == y) > 0.94


def test_a_large_pool_with_many_answers_reopens_as_it_was(tmp_path):
    X, y = blobs(6000, 10, classes=5, spread=4)
    live = Project(X, tmp_path / "p", labels=dict(enumerate(y[:590])))
    for _ in range(3):
        answer(live, y, 7)
        reopened = Project.open(tmp_path / "p")
        np.testing.assert_array_equal(reopened.predict_proba(X[:99]), live.predict_proba(X[:99]))
        assert reopened.ask(5) == live.ask(5)


def test_two_hundred_classes():
    X, y = blobs(4000, 20, classes=200)
    project = Project(X)
    answer(project, y, 260, batch=20)
    assert np.mean(project.predict() == y) > 0.9
