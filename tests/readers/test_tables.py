"""Tables as people really save them."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askless import AsklessError, Project
from askless.readers import open_source
from askless.sources import find_ids

CLEAN = "id,größe,b\nzelle ä,1.5,2\n007,1200.25,-4\nc,0.5,6\n"
SEMICOLONS = CLEAN.replace(",", ";")
SAVED_AS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "grouped decimal commas": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "title": "Plate 3, second run\n\n" + CLEAN.replace("\n", ",,\n"),
    "padded title": "Plate 3,,\n,,\n" + CLEAN,
    "units": CLEAN.replace("b\n", "b\n,µm,kg\n"),
    "dashes for units": CLEAN.replace("b\n", "b\n-,-,-\n"),
    "total": CLEAN + "Total,1202.25,4\n",
    "brackets": CLEAN.replace("-4", "(4)"),
    "empty rows": CLEAN.replace("\n", "\n\n") + ",,\n",
    "spaces": CLEAN.replace(",", " , ")
    .replace("ä ,", "ä,")
    .replace("7 ,", "7,")
    .replace("c ,", "c,"),
    "all quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_gives_the_same_as_the_clean_file(form, write):
    source = open_source(write(SAVED_AS[form]))
    assert source.columns == ["id", "größe", "b"]
    assert list(find_ids(source, None).values) == ["zelle ä", "007", "c"]
    assert source.numbers(["größe", "b"]).tolist() == [[1.5, 2], [1200.25, -4], [0.5, 6]]


def test_gzip_and_npy(write, tmp_path):
    assert len(open_source(write(gzip.compress(CLEAN.encode()), "t.csv.gz"))) == 3
    np.save(tmp_path / "t.npy", np.eye(4))
    assert sorted(Project(tmp_path / "t.npy").ask(9)) == [0, 1, 2, 3]


def test_a_first_row_of_numbers_is_data_unless_it_counts_the_columns(write):
    assert len(open_source(write("1.5,2\n3,4\n"))) == 2
    assert len(open_source(write("0,1\n3,4\n"))) == 1


def test_row_names_as_r_writes_them_are_ids(write):
    source = open_source(write('"a"\t"b"\n"r1"\t1\t2\n"r2"\t3\t4\n'))
    assert (list(find_ids(source, None).values), source.values("b")) == (["r1", "r2"], ["2", "4"])


def test_points_group_thousands_in_a_file_with_decimal_commas(write):
    assert open_source(write("a;b\n1,5;2.912\n")).numbers(["a", "b"]).tolist() == [[1.5, 2912]]


def test_two_header_rows(write):
    head = "Image,Nuclei,Nuclei,Cells\nImageNumber,ObjectNumber,AreaShape_Area,AreaShape_Area\n"
    source = open_source(write(head + "1,1,50,200\n2,1,60,nan\n"))
    assert len(source) == 2
    assert source.columns[2:] == ["Nuclei_AreaShape_Area", "Cells_AreaShape_Area"]


def test_missing_values_only_in_unlabelled_rows(write):
    project = Project(write("id,a,b\n1,0,0\n2,5,5\n3,nan,1\n4,,inf\n"), labels={1: "x", 2: "y"})
    assert np.isfinite(project.predict_proba()).all()
    assert len(project.predict()) == 4
    assert project.status()["filled"] == {"a": 2, "b": 1}


def test_ids_text_and_answers_are_never_features(write):
    table = ",plate_id,note,x,label,grid\n" + "".join(f"{i + 7},1,n{i},{i},1,2\n" for i in range(5))
    project = Project(write(table))
    assert project.reading["features"] == ["x", "grid"]
    assert list(project.reading["left_out"]) == ["Unnamed: 0", "plate_id", "note", "label"]
    assert sorted(project.ask(5)) == [7, 8, 9, 10, 11]


def test_a_stray_word_is_a_gap_in_a_numeric_column(write):
    project = Project(write("x,y\n" + "1,2\n" * 20 + "<LOD,NA\n"))
    assert project.reading["filled"] == {"x": 1, "y": 1}


def test_a_quoted_cell_keeps_its_layout_and_an_inch_mark_is_no_quote(write):
    source = open_source(write('x,note\n1,"one\n\n  two"\n2,5" disk\n3,6" disk\n'))
    assert source.values("note") == ["one\n\n  two", '5" disk', '6" disk']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id;text\n1;fine\n2;"never closed\n3;ok\n', "Line 3 .* quote"),
        ('id;text\n1;"one\n2;"two\n3;ok\n', "Line 2 .* quote"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "Line 4 .* 3 cells"),
        ("a\tb\n1,234\t2\n", "decimals or thousands"),
        ("a;b\n1,5;2\n2.5;3\n", "one decimal mark"),
        ("a,b\n", "no rows"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("id,label\nx,y\n", "no column to learn from"),
        (bytes(range(256)) * 9, "not text"),
    ],
)
def test_a_file_that_cannot_be_read_gets_its_cause(content, message, write):
    with pytest.raises(AsklessError, match=message):
        Project(write(content))


@pytest.mark.parametrize("name", ["t.csv.gz", "t.npy", "t.parquet"])
def test_a_damaged_file_is_named(name, write):
    with pytest.raises(AsklessError, match="not a whole"):
        Project(write(b"\x1f\x8b\x08 cut short", name))


def test_an_id_column_must_be_unique(write):
    with pytest.raises(AsklessError, match="more than once"):
        Project(write("name,x\na,1\na,2\n"), id_column="name")


@given(st.text('a1,;"\n\t .#', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "any.csv"
    file.write_text(text)
    try:
        assert Project(file, strategy="random").ask()
    except AsklessError as error:
        assert str(error).endswith(".")
