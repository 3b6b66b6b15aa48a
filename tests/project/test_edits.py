"""No edit of the data, of an export or of someone's answer is dropped in silence."""

import numpy as np
import polars as pl
import pytest
from helpers import answer, blobs, is_disputed

from askless import AsklessWarning, Project

X, CODES = blobs(40, classes=2)
TRUE = np.array(["cat", "dog"])[CODES]
IDS = [f"s{at * 7}" for at in range(40)]


def table(kinds=None, **edits):
    kinds = dict(zip(IDS[:10], TRUE.tolist(), strict=False)) if kinds is None else kinds
    cells = pl.Series([(kinds | edits).get(item) for item in IDS], dtype=pl.String)
    return pl.DataFrame(X).with_columns(id=pl.Series(IDS), kind=cells)


@pytest.fixture
def project():
    return Project(table(), id_column="id", label_column="kind")


def test_an_edited_column_of_labels_is_taken_or_listed(project):
    project.tell("s14", "dog")
    project.tell("s21", "bird")
    project.tell("s70", "cat")
    project.skip("s77")
    edited = table(s0="dog", s7=None, s21="cat", s70="dog", s77="dog")
    notes = " ".join(project.update(edited)["notes"])
    labels = [project.labels[item] for item in ("s0", "s7", "s14", "s21", "s70", "s77")]
    assert labels == ["dog", "dog", "dog", "bird", "cat", "dog"]
    assert "1 corrected answer from kind, for s0." in notes and "1 new answer" in notes
    assert "which stays: s21, s70." in notes and "blank, but the answer stays: s7." in notes
    project.undo()
    assert project.labels["s0"] == "cat"


@pytest.mark.parametrize("how", ["update", "add"])
def test_a_renamed_or_deleted_class_does_not_come_back_with_the_data(how):
    whole = table(dict(zip(IDS, TRUE.tolist(), strict=True)))
    project = Project(whole[:30], id_column="id", label_column="kind")
    project.rename("cat", "lion")
    project.rename("lion", "lynx")
    project.remove_class("dog")
    found = (
        project.update(whole) if how == "update" else project.add(whole[30:], label_column="kind")
    )
    assert project.labels == dict.fromkeys(IDS[::2], "lynx") and project.classes == ["lynx"]
    assert "read cat as lynx" in (notes := " ".join(found["notes"])) and "passed over dog" in notes


@pytest.mark.parametrize("has_ids", [True, False])
def test_rows_that_come_back_get_their_answers_back(has_ids, tmp_path):
    whole, data = table().drop("kind", *["id"] * (not has_ids)), tmp_path / "t.csv"
    whole.write_csv(data)
    project, ids = Project(data, tmp_path / "p"), IDS if has_ids else range(40)
    project.tell_all(labels := dict(zip(ids[:20], TRUE.tolist(), strict=False)), who="Ann")
    project.second_opinion(ids[0], "dog", who="Bo")
    for part in (whole[10:], whole[5:][::-1], whole):
        part.write_csv(data)
        found = project.update()
    assert "Gave 5 answers back" in " ".join(found["notes"]) and found["unmatched"] == []
    for each in (project, Project.open(tmp_path / "p")):
        assert (each.labels, each.unmatched, each.people) == (labels, [], ["Ann"])
        assert [conflict["id"] for conflict in each.agreement()["conflicts"]] == [ids[0]]


def test_a_row_that_takes_a_lost_ones_place_does_not_get_its_answer(tmp_path):
    whole, data = pl.DataFrame(X), tmp_path / "t.csv"
    whole[:30].write_csv(data)
    project = Project(data, tmp_path / "p", labels={29: "cat", 0: "dog"})
    for part in (whole[:29], pl.concat([whole[:29], whole[30:]])):
        part.write_csv(data)
        project.update()
    assert project.labels == {0: "dog"} and len(project.unmatched) == 1


@pytest.mark.parametrize("several", [True, False])
def test_a_label_that_is_erased_in_an_export_is_taken_or_counted(several, tmp_path):
    project = Project(X, multi_label=several)
    asked = answer(project, TRUE, 6)
    project.export(file := tmp_path / "out.csv")
    erased = [asked[0], next(item for item in range(40) if item not in asked)]
    pl.read_csv(file).with_columns(
        label=pl.when(~pl.col("id").is_in(erased)).then("label")
    ).write_csv(file)
    told = project.tell_all(file)
    if several:
        assert told == 2 and [project.labels[item] for item in erased] == [[], []]
    else:
        assert told == 0 and "Passed over 2 (a label was erased" in " ".join(told.sentences())


def test_an_answer_that_opens_a_conflict_says_so_and_is_exported(project, tmp_path):
    project.tell("s140", "cat", who="Ann")
    with pytest.warns(AsklessWarning, match="Ann's answer cat still stands.*Bo's dog"):
        project.tell("s140", "dog", who="Bo")
    assert "People differ about 1 item" in project.export(tmp_path / "out.csv")[0]
    disputed = pl.read_csv(tmp_path / "out.csv").drop_nulls("conflict")
    assert disputed.select("id", "label", "conflict").rows() == [
        ("s140", "cat", "Ann: cat; Bo: dog")
    ]
    assert project.tell_all(tmp_path / "out.csv") == 0 and is_disputed(project, "s140")


def test_a_name_is_one_person_however_it_is_typed(project):
    project.tell("s140", "cat", who="Ann  Lee")
    project.tell("s140", "dog", who=" ann lee")
    assert (project.labels["s140"], project.people) == ("dog", ["Ann  Lee"])
    assert project.browse(who="ANN LEE")["count"] == 1
    assert project.undo(who="ann lee").item == "s140"
