"""Choosing a segmenter, teaching one, and what projects and saved models keep of it."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from helpers import make_cells, run, save
from scipy import ndimage

from askless import AsklessError, AsklessWarning, Model, Project, Segmenter
from askless.cli.words import what_was_read
from askless.segmentation import choice
from askless.segmentation.network import outline, teaching
from askless.segmentation.network.masks import best_overlaps
from askless.teaching import Patch

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screen")
    for seed, well in enumerate(["A01", "A02"]):
        dna, bodies, _ = make_cells(seed, count=25)
        save(folder / f"{well}_DAPI.png", dna)
        save(folder / f"{well}_GFP.png", bodies)
    return folder


def discs_and_bars(seed, side=224):
    """Bright discs and bars, and a mask of the bars alone, which no default would choose."""
    rng, (down, across) = np.random.default_rng(seed), np.mgrid[:side, :side]
    pixels, bars = np.zeros((side, side)), np.zeros((side, side), "i4")
    for at, (row, column) in enumerate(np.ndindex(6, 6)):
        y, x = down - 22 - 36 * row - rng.uniform(-3, 3), across - 22 - 36 * column
        turn = rng.uniform(0, np.pi)
        along, off = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
        if rng.random() < 0.5:
            bars[(abs(along) < 13) & (abs(off) < 4)] = at + 1
        else:
            pixels[np.hypot(x, y) < 8] = 1
    pixels = ndimage.gaussian_filter(np.maximum(pixels, bars > 0), 1)
    return (20 + 150 * pixels + rng.normal(0, 3, pixels.shape)).astype("u1"), bars


def f1(truth, found):
    truth = np.unique(truth, return_inverse=True)[1].reshape(truth.shape)
    return 2 * (best_overlaps(truth, found) > 0.5).sum() / (truth.max() + found.max())


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A folder with fields to teach on and others, and a segmenter that has learnt the bars."""
    folder, truth = tmp_path_factory.mktemp("bars"), {}
    for seed, name in enumerate(["own/0.png", "own/1.png", "new/2.png"]):
        pixels, truth[Path(name).name] = discs_and_bars(seed)
        save(folder / name, pixels)
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(teaching, "STEPS", 80)
        segmenter = Segmenter(folder / "own", folder / "outlines")
        before = f1(truth["2.png"], segmenter.predict(folder / "new")["2.png"])
        for _ in range(3):
            patch = segmenter.ask()
            segmenter.tell(patch, truth[patch.image][patch.box])
        segmenter.save(folder / "bars.npz")
        yield folder, segmenter, truth, before


def test_it_learns_what_the_expert_outlines(taught):
    folder, segmenter, truth, before = taught
    assert before < 0.75
    assert f1(truth["2.png"], segmenter.predict(folder / "new")["2.png"]) > 0.85


def test_a_saved_segmenter_needs_no_pytorch_and_its_masks_are_read_back(taught, tmp_path):
    folder, segmenter, _, _ = taught
    program = "import sys; sys.modules['torch'] = None; from askless.cli import main; main()"
    command = [
        "segment",
        folder / "new",
        "-o",
        tmp_path / "masks",
        "--segmenter",
        folder / "bars.npz",
    ]
    subprocess.run([sys.executable, "-c", program, *command], check=True)
    mask = tifffile.imread(tmp_path / "masks" / "2_mask.tif")
    np.testing.assert_array_equal(mask, segmenter.predict(folder / "new")["2.png"])
    assert Project(folder / "new", masks=tmp_path / "masks").progress()["items"] == mask.max()
    assert "is in use" in run(*command, ok=False).stderr


def test_a_project_and_its_model_keep_a_taught_segmenter(taught, tmp_path):
    folder, segmenter, _, _ = taught
    file = shutil.copy(folder / "bars.npz", tmp_path)
    with Project(folder / "own", tmp_path / "p", segmenter=file) as project:
        project.tell_all(dict(zip(project.ask(2), "ab", strict=True)))
        assert project.reading["segmenter"] == "taught"
    Path(file).unlink()
    project, count = Project.open(tmp_path / "p"), segmenter.predict(folder / "new")["2.png"].max()
    project.export_model(tmp_path / "m.npz")
    assert len(Model.load(tmp_path / "m.npz").predict(folder / "new")) == pytest.approx(
        count, abs=1
    )
    assert project.add(folder / "new")["added"] == pytest.approx(count, abs=1)
    assert len(list((tmp_path / "p" / "items").glob("segmenter-*"))) == 1


def test_drawings_are_stored_undone_and_exported(screen, tmp_path):
    data = shutil.copytree(screen, tmp_path / "screen")
    segmenter = Segmenter(data, tmp_path / "outlines")
    first = segmenter.ask()
    assert segmenter.ask().box == first.box and not (tmp_path / "outlines").exists()
    other = Patch("A02", np.s_[:40, -50:], np.zeros(0))
    for _ in range(2):
        segmenter.tell(first, first.mask * 1000, who="Ann", key="once")
    segmenter.tell(other, np.zeros((40, 50), int), who="Bo")

    again = Segmenter(data, tmp_path / "outlines")
    np.testing.assert_array_equal(again.undo(who="Ann", key="u").mask, first.mask)
    assert again.undo(who="Ann", key="u").box == first.box
    with pytest.raises(AsklessError, match="no patch to undo"):
        again.undo(who="Ann")
    assert segmenter.redo().box == first.box
    segmenter.export_outlines(tmp_path / "drawn")
    assert tifffile.imread(tmp_path / "drawn" / "A02_y0-40_x270-320.tif").shape == (2, 40, 50)
    assert len(list((tmp_path / "drawn").iterdir())) == 4

    for mask in (np.zeros((3, 3), int), np.full((40, 50), -1), np.full((40, 50), 0.5)):
        with pytest.raises(AsklessError, match="mask"):
            segmenter.tell(other, mask)
    save(data / "A02_GFP.png", make_cells(9)[1])
    with pytest.warns(AsklessWarning, match="on images that have changed"):
        repr(Segmenter(data, tmp_path / "outlines"))


def bright(pixels):
    return ndimage.binary_opening(pixels[:, :, 0] > 0.2, iterations=2)


def test_a_function_segments_and_is_asked_for_again(screen, tmp_path):
    project = Project(screen, tmp_path / "p", segmenter=bright)
    project.tell_all(dict(zip(project.ask(2), "ab", strict=True)))
    count = project.progress()["items"]
    assert 40 <= count <= 50 and len(project.predict(screen)) == count
    project.export_model(tmp_path / "m.npz")
    for model in (Project.open(tmp_path / "p"), Model.load(tmp_path / "m.npz")):
        with pytest.raises(AsklessError, match="give it again with segmenter="):
            model.predict(screen)
        assert len(model.predict(screen, segmenter=bright)) == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"segmenter": lambda pixels: pixels[:9, :9, 0]}, "must give a mask of that size"),
        ({"segmenter": "stardist"}, "no segmenter or file 'stardist'.*watershed, cellpose"),
        ({"segmenter": __file__}, "is not a saved segmenter"),
        ({"segmenter": FORMATS / "2-fields" / "model.npz"}, "is not a saved segmenter"),
        ({"segmenter": bright, "cells": False}, "leave out"),
    ],
)
def test_a_bad_segmenter_gets_a_sentence(options, message, screen):
    with pytest.raises(AsklessError, match=message):
        Project(screen, **options)


def test_answers_follow_their_cells_to_other_outlines(screen, tmp_path):
    def places(project):
        cells = project.cells(list(project.labels)).select("field", "x", "y").rows()
        return dict(zip(project.labels.values(), cells, strict=True))

    project = Project(screen, tmp_path / "p", segmenter="watershed")
    project.tell_all({item: f"cell {at}" for at, item in enumerate(project.ask(12))})
    before = places(project)
    found = project.update(segmenter="default")
    assert found["by_id"] + found["by_content"] >= 11 and project.reading["segmenter"] == "default"
    for label, (field, x, y) in places(Project.open(tmp_path / "p")).items():
        assert (
            field == before[label][0] and np.hypot(x - before[label][1], y - before[label][2]) < 4
        )

    def left_half(pixels):
        # Nuclei alone, with touching ones kept apart: an answer does not follow into a pair.
        return outline(pixels, nuclear=0).nuclei * (np.arange(320) < 160)

    lost = project.update(segmenter=left_half)["unmatched"]
    assert {each["label"] for each in lost} >= {n for n, (_, x, _) in before.items() if x > 175}
    assert set(project.labels.values()) >= {n for n, (_, x, _) in before.items() if x < 100}
    project.undo(), project.undo()
    assert places(project) == before


def test_poor_outlines_are_named_first(screen, tmp_path, monkeypatch):
    assert Project(screen).reading["alerts"] == []
    monkeypatch.setattr(choice.network, "quality", lambda *_, **__: 0.31)
    with pytest.warns(AsklessWarning, match="probably wrong.* 0.31"):
        Project(screen, tmp_path / "p").close()
    reading = Project.open(tmp_path / "p").reading
    assert what_was_read(reading, 50).startswith("The cells' outlines are probably wrong")


def test_stained_tissue_needs_no_nuclear_channel(tmp_path):
    dna, bodies, centres = make_cells(count=30)
    stains = np.dstack([dna / 90, bodies / 200]) @ [[0.65, 0.7, 0.29], [0.07, 0.99, 0.11]]
    save(tmp_path / "slide.png", (250 * np.exp(-stains)).astype("u1"))
    project = Project(tmp_path, cells=True)
    assert project.progress()["items"] == pytest.approx(len(centres), abs=3)
    assert "the colours of one stain" in " ".join(project.reading["notes"])


@pytest.mark.parametrize("saved", ["2-fields", "3-fields"])
def test_a_project_from_before_the_network_keeps_the_watershed(saved, tmp_path):
    project = Project.open(shutil.copytree(FORMATS / saved, tmp_path / saved))
    count = project.progress()["items"]
    assert len(project.predict(tmp_path / saved / "fields")) == count
    project.update(diameter=project.reading["diameter"])
    assert (project.reading["segmenter"], project.progress()["items"]) == ("watershed", count)
