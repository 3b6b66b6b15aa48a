"""The contract that every strategy keeps."""

import shutil

import numpy as np
import pytest
from helpers import answer, blobs
from sklearn.datasets import load_digits

from askless import Project
from askless.strategies import STRATEGIES, Strategy

every = pytest.mark.parametrize("strategy", STRATEGIES)
informed = pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "random"])


@every
def test_learns_many_classes_from_no_labels(strategy):
    X, y = blobs(600, 8, classes=8)
    project = Project(X, strategy=strategy)
    assert len(set(answer(project, y, 60))) == 60
    assert np.mean(project.predict() == y) > 0.9


@every
def test_ten_classes_of_digits_from_no_labels(strategy):
    X, y = load_digits(return_X_y=True)
    project = Project(X[:1400], strategy=strategy)
    assert len(set(answer(project, y, 100))) == 100
    assert np.mean(project.predict(X[1400:]) == y[1400:]) >= 0.7


@every
def test_a_prediction_is_explained_by_answers_of_its_class(strategy):
    X, y = blobs()
    project = Project(X, strategy=strategy, labels=dict(enumerate(y[:9])))
    assert project.explain(200)[0]["label"] == y[200]


@every
def test_asking_changes_nothing(strategy):
    X, y = blobs(spread=3)
    asked_often, asked_once = Project(X, strategy=strategy), Project(X, strategy=strategy)
    for _ in range(25):
        batch = asked_often.ask(7)
        assert asked_often.ask(7) == batch
        assert asked_once.ask(1) == batch[:1]
        for project in (asked_often, asked_once):
            project.tell(batch[0], y[batch[0]])


@every
def test_a_reopened_project_equals_the_live_one(strategy, tmp_path):
    X, y = blobs(spread=3)
    live = Project(X, tmp_path / "p", strategy=strategy, seed=3, labels={0: 0, 1: 1})
    for step in range(4):
        asked = answer(live, y, 13, batch=1 + step)
        live.skip(live.ask()[0])
        if step == 1:
            live.tell(asked[2], 7)
        if step == 2:
            live.undo()
            shutil.rmtree(tmp_path / "p" / "cache")
        with Project.open(tmp_path / "p") as reopened:
            assert reopened.ask(5) == live.ask(5)
            assert reopened.labels == live.labels
            np.testing.assert_array_equal(reopened.predict_proba(), live.predict_proba())


@every
def test_a_correction_is_as_if_the_answer_had_been_right(strategy):
    X, y = blobs()
    corrected, right = Project(X, strategy=strategy), Project(X, strategy=strategy)
    for row in range(12):
        right.tell(row, y[row])
        corrected.tell(row, 2 if row == 4 else y[row])
    assert corrected.ask(3)
    before = corrected.predict_proba(X[[4]])
    corrected.tell(4, y[4])
    assert corrected.predict_proba(X[[4]])[0, y[4]] > before[0, y[4]]
    assert corrected.ask(5) == right.ask(5)


@every
def test_a_class_first_seen_late(strategy):
    project = Project(np.array([0, 1, 10, 11, 20, 21.0]), strategy=strategy)
    for row, label in [(0, "b"), (2, "c"), (4, "a")]:
        project.tell(row, label)
        assert project.ask()
    assert project.classes == ["b", "c", "a"]
    assert project.predict_proba().shape == (6, 3)
    assert project.predict()[5] == "a"


@every
def test_a_class_of_one(strategy):
    X, y = blobs(classes=2)
    project = Project(X, strategy=strategy, labels={row: "ab"[y[row]] for row in range(20)})
    project.tell(20, "c")
    assert len(project.ask(3)) == 3
    np.testing.assert_allclose(project.predict_proba().sum(axis=1), 1, atol=1e-5)
    assert project.predict_proba().shape == (300, 3)


@every
def test_one_class_so_far_keeps_exploring_and_claims_nothing(strategy):
    project = Project(np.arange(10.0), strategy=strategy)
    answer(project, ["a"] * 10, 3)
    assert len(project.ask(7)) == 7
    assert project.predict_proba([[4.5]]).max() < 0.9
    assert not project.status()["advice"]["stop"]


@every
def test_nothing_left(strategy):
    project = Project([[0, 1], [1, 0], [5, 5]], strategy=strategy)
    assert sorted(project.ask(5)) == [0, 1, 2]
    answer(project, "aba", 3)
    assert project.ask(5) == []
    assert project.status()["advice"]["stop"]


@every
def test_a_whole_pool_is_asked_once_each(strategy):
    X, y = blobs(70, spread=3)
    assert sorted(answer(Project(X, strategy=strategy), y, 100, batch=9)) == list(range(70))


@every
def test_copies_come_last(strategy):
    X = np.repeat([[0.0, 1], [4, 2], [9, 9]], 5, axis=0)
    y = np.repeat([0, 1, 2], 5)
    assert sorted(y[Project(X, strategy=strategy).ask(3)]) == [0, 1, 2]
    asked = answer(Project(X, strategy=strategy), y, 20)
    assert sorted(y[asked[:3]]) == [0, 1, 2]
    assert sorted(asked) == list(range(15))


@informed
def test_the_first_batch_has_one_question_for_each_blob(strategy):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        y = np.repeat(range(4), [40, 30, 20, 10])
        X = np.array([[0, 0], [0, 9], [9, 0], [9, 9]])[y] + 0.1 * rng.normal(size=(100, 2))
        assert sorted(y[Project(X, strategy=strategy, seed=seed).ask(4)]) == [0, 1, 2, 3]


ODD = {
    "one row": np.ones((1, 3)),
    "all equal": np.ones((8, 2)),
    "constant column": np.c_[np.arange(8), np.zeros(8)],
    "huge": np.arange(16.0).reshape(8, 2) * 1e300,
    "tiny": np.arange(16.0).reshape(8, 2) * 1e-300,
    "far from zero": np.arange(8.0) + 1e12,
    "booleans": np.eye(8, dtype=bool),
    "fortran float16": np.asfortranarray(np.arange(16).reshape(8, 2), "f2"),
    "big-endian": np.arange(16, dtype=">f4").reshape(8, 2),
    "pictures": np.arange(8 * 9, dtype="u1").reshape(8, 3, 3),
}


@every
@pytest.mark.parametrize("name", ODD)
def test_odd_arrays(strategy, name):
    X, y = ODD[name], np.arange(8) // 4
    before = X.copy()
    project = Project(X, strategy=strategy)
    assert len(set(answer(project, y, 8, batch=3))) == len(X)
    assert np.isfinite(project.predict_proba(X)).all()
    if name not in ("one row", "all equal"):
        assert list(project.predict(X)[[0, 7]]) == [0, 1]
    np.testing.assert_array_equal(X, before)


class LeastConfident(Strategy):
    def questions(self, turn):
        if turn.answers.class_count > 1:
            yield from turn.predict_proba(self.pool.matrix).max(axis=1).argsort()


def test_a_strategy_of_ones_own(tmp_path):
    X, y = blobs(spread=2)
    project = Project(X, tmp_path / "p", strategy=LeastConfident())
    answer(project, y, 20)
    assert project.ask() == [project.predict_proba().max(axis=1).argmin()]
    assert Project.open(tmp_path / "p", strategy=LeastConfident()).ask(3) == project.ask(3)
    with pytest.raises(ValueError, match="its own strategy, LeastConfident"):
        Project.open(tmp_path / "p").ask()
