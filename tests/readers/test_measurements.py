"""What is measured of each cell beyond its shape and brightness, and the faults of its field."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from helpers import make_cells, read, save
from scipy import ndimage
from skimage.measure import regionprops_table

from askless import AsklessError, Project
from askless.readers.images.cells.finding import BySegmenter
from askless.segmentation import Masks

FORMATS = Path(__file__).parents[1] / "formats"
DOWN, ACROSS = np.mgrid[:100, :100]


def five_squares():
    """Three in a row from the border, one at a corner of the last, and one apart."""
    mask = np.zeros((100, 100), "u2")
    for number, (top, left) in enumerate([(10, 0), (10, 20), (10, 40), (30, 60), (70, 20)], 1):
        mask[top : top + 20, left : left + 20] = number
    return mask


def with_masks(folder, pixels, mask, **saving):
    (folder / "images").mkdir()
    tifffile.imwrite(folder / "images" / "a.tif", pixels, **saving)
    save(folder / "masks" / "a.png", mask)
    return {"data": folder / "images", "masks": folder / "masks"}


@pytest.mark.parametrize(("kind", "top"), [("u1", 200), ("u2", 60_000), ("f4", 300)])
def test_totals_and_means_are_in_the_files_own_units(kind, top, tmp_path):
    pixels = np.random.default_rng(0).uniform(0, top, (100, 100)).astype(kind)
    cells = read(**with_masks(tmp_path, pixels, five_squares()))[0]
    known = regionprops_table(five_squares(), pixels.astype(float), ["area", "intensity_mean"])
    np.testing.assert_allclose(cells["channel1_raw_mean"], known["intensity_mean"], 1e-9)
    np.testing.assert_allclose(
        cells["channel1_raw_total"], known["area"] * known["intensity_mean"], 1e-9
    )


def test_neighbours_and_the_border(tmp_path):
    cells = read(**with_masks(tmp_path, ACROSS.astype("u1"), five_squares()))[0]
    assert cells["neighbours"].to_list() == [1, 2, 1, 0, 0]
    np.testing.assert_allclose(cells["nearest_distance"], [20, 20, 20, 800**0.5, 3200**0.5])
    assert cells["touches_border"].to_list() == [True, False, False, False, False]


@pytest.mark.parametrize("width", [0.8, 1.5])
@pytest.mark.parametrize("seed", range(3))
def test_spots_are_counted_in_the_nucleus_and_the_cell_and_fibres_are_none(width, seed):
    away = np.hypot(DOWN - 50, ACROSS - 50)
    masks = Masks((away < 45).astype("i4"), (away < 20).astype("i4"))
    plain = ndimage.gaussian_filter(100 + 200.0 * masks.cells + 200 * masks.nuclei, 1)
    places = [(45, 45), (45, 52), (58, 50), (50, 18), (80, 50), (2, 2)]
    spots = sum(np.exp(-((DOWN - y) ** 2 + (ACROSS - x) ** 2) / 2 / width**2) for y, x in places)
    fibre = np.exp(-((DOWN - 0.4 * ACROSS) ** 2) / 2 / width**2)
    light = np.dstack([plain + 500 * spots, plain + 500 * fibre, plain])
    pixels = (np.random.default_rng(seed).poisson(light) / 65535).astype("f4")
    finder = BySegmenter(lambda _: masks, ["foci", "fibre", "plain"])
    (cell,) = finder(pixels, None, np.full(3, 65535.0)).rows(named=True)
    assert (cell["foci_spots"], cell["foci_cell_spots"]) == (3, 5)
    assert cell["fibre_cell_spots"] == cell["plain_cell_spots"] == 0
    assert cell["plain_raw_total"] == pytest.approx(plain[away < 20].sum(), rel=0.01)
    assert cell["plain_cell_raw_total"] == pytest.approx(plain[away < 45].sum(), rel=0.01)
    assert cell["nearest_distance"] is None


def ome(**sizes):
    return {"ome": True, "metadata": sizes}


def imagej(unit, across, down):
    return {"imagej": True, "resolution": (across, down), "metadata": {"unit": unit}}


@pytest.mark.parametrize(
    ("saving", "size"),
    [
        (ome(PhysicalSizeX=0.65, PhysicalSizeY=0.65), 0.65),
        (ome(PhysicalSizeX=250, PhysicalSizeXUnit="nm", PhysicalSizeY=0.25), 0.25),
        (ome(), None),
        (imagej("micron", 4, 4), 0.25),
        (imagej("\\u00B5m", 4, 4), 0.25),
        (imagej("micron", 4, 2), None),
        (imagej("inch", 72, 72), None),
        (imagej("cm", 28.35, 28.35), None),
        (imagej("pixel", 1, 1), None),
        ({"resolution": (72, 72), "resolutionunit": "inch"}, None),
    ],
)
def test_micrometres_come_from_a_tiff_that_is_calibrated(saving, size, tmp_path):
    cells, account = read(**with_masks(tmp_path, ACROSS.astype("u1"), five_squares(), **saving))
    said = [str(each) for each in account.assumptions if each.option == "--pixel-size"]
    if size:
        assert said == [f"a pixel is {size} micrometres wide, as the files say (--pixel-size)"]
        np.testing.assert_allclose(cells["area_um2"], 400 * size**2)
        np.testing.assert_allclose(cells["perimeter_um"], cells["perimeter"] * size)
    else:
        assert not said and "area_um2" not in cells.columns


def test_a_given_pixel_size_is_remembered_and_only_the_cell_itself_is_learnt_from(tmp_path):
    first = with_masks(tmp_path, 9 * five_squares(), five_squares(), **imagej("um", 4, 4))
    project = Project(path=tmp_path / "p", pixel_size=2, **first)
    save(tmp_path / "more" / "a.png", 7 * five_squares())
    project.add(tmp_path / "more", masks=first["masks"])
    project.tell_all(dict(zip(project.ask(2), "ab", strict=True)))
    assert project.results(columns=True)["area_um2"].to_list() == [1600] * 10
    levels = [f"channel1_intensity_{each}" for each in ("mean", "max", "std")]
    shapes = ["area", "eccentricity", "solidity", "perimeter", "axis_major_length"]
    assert project.status()["kinds"]["numbers"] == [*shapes, *levels, "channel1_spots"]


@pytest.mark.parametrize("release", ["1-fields", "2-fields"])
def test_a_project_of_a_release_measures_and_counts_new_fields_as_it_did(release, tmp_path):
    place = shutil.copytree(FORMATS / release, tmp_path / "p")
    project = Project.open(place)
    before = project.results(columns=True)
    shutil.copytree(place / "fields", tmp_path / "more")
    for file in (tmp_path / "more").glob("*B02*"):
        file.unlink()
    with pytest.raises(AsklessError, match="earlier release"):
        project.add(tmp_path / "more", pixel_size=1)
    added = project.add(tmp_path / "more")["added"]
    after = project.results(columns=True)
    assert "touches_border" not in after.columns
    measured = before.select("^(area|perimeter|.*_intensity_.*)$").head(added)
    np.testing.assert_array_equal(after.tail(added).select(measured.columns), measured)
    assert project.counts([])["count"].sum() == len(after)


def write_plate(folder, spoil):
    """Five 12-bit fields, of which the last is spoilt. Each has a mask of its nuclei."""
    for at in range(5):
        dna = make_cells(at, side=160, count=12)[0]
        save(folder / "masks" / f"A0{at + 1}.png", ndimage.label(dna > 45)[0].astype("u2"))
        light = ndimage.gaussian_filter(10.0 * dna, 0.5)
        pixels = np.random.default_rng(at).poisson(spoil(light) if at == 4 else light)
        save(folder / "images" / f"A0{at + 1}.png", pixels.clip(0, 4095).astype("u2"))
    return read(folder / "images", masks=folder / "masks")


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda light: light / 3, None),
        (lambda light: light * 2, None),
        (lambda light: 0 * light + np.linspace(100, 200, 160), "blank"),
        (lambda light: 0 * light, "blank"),
        (lambda light: ndimage.gaussian_filter(light, 3), "blurred"),
        (lambda light: light * 6, "saturated"),
    ],
)
def test_a_spoilt_field_is_named_and_its_cells_are_marked(spoil, fault, tmp_path):
    cells, account = write_plate(tmp_path, spoil)
    flags = dict(cells.select("field", "field_flags").rows())
    assert list(flags.values()) == [None, None, None, None, fault]
    said = [note for note in account.notes if "field_flags" in note]
    assert [note.split(" Any")[0] for note in said] == (
        [f"1 of 5 fields is {fault}: A05.png."] if fault else []
    )
    assert not account.alerts


def test_a_fault_of_many_fields_is_said_first(tmp_path):
    account = read(**with_masks(tmp_path, np.full((100, 100), 255, "u1"), five_squares()))[1]
    assert account.sentences()[0].startswith("1 of 1 field is blank: a.tif.")
