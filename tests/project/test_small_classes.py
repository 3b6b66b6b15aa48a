"""Advice, aims, audits and confidence that are right for each class, and not only on average."""

import re

import numpy as np
import pytest
from helpers import answer, blobs, run, write_table
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score

from askless import Project
from askless.quality.classes import ClassSizes, shortfalls

TRUE = np.array(["kept"] * 45 + ["dropped"] * 1455)


def review(apart=1.0, seed=0):
    X = np.random.default_rng(seed).normal(size=(1500, 20))
    X[:45, :6] += apart
    return X


def audit(project, count, truth=TRUE):
    project.tell_all({item: truth[item] for item in project.audit(count)})


@pytest.mark.parametrize("seed", range(3))
def test_advice_waits_for_a_small_class_and_then_names_it(seed):
    project, reasons = Project(review(seed=seed), seed=seed), []
    answer(project, TRUE, 100, batch=10)
    while not (advice := project.advice()).stop:
        reasons.append(advice.reason)
        answer(project, TRUE, 50, batch=10)
    assert any(re.search(r"label kept, and \d+ to \d+ more", reason) for reason in reasons)
    assert np.mean(project.predict()[:45] == "kept") >= 0.8
    assert "kept" in advice.reason and "only an audit" in advice.reason


def test_advice_heeds_an_audit_even_after_its_release(tmp_path):
    """Half of the small class looks just like the large one, which no model could suspect."""
    X, truth = blobs(1200, classes=2)[0], np.where(np.arange(1200) % 2, "common", "rare")
    truth[200::2], X[200::2] = "common", X[201::2] + 0.01
    truth[1:200:2] = "rare"
    project = Project(X, tmp_path / "p")
    project.tell_all({row: truth[row] for row in [*range(0, 60, 2), *range(301, 700, 2)]})
    assert project.advice().stop
    audit(project, 300, truth)
    assert not project.advice().stop
    assert re.search(
        r"By the audit, the labels miss about \d+ items of rare", project.advice().reason
    )
    project.report(tmp_path / "report.html")
    assert "was to stop" not in (tmp_path / "report.html").read_text()
    project.release_audit()
    assert not project.advice().stop and "rare" in project.advice().reason
    # However sure the model has become, the class is as large as the audit found.
    counts = np.array([1140, 60])
    sure = ClassSizes(["common", "rare"], counts, counts, counts, 0 * counts, 1200, 0)
    (said,) = shortfalls(sure, project.accuracy(), is_released=True)
    assert re.match(r"An audit showed that rare has at least 1\d\d items, and only 60", said)


def test_a_declared_class_that_has_no_answer_is_looked_for_and_then_named():
    X, y = blobs(1000, classes=2)
    project = Project(X, classes=[0, 1, "unseen"])
    answer(project, y, 80, batch=10)
    assert not project.advice().stop and "No answer has unseen" in project.advice().reason
    answer(project, y, 300, batch=50)
    assert project.advice().stop and "No item has been found of unseen" in project.advice().reason


def test_where_small_classes_are_known_a_large_one_is_searched_for_more():
    X, y = blobs(1200, classes=60)
    y = np.where(y < 3, y, 3)
    X[y == 3] = np.random.default_rng(0).normal(size=(np.sum(y == 3), 5))
    project = Project(X)
    project.tell_all({row: y[row] for row in range(1200) if y[row] < 3 or row < 30})
    assert "could still be hidden among those labelled 3" in project.advice().reason


def test_an_aim_says_what_it_does_not_protect():
    project = Project(review(0.8))
    assert "will not protect a class of 75 items" in project.aim(0.95).reason
    project.tell_all({row: TRUE[row] for row in range(42, 142)})
    assert "Labelling every item dropped would about meet this aim" in project.aim(0.96).reason
    while not (advice := project.advice()).stop:
        answer(project, TRUE, 20, batch=20)
    assert "It does not protect kept" in advice.reason
    X, y = blobs(600)
    answer(even := Project(X), y, 20)
    assert even.aim(0.95).note == ""


def test_an_audit_gives_the_exported_labels_figures_first(tmp_path):
    project = Project(write_table(tmp_path / "t.csv", review()), tmp_path / "p")
    project.tell_all({row: TRUE[row] for row in [*range(30), *range(100, 500)]})
    audit(project, 500)
    labels, found = project.predict(), project.accuracy()
    at = found.classes.index("kept")
    for figures, truth in (
        (found.exported.recall, np.mean(labels[:45] == "kept")),
        (found.exported.precision, np.mean(TRUE[labels == "kept"] == "kept")),
    ):
        assert figures[at].interval[0] <= truth <= figures[at].interval[1]
    assert found.exported.recall[at].estimate > found.recall[at].estimate + 0.1
    said = run("accuracy", project.path).stdout
    assert said.index(str(found.exported.recall[at])) < said.index("The model's alone")
    assert "weight each item" in said


def test_with_the_hard_items_skipped_there_is_only_a_range(tmp_path):
    X, y = blobs(1500, 4, spread=3)
    errors = []
    for seed in range(6):  # One audit of 200 is itself out by about 0.03.
        answer(project := Project(X, tmp_path / str(seed), seed=seed), y, 30)
        is_wrong, drawn = project.predict() != y, project.audit(200)
        project.tell_all({i: y[i] for i in drawn if not is_wrong[i] or i == drawn[-1]})
        found = project.accuracy()
        assert all(each.is_range for each in [found, found.model, *found.exported.precision])
        errors.append(abs(found.estimate - np.mean(project.predict() == y)))
    assert np.mean(errors) < 0.04
    project.report(tmp_path / "report.html")
    for said in (run(command, project.path).stdout for command in ("accuracy", "status")):
        assert f"{found.interval[0]:.1%} to" in said and not re.search(r"% \(", said)


def test_without_its_data_a_project_does_not_deny_its_audit(tmp_path):
    project = Project(data := write_table(tmp_path / "t.csv", review()), tmp_path / "p")
    answer(project, TRUE, 20, batch=10)
    audit(project, 40)
    data.rename(away := tmp_path / "away")
    assert "An audit has 40 answers" in run("status", project.path).stdout
    away.rename(data)
    project.release_audit()
    data.unlink()
    assert "Audited accuracy" in run("status", project.path).stdout


def test_confidence_tells_two_classes_that_overlap_from_two_that_are_clean():
    gaps, areas = [], []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        y, centres = rng.integers(4, size=1200), 2.2 * rng.normal(size=(4, 10))
        centres[1] = centres[0] + 0.3
        answer(project := Project(centres[y] + rng.normal(size=(1200, 10))), y, 150, batch=3)
        rest = np.setdiff1d(range(1200), list(project.labels))
        labels, confidence = project.predict()[rest], project.predict_proba().max(axis=1)[rest]
        is_right = labels == y[rest]
        gaps.append([np.mean((confidence - is_right)[labels == each]) for each in range(4)])
        areas.append(roc_auc_score(is_right, confidence))
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.1 and np.mean(areas) > 0.8


@pytest.mark.filterwarnings("ignore::askless.AsklessWarning")
def test_few_items_of_unknown_classes_get_a_high_confidence():
    (X, y), sure = load_digits(return_X_y=True), []
    for unknown in ([0, 4, 8], [1, 5, 9], [2, 3, 7]):
        is_known = ~np.isin(y, unknown)
        answer(project := Project(X[is_known]), y[is_known], 150, batch=5)
        sure.append(np.mean(project.predict_proba(X[~is_known]).max(axis=1) > 0.8))
    assert np.mean(sure) < 0.2
