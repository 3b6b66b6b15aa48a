"""Saved projects."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from helpers import answer, blobs, write_table

from askless import AsklessError, Project

X, Y = blobs(60)


@pytest.fixture
def saved(tmp_path):
    """A closed project on a CSV file, with three answers."""
    with Project(write_table(tmp_path / "t.csv", X), tmp_path / "p") as project:
        answer(project, Y, 3)
    return tmp_path / "p"


def test_reopening_keeps_answers_with_or_without_the_caches(saved):
    with Project.open(saved) as project:
        expected = project.labels, project.ask(4)
    assert len(expected[0]) == 3
    for damage in (lambda file: None, lambda file: file.write_bytes(b"x"), lambda f: f.unlink()):
        for file in list(saved.rglob("*.npy")):
            damage(file)
        with Project.open(saved) as project:
            assert (project.labels, project.ask(4)) == expected


def test_an_answer_is_on_disk_when_tell_returns(saved):
    script = f"import askless, os; askless.Project.open({str(saved)!r}).tell(7, 'x'); os._exit(9)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert Project.open(saved).labels[7] == "x"


def test_the_log_only_grows(saved):
    with Project.open(saved) as project:
        project.tell(7, "a")
        project.tell(7, "b")
        project.skip(8)
        project.undo()
    with closing(sqlite3.connect(saved / "project.sqlite")) as db:
        kinds = [kind for (kind,) in db.execute("SELECT kind FROM entries ORDER BY position")]
        assert kinds == ["items", *["answer"] * 5, "skip", "undo"]
        with pytest.raises(sqlite3.IntegrityError, match="append only"):
            db.execute("DELETE FROM entries")


def test_two_open_projects_answer_at_once_and_see_each_other(tmp_path):
    projects = [Project(X, tmp_path / "p"), Project.open(tmp_path / "p")]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda row: projects[row % 2].tell(row, Y[row]), range(40)))
    assert projects[0].labels == projects[1].labels == dict(enumerate(Y[:40]))
    assert projects[0].ask(3) == projects[1].ask(3)


def test_a_project_is_never_overwritten(saved):
    with pytest.raises(AsklessError, match="already a project"):
        Project(X, saved)
    with pytest.raises(AsklessError, match="in use"):
        Project(X, saved.parent)
    assert len(Project.open(saved).labels) == 3


def test_a_failed_start_leaves_nothing(tmp_path):
    with pytest.raises(AsklessError):
        Project(X, tmp_path / "p", labels={999: "a"})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("moved", [["p"], ["p", "t.csv"]])
def test_a_project_can_move_with_or_without_its_data(saved, moved):
    (there := saved.parent / "there").mkdir()
    for name in moved:
        shutil.move(saved.parent / name, there)
    shutil.rmtree(there / "p" / "cache")
    assert len(Project.open(there / "p").predict()) == 60


def test_changed_or_missing_data_is_named(saved):
    data = saved.parent / "t.csv"
    data.touch()
    Project.open(saved).close()
    write_table(data, X[::-1])
    with pytest.raises(AsklessError, match=r"t\.csv has changed"):
        Project.open(saved).ask()
    data.unlink()
    with pytest.raises(AsklessError, match="data is missing"):
        Project.open(saved).predict()


def test_a_newer_or_damaged_store_is_named(saved):
    with closing(sqlite3.connect(saved / "project.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(AsklessError, match="newer askless"):
        Project.open(saved)
    (saved / "project.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(AsklessError, match="damaged"):
        Project.open(saved)


def test_a_closed_project_says_so():
    with Project(X) as project:
        pass
    with pytest.raises(AsklessError, match="closed"):
        project.tell(0, "a")


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (["a", "007", "7"], ["a", "007", "7"]),
        ([5, 5, 6], [0, 1, 2]),
        ([0.5, 1.0, 2.0], [0.5, 1.0, 2.0]),
        (pd.MultiIndex.from_product([["w"], [1, 2, 3]]), [("w", 1), ("w", 2), ("w", 3)]),
    ],
)
def test_a_dataframe_is_saved_with_its_ids(index, ids, tmp_path):
    columns = {"x": [1, 2, 9], "gaps": pd.array([1, None, 3]), "note": ["u", None, "w"]}
    frame = pd.DataFrame(columns, index=index)
    live = Project(frame, tmp_path / "p", labels={ids[0]: "a", ids[2]: "b"})
    shutil.rmtree(tmp_path / "p" / "cache")
    reopened = Project.open(tmp_path / "p")
    assert reopened.ask(3) == [ids[1]]
    np.testing.assert_array_equal(reopened.predict_proba(frame), live.predict_proba(frame))
