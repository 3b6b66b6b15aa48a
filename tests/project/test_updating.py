"""Answers outlast whatever happens to the data."""

import shutil

import numpy as np
import polars as pl
import pytest
from helpers import blobs, make_field, rows_of, run, save, write_cells

from askless import AsklessError, Project

X, Y = blobs(80, 6)
TABLE = pl.DataFrame(X.round(4), [f"c{at}" for at in range(6)]).with_columns(
    id=pl.Series([f"item {at}" for at in range(80)])
)
ANSWERED = [3, 10, 11, 40, 41, 77]
LABELS = [f"class {Y[row]}" for row in ANSWERED]
NEW = TABLE[:5].with_columns(pl.exclude("id") + 1, id="new " + pl.col("id"))

EDITS = {
    "sorted": lambda table: table.sort("c2"),
    "appended": lambda table: pl.concat([table, NEW.select(table.columns)]),
    "prepended": lambda table: pl.concat([NEW.select(table.columns), table]),
    "others deleted": lambda table: table[[at for at in range(80) if at in ANSWERED or at % 2]],
    "new column": lambda table: table.reverse().with_columns(extra=pl.col("c0") * 2),
    "column dropped": lambda table: table.reverse().drop("c3"),
    "column rescaled": lambda table: table.reverse().with_columns(pl.col("c3") * 1000),
}


def started(tmp_path, has_ids=True):
    table = TABLE if has_ids else TABLE.drop("id")
    table.write_csv(tmp_path / "t.csv")
    with Project(tmp_path / "t.csv", tmp_path / "p") as project:
        for row, label in zip(ANSWERED, LABELS, strict=True):
            project.tell(f"item {row}" if has_ids else row, label, who="Ann")
    return table


def answers_by_content(project):
    values = project.cells(list(project.labels))["c0"].cast(float)
    return dict(zip(values, project.labels.values(), strict=True))


RIGHT = dict(zip(TABLE["c0"][ANSWERED], LABELS, strict=True))


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("edit", EDITS)
def test_answers_follow_their_items(edit, has_ids, tmp_path):
    edited = EDITS[edit](started(tmp_path, has_ids))
    edited.write_csv(tmp_path / "t.csv")
    shutil.rmtree(tmp_path / "p" / "cache")
    with Project.open(tmp_path / "p") as project:
        with pytest.raises(AsklessError, match=r"project\.update\(\)"):
            project.ask()
        found = project.update()
        assert (found["by_id"], found["by_content"]) == ((6, 0) if has_ids else (0, 6))
    with Project.open(tmp_path / "p") as project:
        assert answers_by_content(project) == RIGHT
        assert {each["who"] for each in project.history()} == {"Ann"}
        assert len(project.predict()) == len(edited) and len(project.ask(3)) == 3


def test_ids_that_were_given_out_afresh_do_not_mislead(tmp_path):
    table = started(tmp_path)
    table.sort("c1").with_columns(id=table["id"]).write_csv(tmp_path / "t.csv")
    with Project.open(tmp_path / "p") as project:
        assert "given out afresh" in " ".join(project.update()["notes"])
        assert answers_by_content(project) == RIGHT


def test_an_edited_item_keeps_its_answer_by_its_id(tmp_path):
    is_edited = pl.col("id") == "item 10"
    mended = pl.when(is_edited).then(9.0).otherwise("c4").alias("c4")
    started(tmp_path).with_columns(mended).write_csv(tmp_path / "t.csv")
    with Project.open(tmp_path / "p") as project:
        assert project.update()["by_id"] == 6


@pytest.mark.parametrize("has_ids", [True, False])
def test_what_cannot_be_matched_is_listed_and_kept(has_ids, tmp_path):
    started(tmp_path, has_ids)[4:].write_csv(tmp_path / "t.csv")
    lost = {"id": "item 3" if has_ids else "3", "label": LABELS[0]}
    done = run("update", tmp_path / "p")
    assert rows_of(done.stdout) == [lost] and "Could not match 1 answer" in done.stderr
    with Project.open(tmp_path / "p") as project:
        assert len(project.labels) == 5 and len(project.unmatched) == 1
        project.export_answers(tmp_path / "a.csv", "table")
        assert sorted(pl.read_csv(tmp_path / "a.csv")["label"]) == sorted(LABELS)
        assert "update" in str(project.undo())
        assert list(project.labels.values()) == LABELS
        project.redo()
        assert len(project.ask(3)) == 3


@pytest.mark.parametrize("damage", ["edited", "deleted"])
def test_answers_can_be_had_whatever_happened_to_the_data(damage, tmp_path):
    started(tmp_path).reverse().write_csv(tmp_path / "t.csv")
    if damage == "deleted":
        (tmp_path / "t.csv").unlink()
    shutil.rmtree(tmp_path / "p" / "cache")
    assert "Only the 6 answers" in run("export", tmp_path / "p", "-o", tmp_path / "o.csv").stderr
    written = pl.read_csv(tmp_path / "o.csv")
    assert written["id"].to_list() == [f"item {row}" for row in ANSWERED]
    assert written["label"].to_list() == LABELS
    assert "6 of 80 items answered" in run("status", tmp_path / "p").stdout


def test_data_that_has_moved_or_is_in_memory_can_be_named(tmp_path):
    table = started(tmp_path)
    (tmp_path / "t.csv").unlink()
    table.reverse().write_parquet(tmp_path / "new.parquet")
    with Project.open(tmp_path / "p") as project:
        project.update(tmp_path / "new.parquet")
        assert answers_by_content(project) == RIGHT
        assert project.update()["notes"] == ["The data has not changed."]
        project.update(table.sort("c5"))
        assert answers_by_content(project) == RIGHT


def test_skips_audits_and_conflicts_are_carried_over(tmp_path):
    table = started(tmp_path)
    with Project.open(tmp_path / "p") as project:
        project.skip("item 20"), project.tell("item 3", "other", who="Bo")
        drawn = project.audit(6)
        project.tell(drawn[0], LABELS[0])
        before = project.labels, project.skipped, project.to_audit, project.agreement()
    table.reverse().write_csv(tmp_path / "t.csv")
    with Project.open(tmp_path / "p") as project:
        project.update()
        assert (project.labels, project.skipped, project.to_audit, project.agreement()) == before


def test_renamed_pictures_keep_their_answers_and_replaced_ones_do_not(tmp_path):
    truth = write_cells(folder := tmp_path / "cells", 12)
    with Project(folder, tmp_path / "p", labels=dict(list(truth.items())[:4])):
        (folder / "001.png").rename(folder / "renamed.png")
        save(folder / "002.png")  # Another picture takes its name.
    with Project.open(tmp_path / "p") as project:
        assert project.update()["unmatched"] == [{"id": "002.png", "label": "round"}]
        assert project.labels == {"000.png": "round", "renamed.png": "long", "003.png": "long"}


def test_a_screen_takes_new_wells_and_a_new_plate_map(tmp_path, write):
    def image(well):
        for stain, pixels in zip(("DAPI", "GFP"), make_field(ord(well[0]))[0], strict=True):
            save(tmp_path / "screen" / f"{well}_{stain}.tif", pixels)

    image("B02"), image("C02")
    with Project(tmp_path / "screen", tmp_path / "p") as project:
        labels = dict(zip(project.ask(4), "abab", strict=True))
        project.tell_all(labels)
        places = project.cells(list(labels)).select("well", "x", "y")
        image("A02")
        assert project.update()["items"] == 75
        for drugs in ("xyz", "pqr"):
            lines = [f"{row}02,{drug}" for row, drug in zip("ABC", drugs, strict=True)]
            project.update(plate_map=write("\n".join(["well,drug", *lines]), f"{drugs}.csv"))
            assert set(project.counts("drug")["drug"]) == set(drugs)
        assert project.labels == labels
        assert project.cells(list(labels)).select("well", "x", "y").equals(places)
        assert np.isfinite(project.predict_proba()).all()


def test_rounded_rows_are_known_though_their_running_ids_are_not(tmp_path):
    (table := pl.DataFrame(X)).with_row_index("id").write_csv(tmp_path / "t.csv")
    with Project(tmp_path / "t.csv", tmp_path / "p") as project:
        project.tell_all(dict(zip(ANSWERED, LABELS, strict=True)))
    table.reverse().select(pl.all().round(2)).with_row_index("id").write_csv(tmp_path / "t.csv")
    with Project.open(tmp_path / "p") as project:
        project.update()
        assert project.labels == {79 - row: a for row, a in zip(ANSWERED, LABELS, strict=True)}
        (table * 3 + 1).with_row_index("id").write_csv(tmp_path / "t.csv")
        assert len(project.update()["unmatched"]) == 6


@pytest.mark.parametrize("edit", ["mended", "deleted"])
def test_an_answer_does_not_pass_to_a_twin_with_another_id(edit, tmp_path):
    table = pl.concat([TABLE, TABLE[10].with_columns(id=pl.lit("twin"))])
    table.write_csv(tmp_path / "t.csv")
    Project(tmp_path / "t.csv", tmp_path / "p", labels={"item 11": "a", "twin": "b"}).close()
    mended = table[80].with_columns(c0=pl.lit(9.0))
    pl.concat([TABLE, mended][: 2 if edit == "mended" else 1]).write_csv(tmp_path / "t.csv")
    with Project.open(tmp_path / "p") as project:
        project.update()
        assert list(project.labels) == ["item 11", "twin"][: 2 if edit == "mended" else 1]


def test_other_columns_tell_equal_rows_apart(tmp_path):
    table = pl.concat(TABLE.drop("id").with_columns(Metadata_Well=pl.lit(well)) for well in "AB")
    table.write_csv(tmp_path / "t.csv")
    Project(tmp_path / "t.csv", tmp_path / "p", labels={3: "a", 85: "b"}).close()
    table.reverse().write_csv(tmp_path / "t.csv")
    with Project.open(tmp_path / "p") as project:
        project.update()
        assert project.labels == {156: "a", 74: "b"}
