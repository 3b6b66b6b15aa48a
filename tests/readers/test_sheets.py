"""Sheets of answers, after people and spreadsheets have been at them."""

import shutil
import subprocess
import unicodedata
import zipfile

import polars as pl
import pytest
from helpers import rows_of, run

from askless import AsklessError, Project
from askless.readers.tables.workbook import rows_of_sheets

IDS = ["007", "7", "1.10", "1.1", "1E5", "100000", "3-4", "SEPT2", "TRUE", "=1+1", "1,5"]
IDS += ["12345678901234567", "12345678901234568"]


def project_with(ids, tmp_path, **options):
    pl.DataFrame({"id": ids, "x": [1.5] * len(ids)}).write_csv(tmp_path / "t.csv")
    return Project(tmp_path / "t.csv", tmp_path / "p", **options)


def sheet_of(labels, write):
    return write(
        "id,label\n" + "".join(f"{at},{label}\n" for at, label in enumerate(labels)), "a.csv"
    )


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_sheet_survives_libreoffice(ending, tmp_path):
    project, expected = project_with(IDS, tmp_path), {}
    header, *lines = run("ask", project.path, "-n", len(IDS)).stdout.splitlines()
    for at, item in enumerate(project.ask(len(IDS))):
        lines[at] += expected.setdefault(item, f"class {at}")
    (tmp_path / "sheet.csv").write_text("\n".join([header, *lines]))
    # The filter's last option has it detect dates and truth values, as Excel does.
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to", ending]
    subprocess.run([*command, "--outdir", "out", "sheet.csv"], cwd=tmp_path, check=True)
    if ending == "csv":
        assert "007" not in [row["id"] for row in rows_of((tmp_path / "out/sheet.csv").read_text())]
    project.tell_all(tmp_path / "out" / f"sheet.{ending}")
    assert project.labels == expected


def test_the_exact_id_outweighs_one_that_a_spreadsheet_rewrote(tmp_path):
    project = project_with(IDS, tmp_path)
    sheet = project.sheet(["1.10", "007", "3-4", IDS[-1]])
    rewritten = pl.Series(["1.1", "7", "04-Mar", "1.23457E+16"])
    project.tell_all(sheet.with_columns(id=rewritten, label=pl.lit("a")))
    assert list(project.labels) == ["1.10", "007", "3-4", IDS[-1]]


def test_a_bare_id_is_mended_or_refused(tmp_path, write):
    project = project_with(["007", "1.10", "1.1", "3-4"], tmp_path)
    project.tell_all(write("id,label\n7,a\n", "a.csv"))
    for item, message in (("1.1", "could be 1.10 or 1.1"), ("04-Mar", "a spreadsheet may have")):
        with pytest.raises(AsklessError, match=message):
            project.tell_all(write(f"id,label\n{item},b\n", "a.csv"))
    project.tell_all(write("id,label\n1.1,b\n1.10,c\n", "a.csv"))
    assert project.labels == {"007": "a", "1.1": "b", "1.10": "c"}


def test_an_id_may_have_its_accents_spelt_another_way(tmp_path, write):
    project = project_with(["cellule é", "b"], tmp_path)
    project.tell_all(write(unicodedata.normalize("NFD", "id,label\ncellule\xa0é,a\n"), "a.csv"))
    assert project.labels == {"cellule é": "a"}


def test_a_sheet_whose_columns_contradict_its_ids_is_refused(write):
    project = Project(write("size,kind\n1.2345,très\n7.5,round\n3,long\n"))
    project.tell_all(write("id;size;kind;label\n0;1,23;tr?s;a\n", "a.csv"))
    with pytest.raises(AsklessError, match=r"'7.5' as the size of item 2, which has '3'"):
        project.tell_all(write("id,size,label\n1,7.5,a\n2,7.5,b\n", "a.csv"))
    assert project.labels == {0: "a"}


def test_labels_in_other_spellings_are_the_existing_classes(tmp_path, write):
    classes = ["cat", "two words", "métaphase", "01", True]
    project = project_with(list(range(9)), tmp_path, classes=classes)
    written = ["CAT", "Two\xa0 words", unicodedata.normalize("NFD", "métaphase"), "1", "TRUE"]
    told = project.tell_all(sheet_of([*written, "Dog", "dog", "dog"], write))
    assert list(project.labels.values()) == [*classes, "dog", "dog", "dog"]
    assert told.new_classes == ["dog"] and "New classes: dog." in told.sentences()
    project.tell(8, "Cat")
    assert project.labels[8] == "cat"


def test_classes_that_differ_in_case_alone_can_be_kept_apart(tmp_path, write):
    project = project_with(list(range(5)), tmp_path, classes=["Rose", "rose"])
    project.tell_all(sheet_of(labels := ["AA", "Aa", "aa", "Rose", "rose"], write))
    assert list(project.labels.values()) == labels


def test_marks_for_missing_labels_are_no_answers_unless_they_are_classes(write):
    marks = ["NA", "#N/A", "nan", "[]", "NULL", "?", "-", "None", '"[""pos""]"']
    data = write("x,known\n" + "".join(f"{at},{mark}\n" for at, mark in enumerate(marks)))
    project = Project(data, label_column="known")
    assert project.labels == {7: "None", 8: "pos"}
    assert "took 7 rows for no answer" in project.reading["notes"][0]
    assert Project(data, label_column="known", classes=["NA"]).labels[0] == "NA"


def test_an_export_gives_back_the_experts_answers_and_the_corrected_guesses(write, tmp_path):
    project = Project(write("id,size\n1,9\n2,0\n3,9.3\n4,0.4\n"), labels={1: "x", 2: "y"})
    project.export(out := tmp_path / "out.csv", columns=True, probabilities=True, who=True)
    out.write_text(out.read_text().replace("\n3,x", "\n3,y"))
    fresh = Project(out, label_column="label")
    assert project.tell_all(out).new == 1
    assert project.labels == fresh.labels == {1: "x", 2: "y", 3: "y"}
    assert fresh.reading["features"] == ["size"]


def test_an_export_changes_nothing_where_it_was_not_edited(write, tmp_path):
    project = Project(write("id,size\n1,9\n2,0\n3,9.3\n4,0.4\n"), labels={1: "big", 2: "small"})
    project.export(tmp_path / "out.csv")
    project.tell(1, "huge")
    export = pl.read_csv(tmp_path / "out.csv")
    for sheet in (
        export,
        export.drop("source"),
        export.with_columns(pl.col("label").str.to_uppercase()),
    ):
        assert project.tell_all(sheet) == 0


def test_an_open_document_workbook_gives_its_cells(tmp_path):
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    cell = '<table:table-cell office:value-type="string"><text:p>A01</text:p></table:table-cell>'
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "map.ods", "w") as book:
        book.writestr("mimetype", kind)
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="map"><table:table-row>'
            f"{cell}</table:table-row></table:table></office:document-content>",
        )
    assert rows_of_sheets(tmp_path / "map.ods") == {"map": [["A01"]]}
