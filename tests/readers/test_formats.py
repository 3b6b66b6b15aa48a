"""One table in every format, and columns of every kind."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import answer, blobs, rows_of, run
from scipy import sparse

from askless import AsklessError, Project
from askless.readers import open_source
from askless.readers.tables import delimited

RNG = np.random.default_rng(0)
TABLE = pl.DataFrame(
    {
        "id": [f"{at:04}" for at in range(60)],
        "size": RNG.normal(size=60).round(3) * 1e-12,
        "count": [None if at == 7 else at % 9 for at in range(60)],
        "kind": RNG.choice(["red", "green", "blue"], 60),
        "is_new": RNG.random(60) > 0.5,
        "seen": pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 2, 29), eager=True),
    }
)


def to_sqlite(file):
    with closing(sqlite3.connect(file)) as database:
        TABLE_AS_PANDAS.to_sql('the "cells"', database, index=False)


def to_folder(folder):
    folder.mkdir()
    TABLE[:25].write_csv(folder / "a.csv")
    TABLE[25:].select(TABLE.columns[::-1]).write_parquet(folder / "b.parquet")
    (folder / "~$a.xlsx").write_text("a lock")


TABLE_AS_PANDAS = pd.DataFrame(TABLE.to_dict(as_series=False))
WRITERS = {
    "t.tsv": lambda file: TABLE.write_csv(file, separator="\t"),
    "t.parquet": TABLE.write_parquet,
    "t.jsonl": TABLE.write_ndjson,
    "t.json": TABLE.write_json,
    "t.xlsx": lambda file: TABLE.write_excel(file, position="B3"),
    "t.sqlite": to_sqlite,
    "folder": to_folder,
}


def features_of(project):
    return np.asarray(project._open.loop.pool.matrix)


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_what_csv_gives(name, saved, tmp_path):
    TABLE.write_csv(tmp_path / "t.csv")
    WRITERS[name](tmp_path / name)
    expected, found = (
        Project(tmp_path / "t.csv"),
        Project(tmp_path / name, tmp_path / "p" if saved else None),
    )
    kinds = {"numbers": ["size", "count", "is_new"], "categories": ["kind"], "dates": ["seen"]}
    assert found.reading["kinds"] == kinds
    assert found.reading["filled"] == {"count": 1}
    np.testing.assert_allclose(features_of(found), features_of(expected), rtol=1e-6)
    assert found.ask(3) == expected.ask(3)


def test_a_csv_read_in_blocks_equals_one_read_whole(write, monkeypatch):
    rows = "".join(f'{at},"line one\nline, two é{at}"\n' for at in range(500))
    file = write("x,note\n" + rows + "Total,\n")
    whole = open_source(file).frame()
    monkeypatch.setattr(delimited, "BLOCK", 997)
    assert open_source(file).frame().equals(whole)
    with pytest.raises(AsklessError, match="Line 1002 "):
        open_source(write("x,note\n" + rows + "1,2,3\n"))


def test_files_with_other_columns_are_named(write, tmp_path):
    write("a,b\n1,2\n", "one.csv"), write("a,c\n1,2\n", "two.csv")
    with pytest.raises(AsklessError, match=r"one\.csv and two\.csv differ in the columns b, c"):
        Project(tmp_path)


def test_a_sparse_matrix_is_never_made_dense(tmp_path, monkeypatch):
    columns = [0, 49_999, 0, 49_998, 700, 701, 700, 702, 0]
    X = sparse.csr_matrix((np.ones(9), ([0, 0, 1, 1, 2, 2, 3, 3, 5], columns)), (6, 50_000))
    monkeypatch.setattr(sparse.csr_matrix, "toarray", None)
    Project(X, tmp_path / "p", labels={0: "a", 2: "b"}).close()
    project = Project.open(tmp_path / "p")
    assert sorted(project.ask(9)) == [1, 3, 4, 5]
    assert list(project.predict(X)[[1, 3, 5]]) == ["a", "b", "a"]


def test_an_archive_of_arrays_with_labels_beside_them(tmp_path):
    X, y = blobs()
    np.savez(tmp_path / "t.npz", X=X, y=y)
    project = Project(tmp_path / "t.npz", label_column="y")
    assert project.reading["left_out"] == {"y": "the answers"}
    assert (
        list(project.predict(X[:6])) == list(project.predict(tmp_path / "t.npz")[:6]) == list(y[:6])
    )


def test_lists_of_numbers_are_columns():
    X, y = blobs()
    for frame in (pl.DataFrame({"e": X}), pd.DataFrame({"e": list(X)})):
        assert np.mean(Project(frame, labels={0: 0, 1: 1, 2: 2}).predict() == y) > 0.98


def test_use_and_ignore_overrule_the_choice():
    frame = TABLE.with_columns(plate=pl.lit(3), area_1=pl.col("size"), area_2=pl.col("size"))
    assert Project(frame).reading["left_out"] == {"id": "the ids", "plate": "bookkeeping"}
    assert Project(frame, use=["plate", "area_*"]).reading["features"] == [
        "plate",
        "area_1",
        "area_2",
    ]
    assert "size" not in Project(frame, ignore=["SIZE"]).reading["features"]
    with pytest.raises(AsklessError, match="no column 'colour'"):
        Project(frame, use=["colour"])


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%B %d, %Y", "%d-%b-%Y", "%Y-%m-%dT00:00:00"]
)
def test_dates_as_people_write_them(form):
    written = TABLE.select(pl.col("seen").dt.strftime(form))
    np.testing.assert_array_equal(
        features_of(Project(written)), features_of(Project(TABLE[["seen"]]))
    )


def test_dates_that_could_be_either_way_round_are_named():
    frame = pl.DataFrame({"x": [1, 2], "when": ["01/02/2024", "03/04/2024"]})
    assert "either way round" in Project(frame).reading["left_out"]["when"]


def test_new_data_is_matched_by_name_and_may_hold_new_categories():
    project = Project(TABLE)
    answer(project, dict(TABLE.select("id", "kind").rows()), 20)
    shuffled = TABLE.select(TABLE.columns[::-1]).with_columns(pl.col("kind").str.to_uppercase())
    assert list(project.predict(shuffled)) == TABLE["kind"].to_list()
    assert len(project.predict(TABLE.with_columns(kind=pl.lit("teal")))) == 60
    with pytest.raises(AsklessError, match="lacks the columns kind"):
        project.predict(TABLE.drop("kind"))


def test_own_features_are_learnt_from_and_the_rows_are_shown(tmp_path):
    X, y = blobs(60)
    np.save(tmp_path / "e.npy", X)
    TABLE.write_csv(tmp_path / "t.csv")
    run("init", "t.csv", "--features", "e.npy", "--show", "kind,seen", cwd=tmp_path)
    assert list(rows_of(run("ask", "t.csv", cwd=tmp_path).stdout)[0]) == [
        "id",
        "kind",
        "seen",
        "exact id",
        "label",
    ]
    project = Project.open(tmp_path / "t.csv.askless")
    answer(project, dict(zip(TABLE["id"], y, strict=True)), 8)
    assert list(project.predict()) == list(project.predict(X)) == list(y)
    with pytest.raises(AsklessError, match="one row of features for each item"):
        Project(TABLE, features=X[:9])


def test_normalising_removes_plate_effects_even_from_a_new_plate():
    def plate(name, gain, seed):
        y = np.arange(300) % 5 == 0
        X = np.random.default_rng(seed).normal(size=(300, 4)) + 5 * y[:, None]
        return pl.DataFrame(X * gain + 20 * gain).with_columns(plate=pl.lit(name)), y

    (one, y), (two, _), (new, _) = plate("a", 1, 0), plate("b", 3, 1), plate("c", 9, 2)
    both, labels = pl.concat([one, two]), dict(enumerate(y[:20]))
    project = Project(both, labels=labels, normalise_by="plate")
    assert np.mean(project.predict() == np.r_[y, y]) > 0.99
    assert np.mean(project.predict(new) == y) > 0.99
    assert np.mean(Project(both, labels=labels).predict(new) == y) < 0.9


def test_a_file_added_beside_the_sources_brings_only_a_notice(tmp_path):
    to_folder(tmp_path / "data")
    run("init", "data", cwd=tmp_path)
    TABLE.write_csv(tmp_path / "data" / "c.csv")
    status = json.loads(run("status", "data", "--json", cwd=tmp_path).stdout)
    assert status["items"] == 60
    assert "c.csv" in status["notes"][-1]
