"""Starting from another model's guesses, or from an old column of labels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import answer, blobs, rows_of, run
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from askless import AsklessError, Model, Project

NAMES = np.array(["ant", "bee", "cat", "dog"])
X, CODES = blobs(1200, classes=4, spread=1.6)
TRUE = NAMES[CODES]


def spoilt():
    """A twentieth wrong at random, and as many of the ants at one end taken for bees."""
    rng, codes = np.random.default_rng(1), CODES.copy()
    codes[np.flatnonzero(CODES == 0)[np.argsort(X[CODES == 0, 0])[:60]]] = 1
    some = rng.choice(np.flatnonzero(codes == CODES), 60, replace=False)
    codes[some] = (codes[some] + rng.integers(1, 4, 60)) % 4
    return NAMES[codes]


GUESSED = spoilt()
TABLE = pl.DataFrame(X).with_columns(old=GUESSED, p=np.where(GUESSED == TRUE, 0.9, 0.8))
WITH_IDS = TABLE.with_columns(id="item" + pl.int_range(pl.len()).cast(pl.String))


def guesses_of(project, folder):
    project.export(folder / "out.csv")
    return pl.read_csv(folder / "out.csv")["guess"].to_list()


@pytest.mark.parametrize("others", [0, 3])
def test_confirming_many_items_of_one_class_does_not_turn_the_rest_into_it(others):
    truth = np.where(CODES < 2, "near", "far")
    project = Project(X, guesses=dict(enumerate(truth[:300])))
    before = project.predict() == truth
    confirmed = np.flatnonzero(before & (truth == "near"))[-180:]
    project.tell_all({item: truth[item] for item in [*range(others), *confirmed.tolist()]})
    assert np.mean(project.predict() == truth) > before.mean() - 0.02


def test_guesses_predict_and_are_never_answers(tmp_path):
    project = Project(TABLE, guesses="old", guess_confidence="p")
    assert project.predict().tolist() == GUESSED.tolist()
    assert project.labels == {} and not project.advice().stop
    assert {"old", "p"}.isdisjoint(project.reading["features"])
    assert {"old", "p"}.isdisjoint([*project.sheet([0]).columns])
    assert len(project.ask(1200)) == 1200
    assert "No answer has checked" in project.export(tmp_path / "out.csv")[0]
    table = pl.read_csv(tmp_path / "out.csv")
    assert set(table["source"]) == {"model"} and table["confidence"].max() < 0.9
    assert project.tell_all(tmp_path / "out.csv") == 0


def test_random_and_systematic_errors_are_mended_and_listed(tmp_path):
    project = Project(X, guesses=GUESSED)
    answer(project, TRUE, 40)
    assert np.sum(project.predict() != TRUE) < 25 < 120 == np.sum(GUESSED != TRUE)
    found = project.overruled()
    assert [each["id"] for each in found if each["label"] == each["guess"]] == []
    assert len(found) == np.sum(project.predict() != GUESSED)
    assert [each["confidence"] for each in found] == sorted(e["confidence"] for e in found)[::-1]
    project.export(tmp_path / "out.csv", overruled=True, columns=True)
    table = pl.read_csv(tmp_path / "out.csv")
    assert table["id"].to_list() == [each["id"] for each in found] and table["overruled"].all()
    assert table["guess"].to_list() == GUESSED[table["id"]].tolist()


def test_useless_guesses_cost_next_to_nothing():
    hard = blobs(600, classes=4, spread=3)[0]

    def accuracy(seed, shuffled):
        guesses = np.random.default_rng(seed).permutation(TRUE[:600]) if shuffled else None
        answer(project := Project(hard, guesses=guesses, seed=seed), TRUE, 50)
        return np.mean(project.predict() == TRUE[:600])

    with_them, without = (np.mean([accuracy(seed, s) for seed in range(4)]) for s in (True, False))
    assert with_them > without - 0.015


def test_guesses_in_other_words_are_learnt():
    noise = np.random.default_rng(0).normal(size=(400, 3))
    project = Project(noise, guesses=[f"cluster {code}" for code in CODES[:400]])
    answer(project, TRUE, 40)
    assert np.mean(project.predict() == TRUE[:400]) > 0.98


def test_an_audit_measures_the_guesses():
    project = Project(X, guesses=GUESSED)
    answer(project, TRUE, 30)
    project.tell_all({item: TRUE[item] for item in project.audit(200)})
    found = project.accuracy().guesses
    assert found.interval[0] < 0.9 < found.interval[1] < found.interval[0] + 0.15
    worst = found.mistakes[0]
    assert (worst.true, worst.guess) == ("ant", "bee")
    assert worst.interval[0] < np.mean(GUESSED[TRUE == "ant"] == "bee") < worst.interval[1]
    project.release_audit()
    assert project.accuracy().guesses == found


def test_an_aim_starts_from_guesses_and_new_ones_withdraw_its_promise():
    costs = []
    for seed in range(5):  # One error in an audit costs 50 more answers.
        project = Project(X, guesses=GUESSED, seed=seed)
        project.aim(0.95)
        while not project.advice().stop:
            answer(project, TRUE, 5, batch=5)
        assert np.mean(project.predict() == TRUE) >= 0.95
        costs.append(len(project.labels))
    assert np.mean(costs) < 200
    project.update(guesses=GUESSED[::-1])
    assert not project.advice().stop


HALF = [name if at % 3 else None for at, name in enumerate(GUESSED.tolist())]
BY_ID = {f"item{at}": name for at, name in enumerate(HALF) if name}
SHEET = pl.DataFrame({"id": list(BY_ID), "Label": list(BY_ID.values())})[::-1]


@pytest.mark.parametrize(
    "form",
    [
        lambda file: HALF,
        lambda file: pd.Series(HALF),
        lambda file: pd.Series(BY_ID)[::-1],
        lambda file: [name.upper() + " " if name else "NA" for name in HALF],
        lambda file: [
            name and (f"**{name}**" if at % 2 else f"{name}.") for at, name in enumerate(HALF)
        ],
        lambda file: BY_ID,
        lambda file: SHEET,
        lambda file: SHEET.write_csv(file, separator=";") or file,
        lambda file: pl.DataFrame({"reply": HALF}),
    ],
)
def test_each_form_gives_the_same_guesses(form, tmp_path):
    WITH_IDS.drop("old", "p").write_csv(data := tmp_path / "t.csv")
    project = Project(data, classes=NAMES, guesses=form(tmp_path / "g.csv"))
    assert guesses_of(project, tmp_path) == HALF
    has_one = np.arange(1200) % 3 > 0
    # With no answers, items like the misjudged ants are misjudged too, by any local method.
    peer = KNeighborsClassifier(15).fit(X[has_one], GUESSED[has_one]).score(X[::3], TRUE[::3])
    assert np.mean(project.predict()[::3] == TRUE[::3]) > peer - 0.02


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"guesses": "nowhere"}, "no column or file"),
        ({"guesses": HALF[:5]}, "5 guesses for 1,200"),
        ({"guesses": [None] * 1200}, "no guess"),
        ({"guesses": "p"}, "are numbers"),
        ({"guesses": {5000: "ant"}}, "No item has the id"),
        ({"guess_confidence": "p"}, "give guesses= too"),
        ({"guesses": "old", "guess_confidence": "old"}, "as numbers"),
        ({"guesses": "old", "label_column": "old"}, "either answers or guesses"),
        ({"guesses": "old", "learner": SVC()}, "own learner"),
        ({"guesses": [["ant", "bee"]] * 1200}, "multi_label=True"),
        ({"guesses": pl.DataFrame({"id": [1, 1], "guess": ["a", "b"]})}, "two different"),
    ],
)
def test_bad_guesses_are_refused(options, words):
    with pytest.raises(AsklessError, match=words):
        Project(TABLE, **options)


def test_stray_replies_are_counted_and_make_no_class():
    project = Project(X, classes=NAMES, guesses=["I cannot tell.", *GUESSED[1:]])
    assert project.classes == NAMES.tolist() and project.progress()["guessed"] == 1199
    assert "Left out 1 guessed label" in " ".join(project.reading["notes"])


def test_later_guesses_join_earlier_ones_and_can_be_undone(tmp_path):
    project = Project(X, tmp_path / "p", strategy="pbac")
    answer(project, TRUE, 8)
    project.update(guesses={0: "ant", 1: "bee"})
    project.update(guesses={1: "cat", 2: "dog"}, guess_confidence={2: 0.4}, who="Ann")
    assert guesses_of(Project.open(tmp_path / "p"), tmp_path)[:4] == ["ant", "cat", "dog", None]
    assert str(project.undo()) == "Ann's guesses from Python"
    assert guesses_of(project, tmp_path)[:3] == ["ant", "bee", None]
    assert len(project.ask(3, like="bee")) == 3
    project.update(guesses="none")
    assert project.progress()["guessed"] == 0


@pytest.mark.parametrize("how", ["undone", "withdrawn"])
def test_guesses_that_are_taken_back_are_no_longer_used(how):
    answer(project := Project(X), TRUE, 20)
    before = project.predict_proba(), project.ask(3)
    project.update(guesses=GUESSED)
    project.predict()
    project.undo() if how == "undone" else project.update(guesses="none")
    assert (project.predict_proba() == before[0]).all() and project.ask(3) == before[1]


def test_guesses_follow_classes_and_items(tmp_path):
    WITH_IDS[:800].write_csv(data := tmp_path / "a.csv")
    project = Project(data, tmp_path / "p", guesses="old", guess_confidence="p")
    project.rename("ant", "emmet")
    project.rename("bee", "cat")
    project.remove_class("dog")
    now = [{"ant": "emmet", "bee": "cat", "cat": "cat"}.get(name) for name in GUESSED]
    WITH_IDS[:800][::-1].write_csv(data)
    project.update()
    WITH_IDS[800:].write_csv(more := tmp_path / "b.csv")
    project.add(more)
    assert guesses_of(project, tmp_path) == now[:800][::-1] + now[800:]
    assert sorted(project.classes) == ["cat", "emmet"]
    project.undo()
    assert guesses_of(project, tmp_path) == now[:800][::-1]


def test_guesses_by_id_follow_an_edit_and_those_by_position_are_given_up(tmp_path):
    for name, table in {"ids": WITH_IDS, "rows": TABLE}.items():
        table.drop("old").write_csv(data := tmp_path / f"{name}.csv")
        project = Project(data, tmp_path / name, guesses=HALF)
        table.drop("old")[::-1].write_csv(data)
        notes = " ".join(project.update()["notes"])
        if name == "ids":
            assert guesses_of(project, tmp_path) == HALF[::-1]
        else:
            assert "give them again" in notes and not project.progress()["guessed"]


def test_a_reopened_project_and_a_bundle_agree_with_the_live_one(tmp_path):
    live = Project(TABLE[:900], tmp_path / "p", guesses="old", guess_confidence="p")
    answer(live, TRUE, 25)
    again = Project.open(tmp_path / "p")
    assert again.ask(5) == live.ask(5) and (again.predict_proba() == live.predict_proba()).all()
    live.export_model(tmp_path / "m.npz")
    for new in (TABLE[900:], TABLE[900:].drop("old")):
        shares = Model.load(tmp_path / "m.npz").predict_proba(new)
        assert shares == pytest.approx(live.predict_proba(new), abs=0.02)
        assert np.mean(live.predict(new) == TRUE[900:]) > 0.93


def test_from_the_command_line(tmp_path):
    TABLE.drop("old").write_csv(data := tmp_path / "t.csv")
    TABLE.select(guess="old", confidence="p").write_csv(tmp_path / "g.csv")
    said = run("init", data, "--ignore", "p", "--guesses", tmp_path / "g.csv").stderr
    assert "1,200 items of 1,200 came with a guess" in said
    drawn = [int(row["id"]) for row in rows_of(run("audit", data, "-n", 60).stdout)]
    Project.open(f"{data}.askless").tell_all({item: TRUE[item] for item in drawn})
    assert "The guesses themselves: " in run("accuracy", data).stdout
    run("report", data, "-o", tmp_path / "r.html")
    assert "guesses' own accuracy" in (tmp_path / "r.html").read_text()
