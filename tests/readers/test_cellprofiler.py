import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tifffile
from helpers import make_field, read

from askless import AsklessError, Project
from askless.readers import open_source

CHANNELS, CENTRES = make_field()
NUMBERS = np.arange(1, 26)
KEYS = {"ImageNumber": 1, "ObjectNumber": NUMBERS}
# Cell 1 belongs to nucleus 25, and so on: equal numbers would join the wrong ones.
OBJECTS = {
    "Nuclei": pd.DataFrame(
        {**KEYS, "AreaShape_Area": NUMBERS * 10.0, "Number_Object_Number": NUMBERS}
    ),
    "Cells": pd.DataFrame(
        {
            **KEYS,
            "AreaShape_Area": 900.0 + NUMBERS,
            "Location_Center_X": CENTRES[:, 0],
            "Location_Center_Y": CENTRES[:, 1],
            "Parent_Nuclei": NUMBERS[::-1],
        }
    ),
    "Spots": pd.DataFrame(
        {
            "ImageNumber": 1,
            "ObjectNumber": [1, 2, 3, 4],
            "Size": [2, 4, 9, 1],
            "Parent_Nuclei": [25, 25, 24, 0],
        }
    ),
}
IMAGES = pd.DataFrame(
    {
        "ImageNumber": [1],
        "Metadata_Well": "B02",
        "FileName_DNA": "dna.tif",
        "PathName_DNA": "D:\\screen\\images",
        "Frame_DNA": 0,
        "FileName_Overlay": "overlay.png",
    }
)


def write_spreadsheets(folder, ending=".csv", separator=","):
    folder.mkdir(parents=True)
    for name, table in {"Image": IMAGES, **OBJECTS}.items():
        table.to_csv(folder / f"MyExpt_{name}{ending}", sep=separator, index=False)
    (folder / f"MyExpt_Experiment{ending}").write_text("Key,Value\nVersion,4\n")
    return folder


def write_database(folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "screen.db")) as database:
        IMAGES.rename(columns=lambda c: c if c == "ImageNumber" else f"Image_{c}").to_sql(
            "X_Per_Image", database, index=False
        )
        for name, table in OBJECTS.items():
            table = table.drop(columns="Number_Object_Number", errors="ignore").rename(
                columns={"ObjectNumber": "Number_Object_Number"}
            )
            table.rename(columns=lambda c, n=name: c if c == "ImageNumber" else f"{n}_{c}").to_sql(
                f"X_Per_{name}", database, index=False
            )
    return folder / "screen.db"


def write_properties(folder):
    write_database(folder)
    (folder / "screen.properties").write_text(
        "db_type = sqlite\ndb_sqlite_file = C:\\out\\screen.db\nimage_table = X_Per_Image\n"
        f"object_table = X_Per_Cells\nfilter_x = open({str(folder / 'ran')!r}, 'w')\n"
    )
    return folder / "screen.properties"


WRITERS = {
    "folder": write_spreadsheets,
    "tabs": lambda folder: write_spreadsheets(folder, ".txt", "\t"),
    "one object's file": lambda folder: write_spreadsheets(folder) / "MyExpt_Cells.csv",
    "database": write_database,
    "properties": write_properties,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_objects_are_joined_through_their_parents(kind, tmp_path):
    project = Project(WRITERS[kind](tmp_path / "out"))
    columns = ["Cells_AreaShape_Area", "Nuclei_AreaShape_Area", "Spots_Size", "Spots_Count"]
    assert project.progress()["items"] == 25
    assert project.reading["features"] == columns
    cells = project.cells(["1_1", "1_2", "1_3"])
    assert cells.select(columns).rows() == [(901, 250, 3, 2), (902, 240, 9, 1), (903, 230, None, 0)]
    assert cells["Metadata_Well"][0] == "B02"
    assert project.show("1_1")["picture"] is None
    assert not (tmp_path / "out" / "ran").exists()


def test_pictures_from_another_machine_are_found_and_cropped(tmp_path):
    for folder, image in [("other", CHANNELS[0] * 0), ("images", CHANNELS[0])]:
        (tmp_path / "disk" / folder).mkdir(parents=True)
        tifffile.imwrite(tmp_path / "disk" / folder / "dna.tif", image)
    Project(write_spreadsheets(tmp_path / "out"), tmp_path / "p", images=tmp_path / "disk").close()
    project = Project.open(tmp_path / "p")
    for item in ("1_1", "1_2", "1_25"):
        crop = project.show(item)["picture"]["pixels"][:, :, 0] > 128
        np.testing.assert_allclose(np.argwhere(crop).mean(axis=0), len(crop) // 2, atol=1)
    assert project.show("1_1", field=True)["picture"]["mark"][:2] == list(CENTRES[0])


def test_plates_with_colliding_keys_make_one_project_at_once_or_in_turn(tmp_path):
    plates = [write_spreadsheets(tmp_path / "all" / name) for name in ("p1", "p2")]
    (OBJECTS["Nuclei"] * [1, 1, 2, 1]).to_csv(plates[1] / "MyExpt_Nuclei.csv", index=False)
    assert {"p1/1_1", "p2/1_1"} < set(Project(tmp_path / "all").ask(50))
    project = Project(plates[0])
    project.add(plates[1])
    assert {"1_1", "p2/1_1"} < set(project.ask(50))


def test_an_analyst_training_set_goes_out_and_comes_back(tmp_path):
    folder = write_spreadsheets(tmp_path / "out")
    first, second = Project(folder, labels={"1_4": "positive", "1_9": "negative"}), Project(folder)
    first.export_answers(tmp_path / "training.csv", "analyst")
    assert (
        (tmp_path / "training.csv").read_text().startswith("ImageNumber,ObjectNumber,Class,Cells_")
    )
    second.tell_all(tmp_path / "training.csv")
    assert second.labels == first.labels
    with pytest.raises(AsklessError, match="is the input data"):
        second.export(folder / "MyExpt_Cells.csv")


def test_bookkeeping_is_never_learnt_in_any_table():
    names = ["Number_Object_Number", "Cells_Parent_Nuclei", "AreaShape_Center_X", "Metadata_Dose"]
    names += [
        "AreaShape_BoundingBoxMinimum_Y",
        "Neighbors_FirstClosestObjectNumber_5",
        "ImageNumber",
    ]
    frame = pd.DataFrame(dict.fromkeys([*names, "AreaShape_EulerNumber"], NUMBERS))
    assert Project(frame).reading["left_out"] == dict.fromkeys(names, "bookkeeping")


def write_runs(file, with_table_numbers=True):
    """As cytominer-database merges them: each run numbers its one image 1."""
    with closing(sqlite3.connect(file)) as database:
        for run, well in (("9f", "A01"), ("c3", "B02")):
            key = {"TableNumber": run} if with_table_numbers else {}
            tables = {"Image": IMAGES.assign(Metadata_Well=well), **OBJECTS}
            for name, table in tables.items():
                table = table.rename(columns=lambda c, n=name: c if c in KEYS else f"{n}_{c}")
                name = name if with_table_numbers else f"Per_{name}"
                table.assign(**key).to_sql(name, database, index=False, if_exists="append")
    return file


def test_merged_runs_give_each_cell_once_or_are_refused(tmp_path):
    items = read(write_runs(tmp_path / "a.sqlite"))[0]
    assert items["Metadata_Well"].to_list() == ["A01"] * 25 + ["B02"] * 25
    assert items.select("id", "Nuclei_AreaShape_Area").row(25) == ("c3_1_1", 250)
    with pytest.raises(AsklessError, match="different rows of images with ImageNumber 1"):
        read(write_runs(tmp_path / "b.sqlite", with_table_numbers=False))


def test_one_database_with_properties_for_each_object_is_read_once(tmp_path):
    text = write_properties(tmp_path / "out").read_text()
    ignoring = "classifier_ignore_columns = table_number_key_column, Spots_.*\n"
    (tmp_path / "out" / "screen.properties").write_text(text + ignoring)
    (tmp_path / "out" / "a_Nuclei.properties").write_text(text.replace("Per_Cells", "Per_Nuclei"))
    project = Project(tmp_path / "out")
    assert project.progress()["items"] == 25
    assert project.reading["features"] == ["Cells_AreaShape_Area", "Nuclei_AreaShape_Area"]
    assert project.reading["files_left_out"] == []


def test_an_object_may_have_any_name(tmp_path):
    with closing(sqlite3.connect(file := write_database(tmp_path / "out"))) as database:
        database.execute("CREATE TABLE X_Per_Well_avg (Image_Metadata_Well, Size)")
        for name in ("WellEdge", "ImageSpots"):
            table = {"ImageNumber": 1, f"{name}_Number_Object_Number": NUMBERS, f"{name}_Size": 1}
            table[f"{name}_Parent_Cells"] = NUMBERS
            pd.DataFrame(table).to_sql(f"X_Per_{name}", database, index=False)
    assert {"WellEdge_Size", "ImageSpots_Size"} < set(read(file)[0].columns)


def test_names_in_lower_case_and_wells_as_rows_and_columns(tmp_path):
    images = IMAGES.drop(columns="Metadata_Well").assign(Metadata_Row=2, Metadata_Column=11)
    for name, table in {"Image": images, **OBJECTS}.items():
        table.to_csv(tmp_path / f"{name.lower()}.csv", index=False)
    items = read(tmp_path)[0]
    assert items.select("Nuclei_AreaShape_Area", "Metadata_Well").row(0) == (250, "B11")


@pytest.mark.parametrize("axes", ["TCYX", "QYX"])
def test_a_movies_cells_get_their_own_frame_and_channel(axes, tmp_path):
    frames = np.arange(1, 7, dtype="u2").reshape(3, 2, 1, 1) * np.ones((40, 40), "u2")
    options = {"imagej": True, "metadata": {"axes": axes}} if axes == "TCYX" else {}
    tifffile.imwrite(
        tmp_path / "m.tif", frames if options else frames.reshape(6, 40, 40), **options
    )
    images = {"ImageNumber": [1, 2, 3], "FileName_DNA": "m.tif", "FileName_GFP": "m.tif"}
    pd.DataFrame(images | {"Frame_DNA": [1, 3, 5], "Frame_GFP": [0, 2, 4]}).to_csv(
        tmp_path / "Image.csv", index=False
    )
    cells = {
        "ImageNumber": [1, 2, 3],
        "ObjectNumber": 1,
        "Location_Center_X": 20,
        "Location_Center_Y": 20,
    }
    pd.DataFrame(cells | {"Size": [1, 2, 3]}).to_csv(tmp_path / "Cells.csv", index=False)
    source = open_source(tmp_path)
    assert [(source.pixels(row).max(axis=(0, 1)) * 65535).round().tolist() for row in range(3)] == [
        [2, 1],
        [4, 3],
        [6, 5],
    ]


def test_cytotables_cells_show_their_own_crops(tmp_path):
    (tmp_path / "far" / "away" / "images").mkdir(parents=True)
    tifffile.imwrite(tmp_path / "far" / "away" / "images" / "dna.tif", CHANNELS[0])
    cells = OBJECTS["Cells"].drop(columns=list(KEYS)).add_prefix("Cells_")
    cells = cells.assign(Metadata_ImageNumber=1, Image_FileName_DNA="dna.tif", Image_Count_Cells=25)
    pl.DataFrame(cells.to_dict("list")).write_parquet(tmp_path / "cells.parquet")
    assert Project(tmp_path / "cells.parquet").show(0)["picture"] is None
    Project(tmp_path / "cells.parquet", tmp_path / "p", images=tmp_path / "far").close()
    project = Project.open(tmp_path / "p")
    assert project.reading["features"] == ["Cells_AreaShape_Area"]
    assert project.show(7, field=True)["picture"]["mark"][:2] == list(CENTRES[7])
    assert project.show(7)["picture"]["pixels"].shape[0] < 100


def test_a_table_with_fewer_rows_than_the_images_count_is_named(write, tmp_path):
    write("ImageNumber,Count_Cells\n1,3.0\n", "Image.csv")
    write("ImageNumber,ObjectNumber,AreaShape_Area\n1,1,50\n1,2,70\n", "Cells.csv")
    assert "has 2 rows, but the Image table counts 3" in str(Project(tmp_path).reading["notes"])


def test_a_training_set_has_the_keys_of_a_database_with_a_table_for_each_object(tmp_path):
    file = write_properties(tmp_path / "out")
    first, second = Project(file, labels={"1_4": "positive", "1_9": "negative"}), Project(file)
    first.export_answers(tmp_path / "training.csv", "analyst")
    header = (tmp_path / "training.csv").read_text().splitlines()[0]
    assert header.startswith("ImageNumber,Cells_Number_Object_Number,Class,")
    second.tell_all(tmp_path / "training.csv")
    assert second.labels == first.labels
