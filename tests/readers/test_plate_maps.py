import numpy as np
import polars as pl
import pytest
from helpers import read, save_all
from xlsxwriter import Workbook

from askless import AsklessError, Project
from askless.readers import ReadOptions, open_source
from askless.screen import Design
from askless.screen.tallies import WellCounts, doses_in, places_in

ITEMS = "{},well,size\n{},A01,1\n{},a1,2\n"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["plate", "1", "2"], ["plate", "01", "02"]),
        (["Metadata_Plate", "01", "02"], ["Plate", "1.0", "2.0"]),
        (["plate", "BR1", "BR2"], ["Plate Barcode", "br1 ", "br2"]),
        (["Plate Barcode", "BR1", "BR2"], ["Assay_Plate_Barcode", "BR1", "BR2"]),
        (["plate", "Plate_1", "Plate_2"], ["plate no.", "1", "2"]),
        (["plate", "BR1", "BR2"], ["Schale", "BR1", "BR2"]),
    ],
)
def test_each_plate_gets_its_own_rows_of_the_map(ours, theirs, write):
    data = write(ITEMS.format(*ours))
    layout = "{},Well,dose\n{},A1,5\n{},A1,7\n".format(*theirs)
    items, account = read(data, plate_map=write(layout, "map.csv"))
    assert (items["dose"].to_list(), account.on_plate_map) == (["5", "7"], [])
    items, account = read(data, plate_map=write(layout.rsplit("\n", 2)[0], "map.csv"))
    assert items["dose"].to_list() == ["5", None]
    assert account.on_plate_map == [f"map.csv has no row for 1 item, in {ours[2]} a1."]


def test_a_plate_goes_by_any_name_that_its_path_has(tmp_path, write):
    save_all(
        tmp_path / "data", [f"{p}/scan/{w}.png" for p in ("BR1", "BR2") for w in ("A01", "AF48")]
    )
    layout = write("barcode,well,dose\nBR1,A1,1\nBR1,r32c48,2\nBR2,A1,3\nBR2,AF48,4\nBR3,A1,5\n")
    items, account = read(tmp_path / "data", plate_map=layout)
    assert items["dose"].to_list() == ["1", "2", "3", "4"]
    assert account.on_plate_map == ["t.csv has 1 well with no item."]


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("well,dose\nA01,1\nA1,2\n", "lists A01 twice"),
        ("well,dose\nH12,1\n", "none of the items' wells"),
        ("plate,well,dose\n9,A01,1\n", "none of the items' wells"),
        ("place,dose\nA01,1\n", "no column called well"),
    ],
)
def test_a_map_that_does_not_fit_is_refused(layout, message, write):
    with pytest.raises(AsklessError, match=message):
        Project(write(ITEMS.format("plate", 1, 2)), plate_map=write(layout, "map.csv"))


@pytest.mark.parametrize("saved", [False, True])
def test_add_remembers_the_map(saved, write, tmp_path):
    layout = write("plate,well,dose\n1,A01,5\n2,A01,6\n3,A01,7\n", "map.csv")
    project = Project(
        write(ITEMS.format("plate", 1, 2)), tmp_path / "p" if saved else None, plate_map=layout
    )
    project = Project.open(tmp_path / "p") if saved else project
    added = project.add(write(ITEMS.format("plate", 3, 4), "more.csv"))
    assert project.cells(range(4))["dose"].to_list() == ["5", "6", "7", None]
    assert "no row for 1 item" in added["notes"][0]


def test_a_map_leaves_the_tables_numbers_as_they_were(write, tmp_path):
    rows = "".join(f"A01;{1 + n % 9},{100 + n * 37 % 800};{n % 7},5\n" for n in range(30))
    data, layout = write(f"well;a;b\n{rows}"), write("well,dose\nA01,0\n", "map.csv")
    new, labels = pl.DataFrame({"a": [1.2, 5.0], "b": [0.5, 3.5]}), {0: "x", 4: "y"}
    Project(data, tmp_path / "p", labels=labels, plate_map=layout).close()
    expected = Project(data, labels=labels).predict_proba(new)
    np.testing.assert_allclose(Project.open(tmp_path / "p").predict_proba(new), expected)


@pytest.mark.parametrize(
    "layout",
    [
        "dose,1,2\nA,16,\nB,,2\n",
        ",1,2\nA,16,\nB,,2\n",
        "Row,Column,dose\nA,1,16\nB,2,2\n",
        "plate,well,dose\np,A1,16\n,B2,2\n",
    ],
)
def test_a_map_may_be_laid_out_as_people_do(layout, write):
    data = write("plate,well,size\np,A01,1\np,B02,2\n")
    project = Project(data, plate_map=write(layout, "dose.csv"), labels={0: "a"})
    assert project.cells([0, 1])["dose"].to_list() == ["16", "2"]
    assert project.counts("dose")["dose"].to_list() == ["2", "16"]


GRIDS = {
    "stacked": "Screen 4,,\n,,\ncontrol,1,2\nA,neg,\nB,,\n,,\n"
    "compound,1,2\nA,,\nB,,x\n\ndose,1,2\nA,,\nB,,8 nM\n",
    "titled": "control;;;;compound;;;;dose\n"
    ";1;2;;;1;2;;;1;2\nA;neg;;;A;;;;A;;\nB;;;;B;;x;;B;;8 nM\n",
    "mixed": ",01,02\nA,DMSO,\nB,,x 8 nM\n",
}


@pytest.mark.parametrize("form", [*GRIDS, "sheets"])
def test_grids_give_controls_compounds_and_doses(form, write, tmp_path):
    file = write(GRIDS.get(form, ""), "map.csv")
    if form == "sheets":
        with Workbook(file := tmp_path / "map.xlsx") as book:
            for name, cell, text in (
                ("control", "C4", "neg"),
                ("compound", "D5", "x"),
                ("dose", "D5", "8 nM"),
            ):
                (sheet := book.add_worksheet(name)).write_row("C3", [1, 2])
                sheet.write_column("B4", "AB")
                sheet.write(cell, text)
    source = open_source(write("well,size\nA01,1\nB02,2\n"), ReadOptions(plate_map=file))
    wells = WellCounts.total(
        [WellCounts.of(places_in(source, Design.of(source), "p"), np.ones((2, 1)))]
    ).wells
    assert wells.rows() == [
        ("p", "A01", "negative", None, None, 1),
        ("p", "B02", None, "x", "8 nM", 1),
    ]


def test_a_grid_for_each_plate(write):
    layout = write("Plate 1,1,2\nA,5,6\n\nPlate 2,1,2\nA,7,8\n", "dose.csv")
    assert read(write(ITEMS.format("plate", 1, 2)), plate_map=layout)[0]["dose"].to_list() == [
        "5",
        "7",
    ]


def test_doses_in_mixed_units():
    doses, unit = doses_in(pl.Series(["10 nM", "30nM", "0,1 µM", "high", None, "0"]))
    assert (doses.to_list(), unit) == ([10, 30, 100, None, None, 0], "nM")
    doses = doses_in(pl.Series(["10 ng/ml", "20 ng/ml", "1 ug/mL", "2 nM", "0.5"]))[0]
    assert doses.to_list() == [10, 20, 1000, None, None]
