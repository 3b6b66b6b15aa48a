import shutil
import tracemalloc

import numpy as np
import polars as pl
import pytest
import tifffile
from helpers import answer, make_field, run, write_cells
from PIL import Image
from scipy.spatial.distance import cdist

from askless import AsklessError, Project
from askless.execution.local import on_this_thread
from askless.project import starting as making
from askless.readers.images import items as images
from askless.readers.images.formats import files as pixels


def test_learns_from_pixels_and_labels_new_pictures(tmp_path):
    labels, new = write_cells(tmp_path / "a"), write_cells(tmp_path / "b", 10, seed=1, ending="jpg")
    pl.DataFrame(
        {"file": list(labels), "label": list(labels.values()), "leak": range(60)}
    ).write_csv(tmp_path / "a" / "labels.csv")
    with Project(tmp_path / "a", tmp_path / "p") as project:
        answer(project, labels, 6)
        assert project.reading["kinds"] == {"pictures": ["file"]}
    (tmp_path / "moved").mkdir()
    for name in "ap":
        shutil.move(tmp_path / name, tmp_path / "moved")
    shutil.rmtree(tmp_path / "moved" / "p" / "cache")
    project = Project.open(tmp_path / "moved" / "p")
    assert list(project.predict()) == list(labels.values())
    assert list(project.predict(tmp_path / "b")) == list(new.values())
    with pytest.raises(AsklessError, match="is the input data"):
        project.export(tmp_path / "moved" / "a" / "labels.csv")
    assert "label" not in [field["name"] for field in project.show("000.png")["fields"]]


@pytest.mark.parametrize("decoded_at_once", [100, 0])
def test_an_unreadable_file_is_listed_and_the_rest_go_on(decoded_at_once, tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MOST_DECODED_AT_ONCE", decoded_at_once)
    write_cells(tmp_path, 6)
    (tmp_path / "001.png").write_bytes((tmp_path / "001.png").read_bytes()[:200])
    (tmp_path / "empty.png").touch()
    project = Project(tmp_path)
    notes = " ".join(project.reading["notes"])
    assert "empty.png" in notes
    assert ("001.png" if decoded_at_once else "1 images can't be decoded") in notes
    assert len(project.ask(9)) == 5 + (not decoded_at_once)


def test_a_picture_that_has_changed_is_never_shown_or_learnt_from(tmp_path):
    write_cells(tmp_path / "a", 6)
    Project(tmp_path / "a", tmp_path / "p").close()
    shutil.copy(tmp_path / "a" / "001.png", tmp_path / "a" / "000.png")
    assert "has changed" in Project.open(tmp_path / "p").show("000.png")["trouble"]
    shutil.rmtree(tmp_path / "p" / "cache")
    with pytest.raises(AsklessError, match=r"000\.png has changed"):
        Project.open(tmp_path / "p").ask()


@pytest.mark.parametrize(("kind", "top"), [("<u2", 4095), (">u2", 4095), ("f4", 1)])
def test_a_deep_tiff_shows_a_ramp_and_keeps_its_depth(kind, top, tmp_path):
    ramp = np.linspace(0, top, 64).reshape(8, 8)
    for at, image in enumerate([ramp, ramp * 0.999, ramp.T]):
        tifffile.imwrite(
            tmp_path / f"{at}.tif", image.astype(kind), byteorder=kind[0] if kind != "f4" else None
        )
    project = Project(tmp_path)
    shown = project.show("0.tif")["picture"]["pixels"].ravel().astype(int)
    assert shown[0] < 5 < 240 < shown[-1]
    assert len(set(shown)) > 50
    first, dimmer, _ = project._open.loop.pool.matrix
    assert (first != dimmer).any()


def test_a_rotated_photo_is_upright(tmp_path):
    photo = Image.fromarray(np.tile(np.arange(20, dtype="u1") * 12, (10, 1)))
    (exif := Image.Exif())[274] = 6
    photo.save(tmp_path / "a.jpg", exif=exif)
    shown = Project(tmp_path).show("a.jpg")["picture"]["pixels"]
    assert shown.shape == (20, 10, 1)
    assert shown[0, 0, 0] < 30 < 200 < shown[-1, 0, 0]


def test_many_channels_stacks_palettes_and_transparency(tmp_path):
    stack = np.random.default_rng(0).integers(4096, size=(3, 5, 12, 10), dtype="u2")
    tifffile.imwrite(
        tmp_path / "z.tif", stack, imagej=True, metadata={"axes": "ZCYX"}, compression="lzw"
    )
    np.testing.assert_allclose(
        pixels.read_pixels(tmp_path / "z.tif") * 65535,
        stack.max(axis=0).transpose(1, 2, 0),
        atol=0.1,
    )
    Image.new("RGB", (4, 4), "red").convert("P").save(tmp_path / "p.tif")
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert pixels.read_pixels(tmp_path / "p.tif")[0, 0].round().tolist() == [1, 0, 0]
    assert pixels.read_pixels(tmp_path / "clear.png").min() == 1
    assert len(Project(tmp_path).ask(5)) == 3


@pytest.fixture
def screen(tmp_path):
    (tmp_path / "fields").mkdir()
    for seed, well in enumerate(["A01", "B02"]):
        for name, channel in zip(["DAPI", "GFP"], make_field(seed)[0], strict=True):
            tifffile.imwrite(tmp_path / "fields" / f"{well}_s1_{name}.tif", channel)
    return tmp_path / "fields"


def test_fields_are_cut_into_centred_cells_and_joined_to_a_plate_map(screen, write):
    project = Project(screen, plate_map=write("Well,drug\nA1,none\nB2,taxol\n", "map.csv"))
    cells = project.cells(project.ask(99))
    assert sorted(cells.group_by("well", "drug").len().rows()) == [
        ("A01", "none", 25),
        ("B02", "taxol", 25),
    ]
    found = cells.filter(well="A01").select("x", "y").to_numpy()
    assert cdist(found, make_field(0)[1]).min(axis=0).max() < 1
    crop = project.show(cells["id"][0])["picture"]["pixels"][:, :, 0]
    assert crop[len(crop) // 2, len(crop) // 2] > 200
    assert not {"x", "y", "object", "well", "drug"} & set(project.reading["features"])


def test_a_field_that_has_changed_or_gone_is_never_learnt_from(screen, tmp_path):
    Project(screen, tmp_path / "p").close()
    shutil.rmtree(tmp_path / "p" / "cache")
    shutil.copy(screen / "A01_s1_GFP.tif", screen / "B02_s1_GFP.tif")
    assert "has changed" in run("ask", tmp_path / "p", ok=False).stderr
    (screen / "B02_s1_GFP.tif").unlink()
    assert "can't be read" in run("ask", tmp_path / "p", ok=False).stderr


def test_a_second_folder_is_added_once(tmp_path):
    for seed, name in enumerate("ab"):
        write_cells(tmp_path / name, 4, seed)
    project = Project(tmp_path / "a", tmp_path / "p")
    project.add(tmp_path / "b")
    assert {"000.png", "b/000.png"} < set(project.ask(8))
    for name in "ab":
        with pytest.raises(AsklessError, match="files that the project has"):
            project.add(tmp_path / name)


def test_the_users_own_masks(screen, tmp_path):
    (tmp_path / "masks").mkdir()
    mask = np.zeros((320, 320), "u2")
    mask[10:30, 10:30], mask[30:50, 10:30] = 300, 7
    tifffile.imwrite(tmp_path / "masks" / "A01_s1_DAPI_cp_masks.tif", mask)
    Image.fromarray(mask > 0).save(tmp_path / "masks" / "B02_s1_mask.png")
    assert (
        "Segmented 2 fields into 3 cells"
        in run("init", screen, "--masks", tmp_path / "masks").stderr
    )


def test_a_column_of_paths_shows_as_pictures(tmp_path):
    labels = write_cells(tmp_path / "img", 20)
    paths = [f"img\\{name}" for name in labels]
    pl.DataFrame({"picture": paths, "area": range(20)}).write_csv(tmp_path / "t.csv")
    pl.DataFrame({"picture": paths}).write_csv(tmp_path / "bare.csv")
    assert Project(tmp_path / "t.csv").reading["features"] == ["area"]
    assert Project(tmp_path / "t.csv").show(3)["picture"]["pixels"].shape[2] == 3
    assert list(Project(tmp_path / "bare.csv", labels={0: "round", 1: "long"}).predict()) == list(
        labels.values()
    )


def test_many_pictures_start_on_a_sample_and_the_rest_join_at_a_logged_position(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(making, "MOST_SLOW_ITEMS_AT_ONCE", 50)
    monkeypatch.setattr("askless.project.open_project.ROWS_TO_START_ON", 30)
    labels = write_cells(tmp_path / "a", 90)
    live = Project(tmp_path / "a", tmp_path / "p", labels={"089.png": "long"})
    answer(live, labels, 6)
    assert not (tmp_path / "p" / "cache" / "features").exists()
    assert not live.status()["prepared"]
    other = Project.open(tmp_path / "p")
    assert other.ask(3) == live.ask(3)
    other.prepare()
    assert live.progress()["prepared"]
    assert live.undo() is not None
    assert other.ask(3) == live.ask(3)
    assert list(live.predict()) == list(labels.values())


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(AsklessError, match="holds no tables, images or text files"):
        Project(tmp_path)


def test_large_photographs_are_never_all_in_memory(tmp_path):
    for at in range(16):
        Image.new("RGB", (1200, 1000), (at * 8, 20, 30)).save(tmp_path / f"{at}.jpg")
    tracemalloc.start()
    with on_this_thread():
        project = Project(tmp_path)
        project.show(project.ask()[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * (1200 * 1000 * 3 * 4)
