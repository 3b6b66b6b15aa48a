"""Stacks of masks, masks under other names, and grey images that were saved as colour."""

import numpy as np
import pytest
import tifffile
from helpers import left_out, make_cells, read, save
from scipy.ndimage import binary_dilation

from askless import AsklessError, Project

DEPTH, DOWN, ACROSS = np.mgrid[:12, :40, :40]


def write_stack(folder, masks, pixels=None, axes=None):
    pixels = 100 + 50 * (masks > 0) if pixels is None else pixels
    for name, pages in {"images": pixels, "masks": masks}.items():
        (folder / name).mkdir()
        tifffile.imwrite(
            folder / name / "a.tif",
            pages.astype("u2"),
            photometric="minisblack",
            metadata={"axes": axes} if axes and name == "images" else None,
        )
    return {"data": folder / "images", "masks": folder / "masks"}


def film(is_tracked):
    """Two squares, of which one moves to the right by a pixel a frame."""
    masks = np.zeros((6, 40, 40), int)
    for time, mask in enumerate(masks):
        first = 1 if is_tracked else 1 + 2 * time
        mask[5:15, 5 + time : 15 + time], mask[25:30, 5:10] = first, first + 1
    return masks


@pytest.mark.parametrize("is_tracked", [True, False])
@pytest.mark.parametrize(("axes", "stack"), [(None, None), (None, "time"), ("TYX", None)])
def test_each_frame_of_a_film_has_its_own_mask(is_tracked, axes, stack, tmp_path):
    cells = read(**write_stack(tmp_path, film(is_tracked), axes=axes), stack=stack)[0]
    assert cells["time"].to_list() == list("112233445566")
    assert cells["x"].to_list()[::2] == [9.5 + time for time in range(6)]
    assert set(cells["channel1_raw_mean"]) == {150}


def test_a_stack_of_masks_that_does_not_fit_is_refused(tmp_path):
    given = write_stack(tmp_path, film(False)[:5], pixels=film(True))
    with pytest.raises(AsklessError, match="5 pages, and its image 6 time points"):
        read(**given, stack="time")
    with pytest.raises(AsklessError, match="numbers the objects of each page afresh"):
        read(**given, stack="depth")


@pytest.mark.parametrize("axes", [None, "ZYX"])
def test_every_object_of_a_volume_is_a_cell_even_under_another(axes, tmp_path):
    balls = {7: (2, 12, 12), 3: (8, 12, 12), 9: (6, 12, 18), 20: (6, 30, 30)}
    masks = np.zeros(DEPTH.shape, int)
    for number, (z, y, x) in balls.items():
        masks[(DEPTH - z) ** 2 * 4 + (DOWN - y) ** 2 + (ACROSS - x) ** 2 < 25] = number
    cells = read(**write_stack(tmp_path, masks, axes=axes))[0]
    assert cells["object"].to_list() == sorted(balls)
    for cell in cells.rows(named=True):
        own = masks == cell["object"]
        assert (cell["area"], cell["voxels"]) == (own.any(axis=0).sum(), own.sum())
        assert cell["neighbours"] == len(set(masks[binary_dilation(own) & ~own]) - {0})


def write_pairs(folder, images, masks):
    """The mask at each place in the list has one cell, numbered by that place."""
    for name in images:
        save(folder / "images" / f"{name}.tif")
    for number, name in enumerate(masks, 1):
        save(folder / "masks" / f"{name}.tif", np.pad(np.full((4, 4), number, "u2"), 4))
    return {"data": folder / "images", "masks": folder / "masks"}


@pytest.mark.parametrize(
    ("images", "masks"),
    [
        (["E34_imc", "G01_imc", "G34_imc"], ["E34_mask", "G01_mask", "G34_mask"]),
        (["E34_imc"], ["E34_mask"]),
        (["t000", "t001", "t010"], ["man_seg000", "man_seg001", "man_seg010"]),
        (["img_2", "img_10"], ["label_002", "label_010"]),
        (["liver_raw", "lung_raw"], ["mask_liver", "mask_lung"]),
    ],
)
def test_masks_are_paired_where_only_one_pairing_fits(images, masks, tmp_path):
    cells, account = read(**write_pairs(tmp_path, images, masks))
    assert set(cells["id"]) == {f"{name}.tif#{n}" for n, name in enumerate(images, 1)}
    assert "fit in no other way" in " ".join(account.sentences())


def test_a_field_whose_mask_is_missing_takes_no_other(tmp_path):
    cells, account = read(**write_pairs(tmp_path, ["t000", "t001"], ["man_seg001"]))
    assert (cells["id"].to_list(), left_out(account)) == (["t001.tif#1"], {"t000.tif": "NO_MASK"})


@pytest.mark.parametrize(
    ("images", "masks"),
    [
        (["A01_imc", "A02_imc"], ["B01_mask", "B02_mask"]),
        (["control_1", "control_2"], ["treated_1_mask", "treated_2_mask"]),
        (["t000"], ["man_seg000", "man_track000"]),
        (["day1_imc", "day2_imc"], ["mask"]),
    ],
)
def test_masks_that_may_be_of_other_fields_are_refused(images, masks, tmp_path):
    with pytest.raises(AsklessError, match="no mask named after"):
        read(**write_pairs(tmp_path, images, masks))


@pytest.mark.parametrize("options", [{"cells": True}, {"nuclei": "blue"}, {"nuclei": 3}])
def test_grey_that_was_saved_as_colour_is_one_channel(options, tmp_path):
    dna = make_cells(side=120, count=8)[0]
    save(tmp_path / "grey" / "a.png", dna)
    save(tmp_path / "colour" / "a.png", np.dstack([dna] * 3))
    grey = read(tmp_path / "grey", cells=True)[0]
    cells, account = read(tmp_path / "colour", **options)
    assert cells.drop("checksum").equals(grey.drop("checksum"))
    assert account.counts["channel"] == 1
    assert "channel3" not in account.summary


def test_a_project_in_grey_takes_either_kind_of_file_and_colour_stays_colour(tmp_path):
    rng = np.random.default_rng(0)
    for at in range(4):
        grey = rng.integers(60 * at + 20, size=(16, 16), dtype="u1")
        save(tmp_path / "grey" / f"{at}.png", grey)
        save(tmp_path / "colour" / f"{at}.png", np.dstack([grey] * 3))
    Project(tmp_path / "colour", tmp_path / "p", labels={"0.png": "dark", "3.png": "light"}).close()
    project = Project.open(tmp_path / "p")
    np.testing.assert_array_equal(
        *(project.predict_proba(tmp_path / n) for n in ("grey", "colour"))
    )
    assert "channel" not in read(tmp_path / "colour", channels="a,b,c")[1].summary
    save(tmp_path / "colour" / "2.png", rng.integers(255, size=(16, 16, 3), dtype="u1"))
    assert "channel" not in read(tmp_path / "colour")[1].summary
