"""From cells to a screen's result."""

import json

import numpy as np
import polars as pl
import pytest
import tifffile
from helpers import below, make_field, run
from PIL import Image
from scipy.special import expit, logit
from xlsxwriter import Workbook

from askless import AsklessError, AsklessWarning, Model, Project
from askless.examples import write_examples
from askless.screen.curves import fit_curve
from askless.screen.scores import p_values, q_values, z_prime
from askless.web.cards import blind_name

CELLS = 60


def layout(hits=("C05",)):
    """Controls in the outer columns, a dose series in rows A and B, and lone compounds."""
    rows = []
    for row in "ABCDEF":
        for column in range(1, 11):
            well, control = (
                f"{row}{column:02}",
                {1: "negative", 2: "negative", 10: "positive"}.get(column),
            )
            dose = 2.0 ** (column - 3) if row in "AB" and not control else None
            effect = 1 / (1 + (8 / dose) ** 2) if dose else control == "positive" or well in hits
            compound = None if control else "drug" if dose else f"x{well}"
            rows.append((well, control, compound, dose, 0.04 + 0.92 * effect))
    return pl.DataFrame(rows, ["well", "control", "compound", "dose", "true"], orient="row")


def cells_in(wells, gain=1.0, seed=0):
    rng, own = np.random.default_rng(seed), wells[np.arange(len(wells)).repeat(CELLS)]
    values = 10 + rng.normal(size=(len(own), 4))
    values[:, :2] += (
        4
        * (
            np.tile(np.linspace(0, 1, CELLS), len(wells))
            < own["true"].to_numpy() + rng.normal(0, 0.01, len(wells)).repeat(CELLS)
        )[:, None]
    )
    return pl.DataFrame(gain * values + 5 * (gain - 1)).with_columns(
        plate=pl.lit("P1"), well=own["well"]
    )


def start(folder, wells=None, cells=None, **options):
    wells = layout() if wells is None else wells
    wells.drop("true").write_csv(folder / "map.csv")
    cells = cells_in(wells) if cells is None else cells
    return Project(cells, plate_map=folder / "map.csv", **{"guesses": "control"} | options)


def by_well(found, key):
    return {well["well"]: well[key] for well in found["wells"]}


def with_overlap(wells, seed=0):
    """The cells, of which the model misjudges a few in every well, and whether each has changed."""
    cells, rng = cells_in(wells, seed=seed), np.random.default_rng(seed)
    has_changed = (cells["column_0"] + cells["column_1"] > 24).to_numpy()
    noisy = (pl.col(f"column_{at}") + rng.normal(0, 1, len(cells)) for at in range(2))
    return cells.with_columns(noisy), np.where(has_changed, "positive", "negative")


@pytest.mark.parametrize("kind", ["negative", "positive"])
@pytest.mark.parametrize("is_in_controls", [False, True])
def test_corrections_leave_the_result_much_as_it_was(kind, is_in_controls, tmp_path):
    cells, truth = with_overlap(layout())
    project = start(tmp_path, cells=cells)
    (before,), is_wrong = project.hits()["plates"], (project.predict() != truth) & (truth == kind)
    is_wrong &= cells["well"].str.contains("01|02|10").to_numpy() | (not is_in_controls)
    for item in np.flatnonzero(is_wrong)[:12].tolist():
        project.tell(item, kind)
        (plate,) = project.hits()["plates"]
        assert plate["z_prime"] > before["z_prime"] - 0.06
        assert abs(plate["hits"] - before["hits"]) <= 2


def test_controls_that_have_next_to_none_of_a_class_hide_no_hit_and_make_none():
    counts, cells = np.array([30, 1, 0]), np.array([150, 200, 200])
    for stray in (0, 1):
        found = p_values(counts, cells, np.array([stray] + [0] * 15), np.full(16, 220), 1)
        assert found[0] < 1e-4 and found[1] > 0.05 and found[2] > 0.4


def test_the_advice_on_a_new_plate_is_the_same_with_and_without_answers(tmp_path):
    write_examples(folder := tmp_path / "examples")
    project = Project(folder / "plate", plate_map=folder / "plate-map.csv", guesses="control")
    ids = (each["id"] for each in project.browse(count=500)["items"])
    labels = dict(zip(ids, project.predict(), strict=False))
    for told in ({}, dict(list(labels.items())[::33])):
        project.tell_all(told, chosen="random")
        found = project.hits(
            "positive", folder / "next-plate", plate_map=folder / "next-plate-map.csv"
        )
        assert not found["needs_answers"] and "needs no more" in found["advice"]


def test_the_controls_alone_give_the_result(tmp_path):
    found = start(tmp_path).hits()
    (plate,), (curve,) = found["plates"], found["curves"]
    assert found["class"] == "positive" and plate["z_prime"] > 0.8 and plate["notes"] == []
    assert curve["compound"] == "drug" and 6 < curve["low"] < 8 < curve["high"] < 11
    assert [w for w, is_hit in by_well(found, "hit").items() if is_hit and w > "C"] == ["C05"]
    assert by_well(found, "z_score")["C05"] > 10 and json.dumps(found, allow_nan=False)


def test_no_control_is_scored_by_its_own_role(tmp_path):
    """Each well has a place of its own in the features, by which a model could recall its role."""
    wells, rng = layout(), np.random.default_rng(0)
    marks = 5 * rng.normal(size=(len(wells), 12)).repeat(CELLS, axis=0)
    cells = pl.DataFrame(marks + rng.normal(size=marks.shape)).hstack(cells_in(wells)[:, -2:])
    project = start(tmp_path, cells=cells)
    assert project.hits("positive")["plates"][0]["z_prime"] < 0
    assert (
        project.hits("positive", cells, plate_map=tmp_path / "map.csv")["plates"][0]["z_prime"]
        > 0.5
    )


def test_treatments_in_the_data_itself_are_not_learnt_from():
    cells = cells_in(layout()).join(layout().drop("true"), "well")
    cells = cells.with_columns(pl.col("control").replace({"negative": "DMSO"}).fill_null("sample"))
    project = Project(cells, guesses="control")
    assert project.classes == ["negative", "positive"]
    assert project.reading["features"] == [f"column_{at}" for at in range(4)]


@pytest.mark.parametrize("how", ["project", "bundle", "add", "predict"])
def test_a_brighter_plate_of_hits_with_the_same_name(how, tmp_path):
    project, wells = (
        start(tmp_path, path=tmp_path / "p"),
        layout([f"{r}0{c}" for r in "CDEF" for c in "345678"]),
    )
    new, options = cells_in(wells, gain=1.5, seed=1), {"plate_map": tmp_path / "map.csv"}
    if how == "predict":
        with pytest.warns(AsklessWarning, match="could not be normalised"):
            project.predict(new)
        shares = np.mean(project.predict(new, **options).reshape(-1, CELLS) == "positive", axis=1)
    elif how == "add":
        project.add(new)
        found = Project.open(tmp_path / "p").hits()
        assert [plate["plate"] for plate in found["plates"]] == ["P1", "P1 (2)"]
        shares = list(by_well(found, "share").values())
    else:
        project.export_model(tmp_path / "m.npz")
        found = (
            project.hits("positive", new, **options)
            if how == "project"
            else Model.load(tmp_path / "m.npz").hits(new, "positive", **options)
        )
        assert not found["needs_answers"]
        shares = list(by_well(found, "share").values())
    assert np.abs(shares - wells["true"].to_numpy()).max() < 0.08


def test_a_plate_whose_controls_fail_needs_answers(tmp_path):
    project = start(tmp_path)
    new = cells_in(layout()).with_columns(pl.col("column_0", "column_1").shuffle(0))
    found = project.hits("positive", new, plate_map=tmp_path / "map.csv")
    assert found["needs_answers"] and "project.add()" in found["advice"]


def test_a_map_can_come_later_and_be_replaced(tmp_path):
    cells_in(layout()).write_csv(data := tmp_path / "cells.csv")
    project = Project(data, tmp_path / "p")
    project.tell(0, "positive")
    layout().drop("true").write_csv(file := tmp_path / "map.csv")
    project.update(plate_map=file, guesses="control")
    assert project.reading["controls"] == "control" and project.labels == {0: "positive"}
    project.rename("positive", "moved")
    control = pl.when(pl.col("well") == "C05").then(pl.lit("negative")).otherwise("control")
    layout().drop("true").with_columns(control=control).write_csv(file)
    project.update(plate_map=file)
    found = project.hits("moved")
    assert by_well(found, "flags")["C05"] == ["unlike the other controls"]
    assert found["plates"][0]["z_prime"] < 0.5 and by_well(found, "hit")["A09"]


def test_few_cells_and_a_drifting_row_are_flagged(tmp_path):
    is_in_row = pl.col("well").str.starts_with("E") & (pl.col("true") < 0.5)
    wells = layout().with_columns(pl.col("true") + 0.2 * is_in_row)
    cells = cells_in(wells).filter((pl.col("well") != "D04") | (pl.int_range(pl.len()) % 10 == 0))
    flags = by_well(start(tmp_path, wells, cells).hits(), "flags")
    assert flags["D04"] == ["few cells"] and flags["E06"] == ["row E drifts"]
    assert sum(map(bool, flags.values())) == 11


def test_counts_by_treatment_take_wells_as_the_replicates(tmp_path):
    wells = layout().with_columns(pl.col("compound").replace(["xC04", "xC05", "xC06"], "mixed"))
    counts = start(tmp_path, wells, labels={0: "positive", 59: "negative"}).counts("compound")
    (row,) = counts.filter(pl.col("class") == "positive", compound="mixed").rows(named=True)
    assert row["low"] < 0.05 and row["high"] > 0.9


@pytest.mark.parametrize(
    ("control", "guesses", "words"),
    [
        (pl.lit(None, pl.String), None, "No well is a control"),
        (pl.lit(None, pl.String), "control", "no guess in the column control"),
        (pl.when(pl.col("well") < "B").then("control"), None, "the most that any has is 2"),
        (pl.col("control").replace("positive", None), "control", "has 12 negative"),
    ],
)
def test_what_a_map_lacks_is_named(control, guesses, words, tmp_path):
    with pytest.raises(AsklessError, match=words):
        wells = layout().with_columns(control=control)
        start(tmp_path, wells, guesses=guesses, labels={0: "a", 59: "b"}).hits()


def test_items_with_no_wells_are_refused():
    with pytest.raises(AsklessError, match="no wells"):
        Project(np.eye(4), labels={0: "a", 1: "b"}).hits("a")


def test_three_negative_controls_borrow_from_replicates_and_keep_to_the_rate():
    rng, cells, groups = np.random.default_rng(0), np.full(32, 60), np.arange(9).reshape(3, 3)
    shares = np.r_[[0.9] * 3, [0.6] * 6, [0.05] * 23]
    plates = rng.binomial(cells, expit(logit(shares) + rng.normal(0, 0.3, (200, 32))))

    def hits(*replicates):
        tests = (p_values(own, cells, own[-3:], cells[-3:], 1, replicates) for own in plates)
        return np.array([q_values(p[3:-3]) <= 0.05 for p in tests])

    found = hits(*groups)
    assert np.mean(found[:, 6:].sum(axis=1) / found.sum(axis=1).clip(1)) <= 0.05
    assert found[:, :6].mean() > 0.7 > 0.5 > hits()[:, :6].mean()


def test_z_prime_by_hand():
    found = z_prime(np.array([0.8, 0.9, 1.0]), np.array([0.05, 0.1, 0.15]))
    assert found == pytest.approx(1 - 3 * 0.15 / 0.8)


@pytest.mark.parametrize("direction", [1, 0])
def test_false_discoveries_stay_within_the_rate(direction):
    rng, false, true = np.random.default_rng(0), [], []
    for _ in range(200):
        cells = rng.integers(50, 400, 90)
        counts = rng.binomial(
            cells, expit(logit(np.r_[[0.1] * 85, [0.7] * 5]) + rng.normal(0, 0.4, 90))
        )
        is_hit = (
            q_values(p_values(counts[10:], cells[10:], counts[:10], cells[:10], direction)) <= 0.05
        )
        false.append(is_hit[:-5].sum() / max(is_hit.sum(), 1))
        true.append(is_hit[-5:].mean())
    assert np.mean(false) <= 0.05 and np.mean(true) > 0.7


DOSES = np.repeat(2.0 ** np.arange(8), 2)


def test_the_interval_of_an_ec50_holds():
    rng, held = np.random.default_rng(0), []
    for _ in range(100):
        shares = np.r_[0.9 - 0.8 / (1 + (10 / DOSES) ** 1.5), [0.9] * 8]  # It falls.
        shares = expit(logit(shares) + rng.normal(0, 0.3, len(shares)))
        curve = fit_curve(DOSES, shares[:-8], shares[-8:])
        held.append(curve.low < 10 < curve.high < 4 * curve.low)
    assert np.mean(held) >= 0.9


@pytest.mark.parametrize(
    ("doses", "ec50", "words"),
    [
        (DOSES, 1e9, "does not change"),
        (DOSES, 250, "levelled off"),
        (DOSES, 0.3, "lower doses"),
        (DOSES[:6], 2, "4 doses"),
    ],
)
def test_a_curve_that_the_doses_do_not_support_is_withheld(doses, ec50, words):
    shares = (
        0.05
        + 0.9 / (1 + (ec50 / doses) ** 1.5)
        + np.random.default_rng(0).normal(0, 0.015, len(doses))
    )
    curve = fit_curve(doses, shares, np.full(4, 0.05))
    assert curve.ec50 is None and words in curve.note


def test_from_the_command_line(tmp_path):
    start(tmp_path, path=tmp_path / "p")
    done = run("hits", tmp_path / "p", "--class", "positive", "--json", "-o", tmp_path / "h.csv")
    wells = pl.read_csv(tmp_path / "h.csv")
    assert wells["hit"].to_list() == [well["hit"] for well in json.loads(done.stdout)["wells"]]


def test_overlays_agree_with_the_labels(tmp_path):
    (folder := tmp_path / "plate").mkdir()
    for at, well in enumerate(("A01", "B02")):
        for name, pixels in zip(("DAPI", "actin"), make_field(at)[0], strict=True):
            tifffile.imwrite(folder / f"{well}_{name}.tif", pixels)
    project = Project(folder)
    ids = project.search("B02", 99)
    project.tell_all({item: ["=odd", "even"][at % 2] for at, item in enumerate(ids)})
    project.overlay(out := tmp_path / "out", wells=["b2"], masks=True, geojson=True)
    assert sorted(f.name for f in out.iterdir()) == [
        "B02.geojson",
        "B02.png",
        "B02_classes.tif",
        "classes.csv",
    ]
    key = pl.read_csv(out / "classes.csv")
    assert key["class"].to_list() == ["'=odd", "even"]
    mask, drawn = tifffile.imread(out / "B02_classes.tif"), np.array(Image.open(out / "B02.png"))
    features = json.loads((out / "B02.geojson").read_text())["features"]
    for at, (cell, feature) in enumerate(
        zip(project.cells(ids).rows(named=True), features, strict=True)
    ):
        x, y, (ring,) = round(cell["x"]), round(cell["y"]), feature["geometry"]["coordinates"]
        assert mask[y, x] == 1 + at % 2 and ring[0] == ring[-1]
        assert np.mean(ring, axis=0) == pytest.approx([x, y], abs=2)
        assert feature["properties"]["classification"]["name"] == project.labels[cell["id"]]
        assert list(bytes.fromhex(key["colour"][at % 2][1:])) in drawn[y, x : x + 25].tolist()
    with pytest.raises(AsklessError, match="in use"):
        project.overlay(out)
    with pytest.raises(AsklessError, match="not cells within fields"):
        Project(np.eye(3), labels={0: "a"}).overlay(tmp_path / "none")


def test_controls_that_are_alike_get_no_z_prime(tmp_path):
    dead = cells_in(layout().with_columns(true=pl.lit(-1.0)))
    found = start(tmp_path).hits("positive", dead, plate_map=tmp_path / "map.csv")
    assert found["needs_answers"] and found["plates"][0]["controls_are_apart"] is False


def test_a_workbook_with_merged_cells_and_words_of_its_own(tmp_path):
    with Workbook(file := tmp_path / "map.xlsx") as book:
        treated, dosed = book.add_worksheet("Treatment"), book.add_worksheet("Conc (nM)")
        for sheet in (treated, dosed):
            sheet.write_row("B1", range(1, 11))
            sheet.write_column("A2", "ABCDEF")
        for cells, text in {
            "B2:C7": "0.1% DMSO",
            "K2:K7": "+ve",
            "D2:J2": "Drug",
            "D3:J3": "drug",
        }.items():
            treated.merge_range(cells, text)
        for line in (1, 2):
            dosed.write_row(line, 3, 2 ** np.arange(7))
    project = Project(cells_in(layout()), plate_map=file, guesses="control")
    (curve,), notes = (found := project.hits())["curves"], " ".join(project.reading["notes"])
    assert (curve["compound"], found["dose_unit"]) == ("Drug", "nM") and 6 < curve["ec50"] < 10
    assert "0.1% DMSO for negative and +ve for positive" in notes
    layout().select("well", "dose").write_csv(bare := tmp_path / "bare.csv")
    with pytest.raises(AsklessError, match="has none"):
        project.update(plate_map=bare)


def test_search_finds_a_compound_and_the_name_that_hides_a_well():
    wells = np.repeat(["A01", "A02"], 250)
    drugs = [None] * 250 + ["Wortmannin"] * 250
    project = Project(pl.DataFrame({"well": wells, "compound": drugs, "size": np.sin(range(500))}))
    assert project.browse(words="wortmannin")["count"] == 250
    assert project.search(below(project, blind_name, 7)) == [7]
