"""The network's outlines, on images that are drawn here and not by the script that trained it."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage
from skimage.segmentation import expand_labels

from askless.errors import AsklessError
from askless.segmentation.network import (
    Correction,
    Model,
    default_model,
    f1_on,
    next_patch,
    outline,
    outlining,
    quality,
)
from askless.segmentation.network.masks import best_overlaps


def ellipses(diameter=18, across=5, aspect=1.4, seed=0):
    """A mask of ellipses, one in each square of a grid."""
    rng, pitch = np.random.default_rng(seed), round(2.4 * diameter)
    mask = np.zeros((across * pitch, across * pitch), "i4")
    y, x = np.mgrid[:pitch, :pitch] - pitch / 2
    for number, (row, column) in enumerate(np.ndindex(across, across), 1):
        angle, shift = rng.uniform(0, np.pi), rng.uniform(-0.2, 0.2, 2) * diameter
        along = (y - shift[0]) * np.sin(angle) + (x - shift[1]) * np.cos(angle)
        side = (y - shift[0]) * np.cos(angle) - (x - shift[1]) * np.sin(angle)
        inside = along**2 / aspect + side**2 * aspect < (diameter / 2) ** 2
        mask[row * pitch :, column * pitch :][:pitch, :pitch][inside] = number
    return mask


def photographed(stain, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.03, stain.shape)
    return 0.2 + ndimage.gaussian_filter(stain.astype(float), 1) + noise


def f1(truth, found):
    true = len(np.unique(truth[truth > 0]))
    return 2 * np.sum(best_overlaps(truth, found) > 0.5) / (true + found.max())


@pytest.mark.parametrize("diameter", [7, 18, 45, 110])
def test_nuclei_of_any_size_are_found_and_measured(diameter):
    truth = ellipses(diameter, across=3)
    found = outline(photographed(truth > 0))
    assert f1(truth, found.cells) == 1
    assert found.diameter == pytest.approx(diameter, rel=0.25)
    assert found.nuclei is None


def test_outlines_of_large_nuclei_have_no_steps():
    truth = ellipses(90, across=2)
    assert best_overlaps(truth, outline(photographed(truth > 0)).cells).min() > 0.9


def test_the_type_of_the_pixels_and_grey_saved_as_colour_change_nothing():
    image = (photographed(ellipses() > 0) * 150).astype("u1")
    expected = outline(image).cells
    for same in image.astype("u2") * 256, image.astype("f8") - 300, np.dstack([image] * 3):
        assert best_overlaps(expected, outline(same).cells).min() > 0.99


def test_pixels_that_are_not_numbers_are_background():
    truth = ellipses()
    image = photographed(truth > 0)
    image[:3], image[-1, -1] = np.nan, np.inf
    assert f1(truth, outline(image).cells) == 1


def test_stained_nuclei_are_found_on_a_bright_slide():
    truth = ellipses()
    eosin = 0.5 + ndimage.gaussian_filter(np.random.default_rng(1).normal(size=truth.shape), 2)
    absorbed = photographed(truth > 0)[..., None] * [0.8, 1, 0.4] + eosin[..., None] * [0.1, 1, 0.2]
    assert f1(truth, outline((255 * np.exp(-absorbed)).clip(0, 255).astype("u1")).cells) == 1


@pytest.mark.parametrize("nuclear", [0, 1])
def test_cells_have_the_numbers_of_their_nuclei(nuclear):
    nuclei = ellipses(16)
    cells = expand_labels(nuclei, 10)
    channels = [photographed((cells > 0) - 0.4 * (nuclei > 0), seed=1)]
    channels.insert(nuclear, photographed(nuclei > 0))
    found = outline(np.dstack(channels))
    assert found.nuclear == nuclear
    assert f1(nuclei, found.nuclei) == f1(cells, found.cells) == 1
    assert np.array_equal(found.cells[found.nuclei > 0], found.nuclei[found.nuclei > 0])


def test_cells_reach_beyond_their_nuclei_when_all_the_protein_is_in_them():
    nuclei = ellipses(16)
    found = outline(np.dstack([photographed(nuclei > 0, seed) for seed in (0, 1)]), nuclear=0)
    assert f1(nuclei, found.nuclei) == 1
    assert found.cells[expand_labels(found.nuclei, 1) > 0].all()


def test_two_bacteria_in_a_wide_field_are_two_cells():
    truth = np.zeros((500, 600), "i4")
    truth[100, 100:125], truth[380:400, 450] = 1, 2
    truth = expand_labels(truth, 4)
    assert f1(truth, outline(1 + photographed(-0.4 * (truth > 0))).cells) == 1


@pytest.mark.parametrize("shape", [(300, 300), (200, 200, 2), (200, 200, 3), (1, 1), (3, 500)])
def test_nothing_is_found_in_blank_or_noisy_fields(shape):
    for image in np.zeros(shape, "u1"), np.random.default_rng(0).poisson(20, shape):
        found = outline(image).cells
        assert found.shape == shape[:2]
        assert not found.any()


def test_tiles_neither_cut_nor_repeat_cells(monkeypatch):
    image = photographed(ellipses(across=8) > 0)
    whole = outline(image).cells
    monkeypatch.setattr(outlining, "TILE_SIDE", 100)
    tiled = outline(image).cells
    assert tiled.max() == whole.max() == 64
    assert best_overlaps(whole, tiled).min() > 0.9


def test_quality_is_high_for_clear_nuclei_and_low_for_a_mere_texture():
    assert quality([photographed(ellipses() > 0)]) > 0.8
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(256, 256)), 3)
    assert quality([texture]) < 0.5


def test_patches_do_not_overlap_and_come_to_an_end():
    images, done = [photographed(ellipses(across=3) > 0)], []
    times_shown = np.zeros(images[0].shape, int)
    while patch := next_patch(images, done):
        assert patch.mask.shape == times_shown[patch.box].shape
        times_shown[patch.box] += 1
        done.append((patch.image, patch.box))
    assert times_shown.max() == 1


def test_outlines_are_scored_against_a_correction():
    truth = ellipses(across=2)
    image, box = photographed(truth > 0), np.s_[0:86, 0:86]
    assert f1_on([Correction(image, box, truth)]) == 1
    assert f1_on([Correction(image, box, np.where(truth == 1, 1, 0))]) == pytest.approx(2 / 5)


def rings_and_discs(seed):
    """An image of both, and the mask of the rings alone."""
    mask = ellipses(seed=seed)
    rings = mask * (mask % 2)
    return photographed((mask > 0) & ~ndimage.binary_erosion(rings, iterations=3), seed), rings


def test_teaching_changes_what_is_outlined_and_can_be_saved(tmp_path):
    pytest.importorskip("torch")
    from askless.segmentation.network.teaching import teach

    image, rings = rings_and_discs(seed=0)
    box = slice(0, 129), slice(43, 172)
    np.savez(
        tmp_path / "mine.npz", **teach([Correction(image, box, rings[box])], steps=50).to_arrays()
    )
    with np.load(tmp_path / "mine.npz", allow_pickle=False) as arrays:
        model = Model.from_arrays(dict(arrays))
    other, truth = rings_and_discs(seed=1)
    assert f1(truth, outline(other).cells) < 0.75
    assert f1(truth, outline(other, model).cells) > 0.9
    with pytest.raises(AsklessError, match="taught on images with 1 channel"):
        outline(np.dstack([other, other]), model)


def test_teaching_depends_only_on_the_corrections_and_the_seed():
    pytest.importorskip("torch")
    from askless.segmentation.network.teaching import teach

    image, rings = rings_and_discs(seed=0)
    box = slice(20, 90), slice(30, 100)
    corrections = [Correction(image, box, rings[box])]
    first, again, other = (teach(corrections, seed=seed, steps=2) for seed in (0, 0, 1))
    assert np.array_equal(first.weights["head.weight"], again.weights["head.weight"])
    assert not np.array_equal(first.weights["head.weight"], other.weights["head.weight"])


def test_a_model_that_has_run_can_be_sent_to_another_process():
    image = photographed(ellipses(across=2) > 0)
    expected = outline(image).cells
    assert np.array_equal(
        outline(image, pickle.loads(pickle.dumps(default_model()))).cells, expected
    )


def test_outlining_needs_no_pytorch():
    program = (
        "import sys, numpy; from askless.segmentation.network import outline;"
        "outline(numpy.eye(40)); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
