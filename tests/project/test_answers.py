"""Answers, classes, skips and undo."""

import numpy as np
import pandas as pd
import pytest
from helpers import answer, blobs
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from askless import AsklessError, Project, strategies

LINE = np.arange(10.0)


@pytest.mark.parametrize("labels", [["a", "b"], [3, 7], [False, True], [1, "b"], [True, 2]])
def test_labels_keep_their_type(labels, tmp_path):
    Project(LINE, tmp_path / "p", labels={0: labels[0], 9: labels[1]}).close()
    project = Project.open(tmp_path / "p")
    for found in (project.classes, project.labels.values(), project.predict()[[1, 8]].tolist()):
        assert list(map(repr, found)) == list(map(repr, labels))


def test_a_files_three_and_pythons_three_are_one_class(write):
    project = Project(LINE, labels={0: np.int64(3), 1: True})
    project.tell_all(write("id,label\n2,3\n3,3.0\n4,TRUE\n5,007\n6,\n"))
    assert project.labels == {0: 3, 1: True, 2: 3, 3: 3, 4: True, 5: "007"}


def test_positions_are_not_taken_for_ids():
    frame = pd.DataFrame({"x": LINE[:5]}, index=[50, 40, 30, 20, 10])
    assert sorted(Project(frame, labels={50: "a", 30: "b"}).ask(5)) == [10, 20, 40]


def test_twins_keep_their_own_answers_and_the_conflict_is_shown():
    frame = pd.DataFrame({"x": [1, 1, 5], "y": [1, 1, 5]}, index=["p", "q", "r"])
    project = Project(frame, labels={"p": "a", "q": "b"})
    assert list(project.predict()[:2]) == ["a", "b"]
    assert project.status()["conflicts"] == [["p", "q"]]


def test_an_unused_class_keeps_its_place(tmp_path):
    Project(LINE, tmp_path / "p", classes=["A", "B", "C"], labels={0: "C", 9: "B"}).close()
    project = Project.open(tmp_path / "p")
    assert project.classes == ["A", "B", "C"]
    assert list(project.predict_proba()[[1, 8]].argmax(axis=1)) == [2, 1]


def test_renaming_onto_a_class_merges_them_and_can_be_undone():
    project = Project(LINE, labels={0: "cta", 1: "cat", 9: "dog"})
    assert project.predict_proba().shape == (10, 3)
    project.rename("cta", "cat")
    assert (project.classes, project.labels[0]) == (["cat", "dog"], "cat")
    assert project.predict_proba().shape == (10, 2)
    project.rename("cat", "lynx")
    assert project.classes == ["lynx", "dog"]
    project.undo()
    project.undo()
    assert project.classes == ["cta", "cat", "dog"]


def test_a_corrected_slip_leaves_no_class_behind():
    project = Project(LINE, labels={0: "cta", 9: "dog"})
    project.tell(0, "cat")
    assert sorted(project.classes) == ["cat", "dog"]


def test_undo_goes_back_step_by_step():
    project = Project(LINE, labels={0: "a"})
    first = project.ask(3)
    project.tell(5, "b")
    project.tell(5, "c")
    project.skip(7)
    assert (project.undo().item, project.skipped) == (7, [])
    assert (project.undo().item, project.labels) == (5, {0: "a", 5: "b"})
    assert (project.undo().item, project.ask(3)) == (5, first)
    with pytest.raises(AsklessError, match="nothing to undo"):
        project.undo()


def test_skipped_items_return_on_request():
    project = Project(LINE[:3])
    project.skip(1)
    assert sorted(project.ask(5)) == [0, 2]
    project.unskip()
    assert sorted(project.ask(5)) == [0, 1, 2]


def test_a_step_repeated_with_its_key_is_saved_once():
    project = Project(LINE)
    for _ in range(2):
        project.tell(1, "a", key="first")
        project.tell(2, "b", key="second")
        project.undo(of="first", key="third")
    assert project.labels == {2: "b"}


@pytest.mark.parametrize(
    "learner",
    [make_pipeline(StandardScaler(), LogisticRegression()), SVC(), RandomForestClassifier(10)],
)
def test_a_learner_of_ones_own(learner, tmp_path):
    X, y = blobs()
    project = Project(X, tmp_path / "p", learner=learner)
    answer(project, y, 30)
    assert np.mean(project.predict(X) == y) > 0.9
    reopened = Project.open(tmp_path / "p", learner=learner)
    np.testing.assert_array_equal(reopened.predict_proba(), project.predict_proba())
    with pytest.raises(AsklessError, match="its own learner"):
        Project.open(tmp_path / "p").predict()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.tell(10, "a"), "No item has the id '10'"),
        (lambda p: p.tell(-1, "a"), "No item"),
        (lambda p: p.tell(1.5, "a"), "No item"),
        (lambda p: p.skip("x"), "No item"),
        (lambda p: p.tell(1, " "), "as a label"),
        (lambda p: p.tell(1, None), "as a label"),
        (lambda p: p.tell(1, float("nan")), "as a label"),
        (lambda p: p.tell(1, ["a", "b"]), "one class"),
        (lambda p: p.tell(1, "a" * 501), "Shorten"),
        (lambda p: p.tell_all({1: "a", 99: "b"}), "No item"),
        (lambda p: p.ask(-1), "whole number"),
        (lambda p: p.predict(), "answer a few"),
        (lambda p: p.rename("a", "b"), "no classes"),
        (lambda p: Project(LINE, strategy="best"), "choose from"),
        (lambda p: Project(LINE, strategy=3), "strategy's name"),
        (lambda p: Project(LINE, learner="svm"), "scikit-learn classifier"),
        (lambda p: Project(LINE, seed=-1), "seed"),
        (lambda p: Project(LINE, classes="a,b"), "as a list"),
        (lambda p: Project([]), "no rows"),
        (lambda p: Project([["a", "b"]]), "not rows of numbers"),
        (lambda p: Project({"area": [1, 2]}), "DataFrame"),
        (lambda p: Project([[1], [2, 3]]), "not rows of numbers"),
        (lambda p: Project(LINE, labels={0: "a"}).predict([[1, 2]]), "has 2 columns"),
        (lambda p: strategies.PBAC(epsilon=2), "at most 1"),
        (lambda p: strategies.PBAC(radius=0), "radius"),
        (lambda p: strategies.Synthesis(search="fast"), "choose from"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(call, message):
    project = Project(LINE)
    before = project.status(), project.ask(3)
    with pytest.raises(AsklessError, match=message) as raised:
        call(project)
    assert "\n" not in str(raised.value)
    assert (project.status(), project.ask(3)) == before
