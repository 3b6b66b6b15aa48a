import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import blobs, rows_of, run, write_table
from sklearn.datasets import load_digits
from sklearn.metrics import balanced_accuracy_score, f1_score

from askless import Project
from askless.simulate import measure
from askless.strategies import Synthesis


def test_rounds_of_ask_and_tell_label_the_digits(tmp_path):
    X, y = load_digits(return_X_y=True)
    write_table(tmp_path / "d.csv", X)
    assert "1,797 items" in run("init", "d.csv", "--project", "p", cwd=tmp_path).stderr
    for _ in range(5):
        asked = rows_of(run("ask", "p", "-n", 20, cwd=tmp_path).stdout)
        assert [row["label"] for row in asked] == [""] * 20
        filled = "".join(f"{row['id']},{y[int(row['id'])]}\n" for row in asked)
        (tmp_path / "answers.csv").write_text("id,label\n" + filled)
        run("tell", "p", "answers.csv", cwd=tmp_path)
    run("export", "p", "-o", "out.csv", cwd=tmp_path)
    rows = rows_of((tmp_path / "out.csv").read_text())
    assert [int(row["id"]) for row in rows] == list(range(len(X)))
    assert sum(row["source"] == "expert" for row in rows) == 100
    assert np.mean([int(row["label"]) for row in rows] == y) >= 0.85
    assert json.loads(run("status", "p", "--json", cwd=tmp_path).stdout)["answered"] == 100


def test_a_new_process_asks_and_predicts_as_this_one_does(tmp_path):
    X, y = blobs(spread=3)
    X[5, 2] = np.nan
    data = write_table(
        tmp_path / "t.csv", X, [label if row < 9 else "" for row, label in enumerate(y)]
    )
    options = ["--label", "label", "--seed", 4, "--strategy", "synthesis", "--set", "reach=0.25"]
    assert "1 in c2" in run("init", data, *options).stderr
    here = Project(data, label_column="label", seed=4, strategy=Synthesis(reach=0.25))
    assert [int(row["id"]) for row in rows_of(run("ask", data, "-n", 6).stdout)] == here.ask(6)
    run("predict", data, data, "-o", tmp_path / "out.csv")
    predicted = [int(row["label"]) for row in rows_of((tmp_path / "out.csv").read_text())]
    assert predicted == list(here.predict(data))


def test_rename_undo_and_skipped(tmp_path):
    project = Project(np.arange(6.0), tmp_path / "p", labels={0: "cta", 5: 2})
    project.skip(3)
    assert rows_of(run("ask", project.path, "--skipped").stdout)[0]["id"] == "3"
    run("rename", project.path, "cta", "2")
    assert project.labels == {0: 2, 5: 2}
    run("undo", project.path)
    assert "1  cta" in run("status", project.path).stdout


def test_simulate_gives_a_curve_and_a_plot(tmp_path):
    write_table(tmp_path / "t.csv", *blobs(200))
    done = run("simulate", "t.csv", "--label", "label", "--budget", 62, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (result["pool"], result["test"]) == (150, 50)
    assert [point["labels"] for point in result["curve"]] == [*range(5, 61, 5), 62]
    assert result["curve"][-1]["accuracy"] > 0.9
    assert (tmp_path / "learning-curve.png").read_bytes().startswith(b"\x89PNG")


def test_simulate_compares_strategies_over_repeats(tmp_path):
    write_table(tmp_path / "t.csv", *blobs(200, spread=4))
    options = "--budget 10 --strategy auto,pbac --strategy random --repeats 3 --metric macro_f1"
    done = run("simulate", "t.csv", "--label", "label", *options.split(), "--json", cwd=tmp_path)
    curves = json.loads(done.stdout)["curves"]
    assert list(curves) == ["auto", "pbac", "random"]
    assert 0 < curves["random"][-1]["balanced_accuracy_sd"] < curves["random"][-1]["macro_f1"]


def test_simulated_measures_equal_scikit_learns():
    truth, predicted = np.random.default_rng(0).choice(3, (2, 99), p=[0.7, 0.2, 0.1])
    found = measure(truth, predicted)
    assert found["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, predicted))
    assert found["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))


def test_outliers_and_explain(tmp_path):
    project = Project([0, 0.1, 0.2, 1, 1.1, 1.2, 9], tmp_path / "p", labels={0: "a", 3: "b"})
    assert rows_of(run("outliers", project.path, "-n", 1).stdout)[0]["id"] == "6"
    assert run("explain", project.path, 1).stdout.splitlines()[0].endswith("item 0, answered a")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("init none.csv", "There is no file"),
        ("init t.csv --project p", "already a project"),
        ("init t.csv --strategy best", "no strategy 'best'"),
        ("init t.csv --strategy pbac --set epsilon=7", "at most 1"),
        ("init t.csv --strategy pbac --set colour=7", "no pbac setting"),
        ("init t.csv --id name", "no column 'name'"),
        ("ask nowhere", "no project"),
        ("tell p t.csv", "needs the columns id and label"),
        ("tell p unknown.csv", "No item has the id '9'"),
        ("export p -o out.csv", "answer a few"),
        ("label unknown.csv --project p --port 0", "other data"),
        ("simulate t.csv --label b --budget 0", "budget"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(args, message, write, tmp_path):
    project = Project(write("a,b\n1,2\n3,4\n5,6\n7,8\n"), tmp_path / "p")
    write("id,label\n0,a\n9,b\n", "unknown.csv")
    before = sorted(tmp_path.iterdir())
    done = run(*args.split(), cwd=tmp_path, ok=False)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert (sorted(tmp_path.iterdir()), project.labels) == (before, {})


def test_help_imports_nothing_heavy():
    script = "import sys, askless.cli; print({'numpy', 'polars', 'fastapi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
