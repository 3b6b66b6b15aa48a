"""Cutting fields into cells: the nuclear channel, the segmenter, outlines, and users' masks."""

import shutil

import numpy as np
import polars as pl
import pytest
from helpers import left_out, make_cells, make_field, read, rows_of, run, save
from PIL import Image
from scipy import ndimage
from skimage.measure import regionprops_table

from askless import AsklessError, AsklessWarning, Model, Project
from askless.readers import open_source
from askless.readers.images.cells.finding import BySegmenter
from askless.segmentation import Masks
from askless.segmentation.objects import Objects
from askless.segmentation.watershed import find_nuclei, highest_near, usual_radius
from askless.sources.outlines import Outline

DNA, BODIES, CENTRES = make_cells()
NOISE = np.random.default_rng(0).normal(30, 3, DNA.shape).astype("u1")


def write_screen(folder, **channels):
    for name, pixels in channels.items():
        save(folder / f"A01_{name}.png", pixels)
    return folder


@pytest.mark.parametrize(("radius", "side"), [(4, 200), (7, 320), (25, 1100)])
def test_nuclei_are_found_and_touching_ones_split_at_any_magnification(radius, side):
    found = 0
    for seed in range(3):
        dna, _, centres = make_cells(seed, side, radius)
        stain = dna.astype("f4") / 255
        assert usual_radius(stain) == pytest.approx(radius, rel=0.2)
        mask = find_nuclei(stain, usual_radius(stain))
        found += len(set(mask[tuple(centres.round().astype(int).T[::-1])]) - {0})
        assert mask.max() <= 41
    assert found >= 115


def test_an_empty_well_has_no_cells_and_a_lone_cell_is_found(tmp_path):
    lone = NOISE + 40 * (np.hypot(*(np.mgrid[:320, :320] - 99)) < 7).astype("u1")
    for well, dna in {"A02": NOISE, "A03": lone, "A04": NOISE * 0}.items():
        save(tmp_path / f"{well}_w1.png", NOISE)
        save(tmp_path / f"{well}_w2.png", dna)
    items, account = read(write_screen(tmp_path, w1=BODIES, w2=DNA))
    assert dict(items["well"].value_counts().rows()) == {"A01": pytest.approx(40, abs=1), "A03": 1}
    assert "No cell was found in 2 fields: A02, A04." in account.notes


def spots():
    rng, dots = np.random.default_rng(0), np.zeros(DNA.shape)
    for x, y in (CENTRES.repeat(4, axis=0) + rng.uniform(-5, 5, (160, 2))).astype(int):
        dots[y, x] = 900
    return NOISE + ndimage.gaussian_filter(dots, 1).clip(0, 200).astype("u1")


RIVALS = {
    "ragged bodies": BODIES,
    "noise": NOISE,
    "spots": spots(),
    "a few mitotic nuclei": np.where(np.arange(320) < 70, DNA, DNA.min()),
    "a reporter in most nuclei, unevenly": (DNA * np.linspace(0.05, 1.3, 320) ** 2)
    .clip(0, 255)
    .astype("u1"),
    "transmitted light": 200 - BODIES // 3,
}


@pytest.mark.parametrize("rival", RIVALS)
def test_the_nuclear_channel_is_found_from_the_pixels(rival, tmp_path):
    summary = read(write_screen(tmp_path, ch1=RIVALS[rival], ch2=DNA))[1].summary
    assert summary.endswith("nuclei from ch2, which looks most like nuclei (--nuclei)")


def test_of_two_round_things_the_inner_is_the_nucleus(tmp_path):
    nuclei, cells = make_field()[0]
    assert "nuclei from w2" in read(write_screen(tmp_path, w1=cells, w2=nuclei))[1].summary


@pytest.mark.parametrize(
    "channels",
    [{"w1": DNA, "w2": DNA}, {"w1": NOISE, "w2": BODIES}, {"DAPI": NOISE, "GFP": DNA}],
    ids=["both", "neither", "the name is wrong"],
)
def test_where_no_channel_stands_out_askless_asks(channels, tmp_path):
    with pytest.raises(AsklessError, match="nuclei="):
        Project(write_screen(tmp_path / "a", **channels), tmp_path / "p")
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize("wanted", ["ch5", "CH5", 5, "w5", "channel 5", "hoechst"])
def test_the_user_names_the_channel_in_any_way(wanted, tmp_path):
    for number, pixels in {2: DNA, 5: DNA[::-1]}.items():
        save(tmp_path / f"r01c01f01p01-ch{number}sk1fk1fl1.tiff", pixels)
    entry = "<Image><ChannelID>{}</ChannelID><ChannelName>{}</ChannelName></Image>".format
    (tmp_path / "Index.idx.xml").write_text(entry(2, "Alexa 488") + entry(5, "HOECHST 33342"))
    assert "nuclei from ch5, as asked" in read(tmp_path, nuclei=wanted)[1].summary
    assert "ch5, which the metadata calls HOECHST 33342" in read(tmp_path)[1].summary


def test_each_cell_keeps_its_outlines_and_its_measurements_come_from_them(tmp_path):
    source = open_source(write_screen(tmp_path, DAPI=DNA, GFP=BODIES))
    covered = np.zeros(DNA.shape, int)
    for item in source.frame().rows(named=True):
        masks = {part: np.zeros(DNA.shape, bool) for part in ("body", "nucleus")}
        for part, (top, left, inside) in source.images.outlines(item).items():
            masks[part][top : top + len(inside), left : left + inside.shape[1]] = inside
        body, nucleus = masks.values()
        covered += body
        assert (nucleus <= body).all()
        assert (item["area"], item["cell_area"]) == (nucleus.sum(), body.sum())
        assert item["GFP_cytoplasm_mean"] * 255 == pytest.approx(BODIES[body & ~nucleus].mean())
    assert covered.max() == 1
    assert covered[BODIES > 45].mean() > 0.95 > 0.15 > covered[BODIES < 11].mean()
    project = Project(tmp_path)
    picture = project.show(project.ask()[0])["picture"]
    nucleus = np.reshape(picture["outlines"][-1], (-1, 2))
    np.testing.assert_allclose(nucleus.mean(axis=0), len(picture["pixels"]) / 2, atol=2)
    assert not [name for name in project.cells(project.ask()).columns if "askless" in name]


@pytest.mark.parametrize("side", [5, 90])
def test_an_outline_survives_as_text(side):
    outline = Outline(3, 4, np.random.default_rng(0).random((side, side + 1)) < 0.5)
    np.testing.assert_equal(Outline.from_text(outline.to_text()), outline)


def test_quick_measures_match_the_libraries():
    mask = find_nuclei(DNA.astype("f4"), 7)
    names = ["area", "eccentricity", "solidity", "perimeter_crofton", "axis_major_length"]
    ours = Objects(mask, mask.max()).shapes()
    for name, values in regionprops_table(mask, properties=names).items():
        np.testing.assert_allclose(
            ours[name.removesuffix("_crofton")], values, 0.04 if name == "solidity" else 1e-5, 1e-5
        )
    for reach in (0, 1, 6, 400):
        np.testing.assert_array_equal(
            highest_near(DNA, reach), ndimage.maximum_filter(DNA, 2 * reach + 1)
        )


def test_new_fields_are_cut_as_the_projects_were(tmp_path):
    project = Project(
        write_screen(tmp_path / "a", w1=DNA, w2=DNA[::-1]), tmp_path / "p", nuclei="w2"
    )
    project.tell_all(dict(zip(project.ask(4), "abab", strict=True)))
    project.export(tmp_path / "own.csv")
    project.export_model(tmp_path / "m.npz")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert (
        "as in the project"
        in run("predict", tmp_path / "m.npz", tmp_path / "b", "-o", tmp_path / "new.csv").stderr
    )
    own, new = (pl.read_csv(tmp_path / f"{name}.csv") for name in ("own", "new"))
    assert own.select("id", "label").equals(new.select("id", "label"))
    with pytest.raises(AsklessError, match="b repeats the items of a"):
        project.add(tmp_path / "b")
    assert project.add(write_screen(tmp_path / "b", w1=BODIES))["added"] == len(own)
    write_screen(tmp_path / "c", ch1=DNA[::-1], ch2=DNA)
    with pytest.raises(AsklessError, match=r"project's are w1, w2; .* channels="):
        Model.load(tmp_path / "m.npz").predict(tmp_path / "c")
    project.export(tmp_path / "new.csv", tmp_path / "c", channels="w2,w1")
    assert list(pl.read_csv(tmp_path / "new.csv")["label"]) == list(project.predict(tmp_path / "a"))


def test_predict_and_export_never_pass_over_a_bad_picture_in_silence(tmp_path):
    for at in range(6):
        save(tmp_path / "a" / f"{at}.png", NOISE[:20, :20] + np.uint8(150 * (at % 2)))
    project = Project(tmp_path / "a", tmp_path / "p", labels={"0.png": "dark", "1.png": "light"})
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    (tmp_path / "b" / "3.png").write_text("cut short")
    with pytest.warns(AsklessWarning, match="3.png"):
        assert len(project.predict(tmp_path / "b")) == 5
    shutil.copy(tmp_path / "a" / "0.png", tmp_path / "a" / "5.png")
    (tmp_path / "a" / "4.png").touch()  # A new time alone is no change.
    assert "changed" in run("export", tmp_path / "p", "-o", tmp_path / "o.csv").stderr
    assert [row["label"] for row in rows_of((tmp_path / "o.csv").read_text())][3:] == [
        "light",
        "dark",
        "",
    ]


def squares(*numbers):
    mask = np.zeros((64, 64), "u2")
    for at, number in enumerate(numbers):
        mask[4 : 8 + at, 12 * at + 2 : 12 * at + 8] = number
    return mask


def as_palette(file, mask):
    image = Image.fromarray(mask.astype("u1")).convert("P")
    image.putpalette(np.random.default_rng(0).integers(255, size=768).tolist())
    image.save(file)


@pytest.mark.parametrize(
    ("write", "numbers", "expected"),
    [
        (save, [9, 1, 4, 3], [9, 1, 4, 3]),
        (save, [40000], [40000]),
        (as_palette, [9, 1, 4], [9, 1, 4]),
        (lambda file, mask: save(file, mask.astype("u1")), [255, 255, 255], [1, 2, 3]),
    ],
)
def test_cells_keep_the_numbers_of_the_users_mask(write, numbers, expected, tmp_path):
    save(tmp_path / "f.png", NOISE[:64, :64])
    write(tmp_path / "f_cp_masks.png", squares(*numbers))
    items, account = read(tmp_path)
    assert dict(items.select("id", "area").rows()) == {
        f"f.png#{n}": 6 * (4 + at) for at, n in enumerate(expected)
    }
    assert (account.files_read, account.left_out) == (2, [])


@pytest.mark.parametrize(
    ("image", "mask", "option"),
    [
        ("data/{}.tif", "data/{}_cp_masks.png", None),
        ("data/{}.tif", "data/masks/{}_cp_masks.png", None),
        ("data/{}.tif", "data/{}_mask.png", "data"),
        ("data/{}.tif", "data/masks/{}.png", "data/masks"),
        ("data/{}.tif", "masks/{}.png", "masks"),
        ("data/{}/images/f.tif", "data/{}/masks/f_masks.png", "data"),
        ("data/{}/f.tif", "masks/{}/f.png", "masks"),
    ],
)
def test_masks_are_found_where_people_leave_them(image, mask, option, tmp_path):
    for name, numbers in {"a": [1, 2], "b": [5]}.items():
        save(tmp_path / image.format(name), NOISE[:64, :64])
        save(tmp_path / mask.format(name), squares(*numbers))
    items, account = read(tmp_path / "data", masks=option and tmp_path / option)
    assert (items["object"].to_list(), account.left_out) == ([1, 2, 5], [])


def test_a_field_never_takes_a_namesakes_mask(tmp_path):
    for plate in ("p1", "p2"):
        save(tmp_path / "data" / plate / "A01.png", NOISE[:64, :64])
    save(tmp_path / "masks" / "p1" / "A01.png", squares(1, 2))
    items, account = read(tmp_path / "data", masks=tmp_path / "masks")
    assert (set(items["plate"]), left_out(account)) == ({"p1"}, {"p2/A01.png": "NO_MASK"})
    (tmp_path / "masks" / "p1" / "A01.png").rename(tmp_path / "masks" / "A01.png")
    with pytest.raises(AsklessError, match="no mask named after"):
        read(tmp_path / "data", masks=tmp_path / "masks")


def test_cellposes_other_files_hide_nothing_and_its_pickles_are_never_loaded(tmp_path):
    for name in "ab":
        save(tmp_path / f"{name}.tif")
        save(tmp_path / f"{name}_cp_output.png")
        np.save(tmp_path / f"{name}_seg.npy", {"masks": squares(1)})
    items, account = read(tmp_path)
    assert items["id"].to_list() == ["a.tif", "b.tif"]
    assert "--save_png" in " ".join(account.sentences())
    with pytest.raises(AsklessError, match="--save_png"):
        read(tmp_path, masks=tmp_path)


def test_photographs_that_are_called_masks_stay(tmp_path):
    for name in ("ann", "ann_mask", "bo", "bo_mask"):
        save(tmp_path / f"{name}.png")
    assert len(read(tmp_path)[0]) == 4


@pytest.mark.parametrize("side", [8, 20, 30])
def test_a_saturated_speck_hides_no_nuclei(side, tmp_path):
    dna = DNA.astype("u2") * 16
    dna[:side, :side] = 65535
    cells = read(write_screen(tmp_path, DAPI=dna, GFP=BODIES))[0].select("x", "y").to_numpy()
    assert (np.linalg.norm(cells[:, None] - CENTRES, axis=2).min(axis=0) < 3).sum() >= 37


def test_a_later_plate_in_other_channels_or_at_another_size_is_refused(tmp_path):
    project = Project(write_screen(tmp_path / "first", w1=DNA, w2=BODIES))
    project.tell_all(dict(zip(project.ask(4), "abab", strict=True)))
    swapped = write_screen(tmp_path / "swapped", w1=BODIES, w2=DNA)
    for options in ({}, {"nuclei": "w2"}):
        with pytest.raises(AsklessError, match=r"project's nuclei are in w1.*channels="):
            project.predict(swapped, **options)
    expected = project.predict_proba(tmp_path / "first")
    np.testing.assert_array_equal(project.predict_proba(swapped, channels="w2,w1"), expected)
    doubled = {"w1": DNA.repeat(2, 0).repeat(2, 1), "w2": BODIES.repeat(2, 0).repeat(2, 1)}
    with pytest.raises(AsklessError, match="another magnification"):
        project.add(write_screen(tmp_path / "larger", **doubled))
    assert project.add(tmp_path / "larger", diameter=28)["added"] > 35


def test_fields_of_two_bit_depths_are_pointed_out(tmp_path):
    write_screen(tmp_path, DAPI=DNA, GFP=BODIES)
    save(tmp_path / "A02_DAPI.png", DNA.astype("u2") * 16), save(tmp_path / "A02_GFP.png", BODIES)
    assert "16 times as bright in A01 as in A02" in read(tmp_path)[1].notes[-1]


@pytest.mark.parametrize(("inside", "outside"), [(1, 2), (2, 1), (0, 255)])
def test_a_mask_whose_background_is_not_zero(inside, outside, tmp_path):
    dna = make_field()[0][0]
    mask = np.where(dna > 1500, inside, outside).astype("u1")
    save(tmp_path / "masks" / "A01_DAPI_Simple Segmentation.png", mask)
    screen = write_screen(tmp_path / "screen", DAPI=dna, GFP=dna)
    assert len(read(screen, masks=tmp_path / "masks")[0]) == 25


def test_a_mask_of_classes_of_pixels_is_refused(tmp_path):
    nuclei, bodies = (channel > 1500 for channel in make_field()[0])
    save(tmp_path / "masks" / "A01.png", 1 + nuclei.astype("u1") + bodies)
    with pytest.raises(AsklessError, match="2 classes of pixels"):
        read(write_screen(tmp_path / "screen", DAPI=DNA, GFP=BODIES), masks=tmp_path / "masks")


@pytest.mark.parametrize("has_nuclei", [False, True])
def test_any_function_from_pixels_to_masks_gives_measured_cells(has_nuclei):
    pixels = np.zeros((20, 30, 2), "f4")
    pixels[2:8, 2:8, 0], pixels[10:18, 12:20, 0] = 0.25, 0.5
    pixels[4:6, 4:6, 1] = pixels[12:15, 14:17, 1] = 1

    def segment(pixels):
        cells = (4 * pixels[:, :, 0]).astype("i4")
        return Masks(cells, np.where(pixels[:, :, 1] > 0, cells, 0) if has_nuclei else None)

    cells = BySegmenter(segment, ["actin", "dna"])(pixels, None)
    assert cells["actin_intensity_mean"].to_list() == [0.25, 0.5]
    assert cells["area"].to_list() == ([4, 9] if has_nuclei else [36, 64])
    assert ("dna_cytoplasm_mean" in cells.columns) == has_nuclei
    assert BySegmenter(segment, ["actin", "dna"])(0 * pixels, None).is_empty()
