import gzip
import json
import zipfile

import numpy as np
import polars as pl
import pytest
from helpers import rows_of
from hypothesis import given
from hypothesis import strategies as st

from askless import AsklessError, Model, Project
from askless.sources.spelling import guard_formula, unguard_formula

TABLE = "id,x\n50,0\n40,1\n30,8\n20,9\n10,10\n"


@pytest.fixture
def project(write):
    project = Project(write(TABLE), labels={50: "=1+1", 10: "-"})
    project.skip(30)
    return project


def test_every_item_once_in_input_order(project, tmp_path):
    project.export(tmp_path / "out.csv")
    rows = rows_of((tmp_path / "out.csv").read_text())
    assert list(rows[0]) == ["id", "label", "confidence", "source", "predicted"]
    assert [row["id"] for row in rows] == ["50", "40", "30", "20", "10"]
    assert [row["label"] for row in rows] == ["'=1+1", "'=1+1", "-", "-", "-"]
    assert [row["source"] for row in rows] == ["expert", "model", "model", "model", "expert"]


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "tsv", "parquet"])
def test_an_export_read_back_gives_the_experts_answers_alone(project, tmp_path, ending):
    project.export(tmp_path / f"out.{ending}")
    other = Project(tmp_path / "t.csv")
    assert other.tell_all(tmp_path / f"out.{ending}") == 2
    assert other.labels == project.labels


def test_the_ending_picks_the_format(project, tmp_path):
    for ending in ("csv.gz", "jsonl", "parquet", "xlsx"):
        project.export(tmp_path / f"out.{ending}")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).startswith(b"id,label")
    first = {"id": 50, "label": "=1+1", "confidence": 1, "source": "expert", "predicted": "=1+1"}
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0]) == first
    assert pl.read_parquet(tmp_path / "out.parquet").row(0, named=True) == first
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"=1+1" in book.read("xl/sharedStrings.xml")
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    with pytest.raises(AsklessError, match="End the name"):
        project.export(tmp_path / "out.doc")


def test_output_never_destroys_input(project, tmp_path, write):
    (tmp_path / "soft.csv").symlink_to("t.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "t.csv")
    new = write(TABLE, "new.csv")
    for name in ("./t.csv", "soft.csv", "hard.csv", "new.csv"):
        with pytest.raises(AsklessError, match="is the input"):
            project.export(f"{tmp_path}/{name}", new)
    assert (tmp_path / "t.csv").read_text() == new.read_text() == TABLE


def test_new_data_is_matched_by_column_name(write):
    project = Project(write("a,b\n0,9\n9,0\n"), labels={0: "up", 1: "right"})
    assert list(project.predict(write("b,extra,a\n8,x,1\n", "new.csv"))) == ["up"]
    assert list(project.predict(np.array([[8, 1]]))) == ["right"]
    with pytest.raises(AsklessError, match="lacks the columns a"):
        project.predict(write("b,c\n1,2\n", "new.csv"))


@given(st.text("'=+-@\t1a. "))
def test_guarded_text_comes_back_unchanged(text):
    assert unguard_formula(guard_formula(text)) == text
    assert not guard_formula(text).startswith(("=", "@", "\t", "+a", "-a"))


@pytest.mark.parametrize(
    ("data", "limit"), [(np.eye(2, 16_400), "16,384 columns"), (["a b " * 9000, "c d"], "32,767")]
)
def test_what_excel_would_cut_is_refused(data, limit, tmp_path):
    project = Project(data, labels={0: "a"}, text_model="none", strategy="random")
    with pytest.raises(AsklessError, match=limit):
        project.export(tmp_path / "out.xlsx", columns=True)


def test_an_output_in_a_missing_folder_is_refused_in_words(project, tmp_path):
    project.export_model(tmp_path / "model.npz")
    with pytest.raises(AsklessError, match="its folder is not there"):
        Model.load(tmp_path / "model.npz").export(tmp_path / "no/out.csv", tmp_path / "t.csv")
    with pytest.raises(AsklessError, match="its folder is not there"):
        project.export_answers(tmp_path / "no/classes", "folders")


def test_a_reports_columns_may_have_spaces_after_their_commas(tmp_path):
    table = pl.DataFrame({"x": range(12), "shelf": ["top", "low"] * 6, "bay": ["a", "b", "c"] * 4})
    Project(table, labels={0: "small", 11: "large"}).report(tmp_path / "r.html", by="shelf, bay")
    html = (tmp_path / "r.html").read_text()
    assert "<th>shelf" in html and "<th>bay" in html
