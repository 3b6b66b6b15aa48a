"""Pools that grow, and pools that stay on disk."""

import shutil

import numpy as np
import polars as pl
import pytest
from helpers import answer, blobs, run
from hypothesis import given
from hypothesis import strategies as st

from askless import AsklessError, Project
from askless.cache import shards
from askless.features import Transform
from askless.project.data import items
from askless.rows import DiskRows

X, Y = blobs(600)


def write_plate(file, rows, start):
    pl.DataFrame(rows).with_columns(
        id=pl.Series([f"c{start + at}" for at in range(len(rows))])
    ).write_parquet(file)
    return file


def shards_of(folder):
    return {
        file: file.stat().st_mtime_ns for file in (folder / "cache" / "features").rglob("*.npy")
    }


def test_added_items_keep_the_answers_and_the_old_features(tmp_path):
    project = Project(write_plate(tmp_path / "1.parquet", X[:400], 0), tmp_path / "p")
    answer(project, {f"c{at}": label for at, label in enumerate(Y)}, 10)
    labels, shards = project.labels, shards_of(project.path)
    said = run("add", project.path, write_plate(tmp_path / "2.parquet", X[400:], 400)).stderr
    assert "Added 200 items; 600 in all" in said
    assert "unlike" not in said
    assert project.labels == labels
    assert shards.items() < shards_of(project.path).items()
    assert list(project.predict()) == list(Y)
    assert len(list((project.path / "cache").glob("index-*"))) == 1
    assert (
        "files that the project has"
        in run("add", project.path, tmp_path / "2.parquet", ok=False).stderr
    )
    with pytest.raises(AsklessError, match="repeats the id 'c5'"):
        project.add(write_plate(tmp_path / "3.parquet", X[:1], 5))
    assert project.progress()["items"] == 600
    assert project.undo().what == "addition of 200 items from 2.parquet"
    assert (project.progress()["items"], project.labels) == (400, labels)


@pytest.mark.parametrize("strategy", ["auto", "random"])
def test_items_unlike_the_old_are_named_and_asked_first(strategy):
    project = Project(X, strategy=strategy)
    answer(project, Y, 10)
    added = project.add(np.vstack([X[:150] + 0.01, X[:50] + 30]))
    assert added["unfamiliar"] == 0.25
    assert min(project.ask(4)) >= 750


@given(st.lists(st.integers(0, 29)) | st.slices(30) | st.integers(0, 29))
def test_rows_on_disk_are_indexed_as_an_array_is(tmp_path_factory, index):
    array, folder = np.arange(90, dtype="f2").reshape(30, 3), tmp_path_factory.getbasetemp()
    for at, part in enumerate(np.split(array, [7, 8])):
        np.save(folder / f"{at}.npy", part)
    index = np.array(index, int) if isinstance(index, list) else index
    np.testing.assert_array_equal(
        DiskRows([folder / f"{at}.npy" for at in range(3)])[index], array[index]
    )


def test_a_pool_in_many_shards_behaves_as_one_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "NUMBERS_IN_A_SHARD", 9000)
    X, y = blobs(5000, spread=2)
    for at, part in enumerate(np.split(X, 4)):
        pl.DataFrame(part).write_parquet(tmp_path / f"{at}.parquet")
    on_disk, in_memory = Project(tmp_path, tmp_path / "p"), Project(X)
    assert answer(on_disk, y, 30) == answer(in_memory, y, 30)
    on_disk.export(tmp_path / "out.csv.gz", columns=True)
    table = pl.read_csv(tmp_path / "out.csv.gz")
    assert table["label"].to_list() == list(in_memory.predict())
    np.testing.assert_array_equal(table["column_4"], X[:, 4])


def test_a_small_addition_to_a_large_pool_is_indexed_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(items, "FEWEST_ROWS_IN_A_BASE", 5000)
    monkeypatch.setattr(shards, "NUMBERS_IN_A_SHARD", 9000)
    (X, y), place = blobs(6000, spread=2), tmp_path / "p"
    answer(project := Project(X, place), y, 20)
    (base,) = (place / "cache").glob("index-*")
    before = {file: file.stat().st_mtime_ns for file in base.rglob("*.npy")}
    for shift in (40, -40):  # What was indexed for the first must not serve for the second.
        project.add(np.r_[X[:100] + 0.01, X[100:130] + shift])
        project.tell(6100, "far")
        found = project.ask(20, like="far")
        assert min(found) > 6100 and Project.open(place).ask(20, like="far") == found
        assert {file: file.stat().st_mtime_ns for file in before} == before
        asked, _ = project.ask(10), project.close()
        shutil.copytree(
            place, copy := tmp_path / str(shift), ignore=shutil.ignore_patterns("index-*")
        )
        assert Project.open(copy).ask(10) == asked
        (project := Project.open(place)).undo()
        project.undo()


def test_an_interrupted_start_or_add_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "NUMBERS_IN_A_SHARD", 500)
    encode, made = Transform.__call__, []

    def interrupted(transform, source):
        made.append(len(source))
        if len(made) in (3, 7):
            raise KeyboardInterrupt
        return encode(transform, source)

    monkeypatch.setattr(Transform, "__call__", interrupted)
    first, second = (
        write_plate(tmp_path / "1.parquet", X[:400], 0),
        write_plate(tmp_path / "2.parquet", X[400:], 400),
    )
    with pytest.raises(KeyboardInterrupt):
        Project(first, tmp_path / "p")
    project = Project.open(tmp_path / "p")
    with pytest.raises(KeyboardInterrupt):
        project.add(second)
    assert project.progress()["items"] == 400
    project.add(second)
    assert sum(made) == 600 + 2 * 100
    assert "Resuming" in run("init", first, "--project", tmp_path / "p").stderr
    assert "already a project" in run("init", first, "--project", tmp_path / "p", ok=False).stderr


def test_the_same_rows_are_not_added_twice():
    rows = blobs(100)[0]
    project = Project(rows[:60])
    for again in (rows[:60][::-1], rows):
        with pytest.raises(AsklessError, match="repeats the items"):
            project.add(again)
    assert project.add(rows[58:])["added"] == 42
