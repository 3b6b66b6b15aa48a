"""Right answers that the expert picks never make the other labels much worse."""

import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from helpers import answer, blobs, rows_of, run, write_table
from sklearn.datasets import load_digits
from sklearn.tree import DecisionTreeClassifier

from askless import AsklessError, Model, Project

X, CODES = blobs(1500, 6, classes=4, spread=3.2)
TRUE = np.array(["ant", "bee", "cat", "dog"])[CODES]
GUESSED = DecisionTreeClassifier(random_state=0).fit(X[:60], TRUE[:60]).predict(X)


def started(how, path=None):
    if how == "answers":
        answer(project := Project(X, path), TRUE, 50, batch=10)
        return project
    return Project(X, path, guesses=GUESSED if how == "guesses" else dict(enumerate(GUESSED[:900])))


def tell(project, rows, truth=TRUE, **options):
    project.tell_all({int(row): truth[row] for row in rows}, **options)


def gain(project, habit):
    """In points, on the items that never get an answer."""
    before = project.predict() == TRUE
    is_open = ~np.isin(range(len(X)), list(project.labels))
    habit(project, *(np.flatnonzero(is_open & each) for each in (before, ~before)))
    rest = ~np.isin(range(len(X)), list(project.labels))
    return 100 * (np.mean((project.predict() == TRUE)[rest]) - np.mean(before[rest]))


def mend_as_it_goes(project, right, wrong):
    for _ in range(8):
        tell(project, np.flatnonzero(project.predict() != TRUE)[:5])


def confirm_screenfuls(project, right, wrong):
    for _ in range(3):
        tell(project, project.suggestions("bee", 50))


def hunt(project, right, wrong):
    for _ in range(8):
        tell(project, project.ask(10, like="bee"))


def mend_among_the_questions(project, right, wrong):
    tell(project, [row for row in project.ask(200) if row in wrong])


HABITS = {
    "one mend": lambda project, right, wrong: tell(project, wrong[:1]),
    "mends of one class": lambda p, right, wrong: tell(p, wrong[TRUE[wrong] == "bee"][:20]),
    "mends one by one": lambda p, right, wrong: [p.tell(int(r), TRUE[r]) for r in wrong[:15]],
    "every mend": lambda project, right, wrong: tell(project, wrong),
    "every mend of one class": lambda p, right, wrong: tell(p, wrong[TRUE[wrong] == "bee"]),
    "confirmations": lambda p, right, wrong: tell(p, right[TRUE[right] == "bee"][:150]),
    "members of one class": lambda p, right, wrong: tell(p, np.flatnonzero(TRUE == "bee")[-80:]),
    "mends as it goes": mend_as_it_goes,
    "screenfuls": confirm_screenfuls,
    "a hunt": hunt,
    "mends among the questions": mend_among_the_questions,
}


@pytest.mark.parametrize("how", ["guesses", "some guesses", "answers"])
@pytest.mark.parametrize("habit", HABITS)
def test_right_answers_do_no_harm(habit, how):
    assert gain(started(how), HABITS[habit]) > -1.5


@pytest.mark.parametrize("how", ["guesses", "answers"])
def test_mending_to_the_end_never_sets_the_labels_back(how):
    """Late on, most mends undo what earlier ones did, and agree with the first labels."""
    X, truth = load_digits(return_X_y=True)
    X, truth = X[:900, 8:28], truth[:900] % 2
    guesses = DecisionTreeClassifier(random_state=0).fit(X[:150], truth[:150]).predict(X)
    project = Project(X, guesses=guesses if how == "guesses" else None)
    answer(project, truth, 40 * (how == "answers"), batch=10)
    counts, rng = [], np.random.default_rng(0)
    while len(wrong := np.flatnonzero(project.predict() != truth)) and len(counts) < 30:
        counts.append(len(wrong))
        tell(project, rng.permutation(wrong)[:10], truth)
    assert np.diff(counts).max() < 0.03 * len(X) and counts[-1] < 0.2 * counts[0]
    assert project.status(advise=False)["picked"] >= len(project.labels) - 40 * (how == "answers")


def test_mends_mend_their_like():
    assert gain(started("guesses"), lambda project, right, wrong: tell(project, wrong[:60])) > 2


def test_a_few_mends_turn_a_cluster_that_was_all_misjudged_and_leave_the_others():
    X, clusters = blobs(1800, 8, classes=15)
    truth = np.array(["a", "b", "c"])[clusters % 3]
    project = Project(X, guesses=np.where(clusters == 0, "b", truth))
    tell(project, np.flatnonzero(clusters == 0)[:8], truth)
    is_right = project.predict() == truth
    assert is_right[clusters == 0].mean() > 0.9 and is_right[clusters != 0].mean() > 0.995


@pytest.mark.parametrize("how", ["guesses", "answers"])
def test_an_imported_sample_teaches_as_one_that_is_known_to_be_random(how):
    inferred, known = started(how), started(how)
    sample = np.setdiff1d(range(700, 820), list(inferred.labels))
    tell(inferred, sample)
    tell(known, sample, chosen="random")
    assert inferred.status(advise=False)["picked"] == 0
    np.testing.assert_array_equal(inferred.predict_proba(), known.predict_proba())


@pytest.mark.parametrize("kind", ["shuffled", "other words", "by another column"])
def test_an_imported_sample_shows_up_useless_guesses(kind):
    digits, truth = load_digits(return_X_y=True)
    guesses = {
        "shuffled": np.random.default_rng(0).permutation(truth),
        "other words": [f"cluster {each}" for each in np.random.default_rng(0).permutation(truth)],
        "by another column": digits[:, 21].astype(int) % 10,
    }
    project, without = Project(digits, guesses=guesses[kind]), Project(digits)
    for each in (project, without):
        tell(each, np.random.default_rng(1).permutation(len(truth))[:100], truth)
    assert np.mean(project.predict() == truth) > np.mean(without.predict() == truth) - 0.02


def test_examples_that_come_a_class_at_a_time_teach_as_if_they_came_at_once():
    digits, truth = load_digits(return_X_y=True)
    examples = [np.flatnonzero(truth == digit)[:15] for digit in range(10)]
    in_turn, at_once = Project(digits), Project(digits)
    for own in examples:
        tell(in_turn, own, truth)
    tell(at_once, np.concatenate(examples), truth)
    assert np.mean(in_turn.predict() == truth) > np.mean(at_once.predict() == truth) - 0.01


def test_corrections_that_come_with_the_data_are_mends_too():
    wrong = np.flatnonzero(GUESSED != TRUE)[:50]
    project = Project(X, guesses=GUESSED, labels={int(row): TRUE[row] for row in wrong})
    assert np.sum(project.predict() != TRUE) < np.sum(GUESSED != TRUE) - 50


def test_mends_do_no_harm_with_several_labels_an_item():
    rng = np.random.default_rng(0)
    has = rng.random((900, 3)) < 0.35
    features = 3 * has + rng.normal(size=has.shape)
    truth, guesses = (
        [[name for name, flag in zip("abc", row, strict=True) if flag] for row in flags]
        for flags in (has, features > [1.5, 2.4, 0.8])
    )
    project = Project(features, multi_label=True, guesses=guesses)

    def wrong():
        return [at for at, own in enumerate(project.predict()) if own != truth[at]]

    tell(project, (before := wrong())[:40], truth)
    assert len(wrong()) <= len(before) - 40


def test_a_saved_model_and_a_reopened_project_have_the_mends(tmp_path):
    project = started("some guesses", tmp_path / "p")
    before = np.mean(project.predict(X[900:]) == TRUE[900:])
    tell(project, np.flatnonzero((project.predict() != TRUE)[:900]))
    project.export_model(tmp_path / "model.npz")
    model, reopened = Model.load(tmp_path / "model.npz"), Project.open(tmp_path / "p")
    np.testing.assert_allclose(model.predict_proba(X), project.predict_proba(X), atol=2e-3)
    assert np.mean(model.predict(X[900:]) == TRUE[900:]) > before
    np.testing.assert_array_equal(reopened.predict_proba(), project.predict_proba())
    assert reopened.ask(5) == project.ask(5)


def test_questions_after_mends_are_the_same_in_a_reopened_project(tmp_path):
    project = started("answers", tmp_path / "p")
    tell(project, np.flatnonzero(project.predict() != TRUE)[:20])
    for _ in range(8):
        answer(project, TRUE, 1)
        assert Project.open(tmp_path / "p").ask(3) == project.ask(3)


def test_right_mends_are_not_taken_for_slips():
    project = started("guesses")
    tell(project, np.flatnonzero(GUESSED != TRUE)[:40])
    assert np.mean([each["chance"] for each in project.doubtful(40)]) < 0.25


def recorded(place):
    with closing(sqlite3.connect(place / "project.sqlite")) as store:
        return [how for (how,) in store.execute("SELECT chosen FROM entries WHERE row NOT NULL")]


def test_the_log_says_how_each_item_was_chosen_where_that_is_known(tmp_path):
    data, place = write_table(tmp_path / "t.csv", X), tmp_path / "p"
    run("init", data, "--project", place)
    asked = [int(row["id"]) for row in rows_of(run("ask", place, "-n", 12).stdout)]
    pl.DataFrame({"id": asked, "label": TRUE[asked]}).write_csv(sheet := tmp_path / "sheet.csv")
    run("tell", place, sheet)
    project = Project.open(place)
    tell(project, project.suggestions("ant", 2))
    first, second, third = [row for row in range(99) if row not in project.labels][:3]
    project.tell(first, TRUE[first])
    project.export(file := tmp_path / "out.csv")
    edited = pl.when(pl.col("id") == second).then(pl.lit("elk")).otherwise("label")
    pl.read_csv(file).with_columns(label=edited).write_csv(file)
    project.tell_all(file)
    pl.DataFrame({"id": [third], "label": [TRUE[third]]}).write_csv(sheet)
    run("tell", place, sheet, "--chosen", "random")
    assert recorded(place) == [*["asked"] * 12, "sought", "sought", None, "mend", "random"]
    assert "Picked answers" in run("status", place).stdout
    with pytest.raises(AsklessError, match="choose from asked, random"):
        project.tell(9, "ant", chosen="anyhow")
