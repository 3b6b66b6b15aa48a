"""Plates, wells, sites, times and channels, from the names of files."""

import os
import unicodedata
import uuid
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from helpers import left_out, make_cells, read, save, save_all
from hypothesis import given, settings
from hypothesis import strategies as st

from askless import AsklessError, Project
from askless.readers import open_source
from askless.screen import Well

PLACE = ["plate", "well", "site", "time"]
RANDOM = Random(0)


def guid():
    return str(uuid.UUID(int=RANDOM.getrandbits(128))).upper()


STAINS = {1: "DAPI", 2: "FITC"}
# From a well, a site, a channel, a plane and a time to a name.
NAMERS = {
    "Opera": lambda w, s, c, z, t: (
        f"Images/r{w.row:02}c{w.column:02}f{s:02}p{z:02}-ch{c}sk{t}fk1fl1.tiff"
    ),
    "Harmony 5": lambda w, s, c, z, t: (
        f"r{w.row:02}c{w.column:02}f{s:02}p{z:02}-ch{c:02}t{t:02}.tiff"
    ),
    "Columbus": lambda w, s, c, z, t: f"{w.row:03}{w.column:03}-{s}-{t:03}{z:03}{c:03}.tif",
    "ImageXpress": lambda w, s, c, z, t: (
        f"TimePoint_{t}/ZStep_{z}/Exp-C4_{w}_s{s}_w{c}{guid()}.tif"
    ),
    "ImageXpress, brackets": lambda w, s, c, z, t: (
        f"TimePoint_{t}/ZStep_{z}/E_{w}_s{s}_w{c}_[{guid()}].TIF"
    ),
    "MetaXpress": lambda w, s, c, z, t: f"t{t}_{w}_s{s}_w{c}_z{z}.tif",
    "Yokogawa CV": lambda w, s, c, z, t: f"X_{w}_T{t:04}F{s:03}L01A{c:02}Z{z:02}C{c:02}.tif",
    "CQ1": lambda w, s, c, z, t: (
        f"Image/W{12 * w.row - 12 + w.column:04}F{s:04}T{t:04}Z{z:03}C{c}.tif"
    ),
    "IN Cell": lambda w, s, c, z, t: (
        f"{w.row_name} - {w.column}(fld {s} wv {['UV', 'Blue'][c - 1]} - {STAINS[c]} z {z}"
        f" time {t} - {t * 900 + c} ms).tif"
    ),
    "Cellomics": lambda w, s, c, z, t: f"t{t}/z{z}/AS_09125_050116_{w}f{s:02}d{c - 1}.TIF",
    "Cytation": lambda w, s, c, z, t: (
        f"{w.row_name}{w.column}_01_{c}_{s}Z{z}_{STAINS[c]}_{t:03}.tif"
    ),
    "MetaMorph": lambda w, s, c, z, t: f"run_{w}_w{c}{STAINS[c]}_s{s}_t{t}_z{z}.TIF",
    "ScanR": lambda w, s, c, z, t: f"{w}--site{s}--Z{z:05}--T{t:05}--{STAINS[c]}.tif",
    "stain folders": lambda w, s, c, z, t: f"{STAINS[c]}/{w}_s{s}_t{t}_z{z}.png",
    "stain folders and numbers": lambda w, s, c, z, t: f"{STAINS[c]}/{w}_s{s}_w{c}_t{t}_z{z}.png",
    "well folders": lambda w, s, c, z, t: f"{w}/F{s:02}_T{t:02}_Z{z:02}_C{c:02}.png",
}
WELLS = [Well(1, 1), Well(2, 11), Well(6, 3)]


@pytest.mark.parametrize("maker", NAMERS)
def test_planes_are_projected_and_times_kept_apart(maker, tmp_path):
    for well, site, channel, plane, time in product(WELLS, *[(1, 2)] * 4):
        pixels = np.zeros((12, 12), "u1")
        pixels[plane, :5] = well.row, well.column, site, channel, time
        save(tmp_path / "screen" / NAMERS[maker](well, site, channel, plane, time), pixels)
    source = open_source(tmp_path / "screen")
    assert source.account.summary == "1 plate, 3 wells, 12 fields, 2 time points, 2 channels"
    assert (source.account.files_read, source.account.left_out) == (48, [])
    for row, (plate, name, site, time) in enumerate(source.frame(PLACE).rows()):
        marks = (255 * source.pixels(row)[1:3, :5]).round().transpose(0, 2, 1).tolist()
        assert marks == [[[*Well.parse(name), int(site), c, int(time)] for c in (1, 2)]] * 2
        assert plate == "screen"


@pytest.fixture(scope="module")
def fields():
    return {well: make_cells(seed)[:2] for seed, well in enumerate(WELLS)}


@pytest.mark.parametrize("maker", ["Opera", "ImageXpress", "Yokogawa CV", "CQ1", "Cellomics"])
def test_the_same_fields_give_the_same_cells_in_any_names_order_and_depth(maker, fields, tmp_path):
    for well, (dna, bodies) in fields.items():
        save(tmp_path / "a" / f"{well}_DAPI.png", dna)
        save(tmp_path / "a" / f"{well}_GFP.png", bodies)
        for channel, pixels in enumerate([bodies, dna], 1):
            save(
                tmp_path / "b" / NAMERS[maker](well, 1, channel, 1, 1),
                pixels.astype("u2") * 16 + 100,
            )
    one, other = (
        read(tmp_path / name)[0].select("well", "object", "x", "y", "area") for name in "ab"
    )
    assert one.equals(other)
    assert len(one) == pytest.approx(120, abs=3)


def test_ids_in_names_are_never_wells_or_sites_and_thumbnails_are_left_out(tmp_path):
    truth = {}
    for plate, well, site in product(("W1/W1_221", "W1/W1_222", "W4/W4_274"), WELLS, "1234"):
        prefix = f"{plate}/{'W1_150607_' * plate.startswith('W1')}{well}_s{site}"
        names = [f"{prefix}_w{channel}{guid()}.tif" for channel in (1, 2, 4)]
        save_all(tmp_path, [*names, f"{prefix}_w1_thumb{guid()}.tif"])
        truth[names[0]] = plate[3:], str(well), site
    items, account = read(tmp_path)
    assert {row[0]: row[1:] for row in items.select("w1 file", *PLACE[:3]).rows()} == truth
    assert list(left_out(account).values()) == ["THUMBNAIL"] * 36


@pytest.mark.parametrize(
    ("names", "plates"),
    [
        (
            ["Plate_2024_01_{}_s1.png", "Plate_2024_02_{}_s1.png"],
            ["Plate_2024_01", "Plate_2024_02"],
        ),
        (["Plate_2024_01/{}.png", "Plate_2024_02/{}.png"], ["Plate_2024_01", "Plate_2024_02"]),
        (["batch1/BR001/{}_s1.png", "batch1/BR002/{}_s1.png"], ["BR001", "BR002"]),
        (["run1/plate1_{}_s1.png", "run2/plate1_{}_s1.png"], ["run1", "run2"]),
        (["a/BR1/Images/{}.png", "b/BR1/Images/{}.png"], ["a/BR1", "b/BR1"]),
        (["BR001_{}_s1_w1.png", "BR002_{}_s1_w1.png"], ["BR001", "BR002"]),
        (["P1/{}.png", "P2/{}.png"], ["P1", "P2"]),
        (["P1_{}.png", "P2_{}.png"], ["P1", "P2"]),
        (["{}_s1_after.png", "{}_s1_before.png"], ["after", "before"]),
        (["X1/2024-01-31/77/{}.png", "X2/2024-01-31/78/{}.png"], ["X1", "X2"]),
        (
            [f"BR{n}__2021-05-02T16_02_51-Measurement 1/Images/{{}}.png" for n in (7, 8)],
            ["BR7", "BR8"],
        ),
    ],
)
def test_plates_never_merge(names, plates, tmp_path):
    items = read(save_all(tmp_path, [name.format(well) for name in names for well in WELLS]))[0]
    assert sorted(items.select("plate", "well").rows()) == list(product(plates, map(str, WELLS)))


def test_running_numbers_and_treatments_before_a_well_are_no_plates(tmp_path):
    names = [
        f"{drug}-{at:02}-{well}.png"
        for at, (drug, well) in enumerate(zip("xxy", WELLS, strict=True))
    ]
    assert read(save_all(tmp_path / "p", names))[0]["plate"].to_list() == ["p"] * 3


def test_pictures_of_one_well_are_its_sites_and_crops_keep_the_site_that_they_name(tmp_path):
    items = read(save_all(tmp_path / "a", [f"{w}_{n}.png" for w in WELLS for n in (2, 10)]))[0]
    assert items["site"].to_list() == ["2", "1"] * 3
    items = read(save_all(tmp_path / "b", [f"A01_s3_cell{n}.png" for n in range(4)]))[0]
    assert items["site"].to_list() == ["3"] * 4


def test_two_files_for_one_place_are_a_copy_or_are_refused(tmp_path):
    names = [f"{well}_s1_w{channel}.tif" for well in WELLS for channel in (1, 2)]
    items, account = read(save_all(tmp_path / "a", [*names, "A01_s1_w1.png"]))
    assert (len(items), left_out(account)) == (3, {"A01_s1_w1.png": "COPY"})
    twice = [name.replace(".", f"{guid()}.") for name in [*names, names[0]]]
    with pytest.raises(AsklessError, match=r"both read as .* pattern="):
        Project(save_all(tmp_path / "b", twice), tmp_path / "p")
    assert not (tmp_path / "p").exists()
    with pytest.raises(AsklessError, match=r"both read as well A01, site 1 .* pattern="):
        read(save_all(tmp_path / "c", [*names, "A01_s1_w1 copy.tif", "A01_s1_w2 copy.tif"]))


@pytest.mark.parametrize(
    ("written", "wells"),
    [
        (
            ["exp_A01_s1", "exp_AA01_s1", "exp_AF48_s1", "exp_Q05_s1"],
            ["A01", "AA01", "AF48", "Q05"],
        ),
        (["r01c01f01p01-ch1", "r17c25f01p01-ch1", "r32c48f01p01-ch1"], ["A01", "Q25", "AF48"]),
        (["x_A01.a1", "x_A01.b3", "x_H12.d4"], ["A01", "B03", "AF48"]),
        (["AF - 48(fld 1)", "B - 2(fld 1)"], ["AF48", "B02"]),
        (["a01_f01", "b02_f01"], ["A01", "B02"]),
        (["WellB02_Seq0001", "WellC03_Seq0002"], ["B02", "C03"]),
        (["F01_F001", "F01_F002", "C03_F001"], ["C03", "F01", "F01"]),
    ],
)
def test_wells_of_any_plate(written, wells, tmp_path):
    assert (
        read(save_all(tmp_path, [f"{name}.png" for name in written]))[0]["well"].to_list() == wells
    )


def test_numbered_wells_take_the_plate_from_metadata_or_an_option(tmp_path):
    save_all(tmp_path, [f"Image/W0026F0001T0001Z001C{c}.tif" for c in (1, 2)])
    items, account = read(tmp_path)
    assert items["well"][0] == "C02"
    assert "--wells" in [guess.option for guess in account.assumptions]
    assert read(tmp_path, wells=384)[0]["well"][0] == "B02"
    (tmp_path / "MeasurementResult.ome.xml").write_text(
        '<OME><Plate ID="P" Rows="16" Columns="24"/></OME>'
    )
    items, account = read(tmp_path)
    assert (items["well"][0], account.left_out) == ("B02", [])


@pytest.mark.parametrize(
    "name", ["img{}.tif", "c{}.png", "d{}.png", "red_{}.png", "z{}.png", "S{}.png"]
)
def test_numbered_pictures_are_only_that(name, tmp_path):
    items = read(save_all(tmp_path, [name.format(at) for at in range(60)]))[0]
    assert (len(items), "well" in items.columns) == (60, False)


def test_photos_days_and_classes_are_no_channels(tmp_path):
    rng = np.random.default_rng(0)
    for colour, at in product(("red", "green"), range(3)):
        save(
            tmp_path / "fruit" / f"apple_{colour}_{at}.jpg",
            rng.integers(255, size=(16, 16, 3), dtype="u1"),
        )
    items, account = read(tmp_path / "fruit")
    assert len(items) == 6
    assert "colour images" in str(account.assumptions[0])
    assert len(read(save_all(tmp_path / "flags", ["red.png", "blue.png"]))[0]) == 2
    days = read(save_all(tmp_path / "days", [f"{w}_d{d}.png" for w in WELLS for d in (1, 3)]))[0]
    assert days["time"].to_list() == ["1", "3"] * 3
    classes = [f"{name}/{at}.png" for name in ("actin", "er", "mito") for at in range(5)]
    assert read(save_all(tmp_path / "classes", classes))[0]["folder"].n_unique() == 3


@pytest.mark.parametrize("ending", ["png", "jpg"])
@pytest.mark.parametrize("names", [("DAPI", "GFP"), ("blue", "green")])
def test_stains_saved_in_colour_are_one_channel_each(names, ending, fields, tmp_path):
    for well, channels in fields.items():
        for name, pixels, tint in zip(names, channels, ([0, 0, 1], [0, 1, 0]), strict=True):
            save(
                tmp_path / f"{well}_{name}.{ending}",
                pixels[:, :, None] * np.array(tint, "u1"),
                quality=95,
            )
    assert read(tmp_path)[1].summary.startswith(
        f"1 plate, 3 wells, 3 fields, 2 channels; nuclei from {names[0]}"
    )


def test_stains_that_askless_does_not_know(fields, tmp_path):
    names = [f"{w}_{stain}.png" for w in WELLS for stain in ("DAPI", "Lamin B1", "overlay")]
    items, account = read(save_all(tmp_path / "a", names))
    assert items.columns[1:3] == ["DAPI file", "Lamin B1 file"]
    assert set(left_out(account)) == {f"{well}_overlay.png" for well in WELLS}
    for at, channels in enumerate(fields.values()):
        for name, pixels in zip("DF", channels, strict=True):
            save(tmp_path / "b" / f"pos{at}_{name}.png", pixels)
    assert read(tmp_path / "b")[1].assumptions[0].option == "--channels D,F"
    assert "nuclei from D" in read(tmp_path / "b", channels="D,F")[1].summary
    assert len(read(tmp_path / "a", channels="none")[0]) == 9


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?P<plate>\w+)/k(?P<column>\d+)z(?P<row>[a-h])-(?P<site>\d)(?P<channel>[pq])",
        r"^k(?P<Col>\d+)z(?P<Row>.)-(?P<Field>.)(?P<ChannelNumber>.)~\d+\.png$",
    ],
)
def test_a_pattern_covers_any_other_names(pattern, tmp_path):
    places = list(product(("one", "two"), ("a", "c"), "12"))
    names = [f"{p}/k07z{r}-{s}{c}~{RANDOM.randrange(999)}.png" for p, r, s in places for c in "pq"]
    items, account = read(save_all(tmp_path, [*names, "logo.png"]), pattern=pattern)
    assert items.select(PLACE[:3]).rows() == [(p, f"{r.upper()}07", s) for p, r, s in places]
    assert (account.counts["channel"], left_out(account)) == (2, {"logo.png": "UNMATCHED"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pattern": "(?P<well>["}, "no regular expression"),
        ({"pattern": "(?P<dose>.)"}, "named only plate, well"),
        ({"pattern": "(?P<well>Z99)"}, "matches no file"),
        ({"nuclei": "Cy5"}, "no channel 'Cy5'; give nuclei= one of w1, w2"),
        ({"nuclei": "w1", "cells": False}, "cells=False"),
        ({"channels": "a,b,c"}, "must name each"),
        ({"stack": "z"}, "choose from depth"),
    ],
)
def test_a_bad_option_gets_a_sentence(options, message, tmp_path):
    with pytest.raises(AsklessError, match=message):
        read(save_all(tmp_path, ["A01_w1.png", "A01_w2.png"]), **options)


def test_an_added_plate_never_lies_over_an_earlier_one(tmp_path):
    for week in ("week1", "week2"):
        save_all(tmp_path / week, [f"{well}_s1.png" for well in WELLS]).rename(tmp_path / "own")
        (tmp_path / week).mkdir(), (tmp_path / "own").rename(tmp_path / week / "plate1")
    project = Project(tmp_path / "week1" / "plate1", tmp_path / "p")
    project.add(tmp_path / "week2" / "plate1")
    assert set(project.cells(project.ask(9))["plate"]) == {"plate1", "week2/plate1"}


def test_no_file_vanishes(tmp_path):
    data, composed = tmp_path / "data", unicodedata.normalize("NFC", "é.png")
    decomposed = unicodedata.normalize("NFD", composed)
    save_all(
        data, ["a.png", composed, decomposed, ".hidden/b.png", "unfinished/c.png", "d.oib.png"]
    )
    save(data / "web.jfif", format="JPEG")
    (data / "linked").symlink_to(save(tmp_path / "elsewhere" / "e.png").parent)
    (data / "loop").symlink_to(data)
    (data / "gone.png").symlink_to(tmp_path / "nothing")
    (data / "d.oib.png").rename(data / "d.oib")
    (data / os.fsdecode(b"caf\xe9.png")).touch()
    items, account = read(data)
    assert set(items["id"]) == {
        "a.png",
        composed,
        decomposed,
        "unfinished/c.png",
        "web.jfif",
        "linked/e.png",
    }
    assert left_out(account) == {
        ".hidden/b.png": "HIDDEN",
        "loop": "REPEATED_FOLDER",
        "gone.png": "BROKEN_LINK",
        "d.oib": "UNSUPPORTED",
        "caf?.png": "BAD_NAME",
    }
    assert "bfconvert" in " ".join(account.sentences())


FOLDERS = st.sampled_from(
    ["", "", "p1/", "p2/", "b/p1/", "p1/Images/", "DAPI/", "GFP/", ".git/", "B02/"]
)
PARTS = [
    ["", "", "exp_", "Plate_1_", "Plate_2_", "007_"],
    ["A01", "A01", "B02", "AF48", "r01c01f01p01-", "img"],
    ["", "_s1", "_s2"],
    ["", "_w1", "_w2", "_DAPI", "_GFP", "ch1", "ch2"],
    ["", "", "", "_z1", "_z2", "_t1", "_t2", "_thumb", "_cp_masks", " copy"],
    [".png", ".png", ".png", ".tif", ".txt", ".oib", ".bak"],
]
NAMES = st.tuples(FOLDERS, *map(st.sampled_from, PARTS)).map("".join)
SCREENS = st.builds(
    lambda namer, plates, depth: [
        plate + namer(well, 1, channel, plane, 1)
        for plate, well, channel, plane in product(plates, WELLS[:2], (1, 2), range(1, depth + 1))
    ],
    st.sampled_from(list(NAMERS.values())),
    st.lists(FOLDERS, max_size=2, unique=True),
    st.integers(1, 2),
)


@settings(max_examples=300)
@given(SCREENS, st.lists(NAMES, max_size=10), st.lists(st.tuples(FOLDERS, FOLDERS), max_size=2))
def test_any_folder_adds_up_and_no_two_fields_share_a_place(screen, strays, links):
    with TemporaryDirectory() as scratch:
        root, there = Path(scratch), {*screen, *strays}
        for name in there:
            save(root / name, format="TIFF" if "tif" in name.lower() else "PNG")
        for at, (folder, target) in enumerate(links):
            (root / folder).mkdir(parents=True, exist_ok=True)
            (root / folder / f"link{at}").symlink_to(root / target)
            there.add(f"{folder}link{at}")
        try:
            source = open_source(root)
        except AsklessError as error:
            assert "\n" not in str(error)
            return
        items, account = source.frame(), source.account
        used = set(items["id"])
        if images := source.images:
            layers = (layer for item in items.rows(named=True) for layer in images.layers(item))
            used = [part.path for layer in layers for part in layer]
        masks = {name for name in there if "_cp_masks" in name} - {*used, *left_out(account)}
        if "object" in items.columns:  # Cut by masks, so that a field has several rows.
            used, items = {*used, *masks}, items.unique("field")
        out = [file.path for file in account.left_out]
        assert sorted([*used, *out]) == sorted(there)
        assert account.files_read + len(out) == len(there)
        if "field" in account.counts and "well" in items.columns:
            assert (
                items.drop_nulls("well").select(set(PLACE) & set(items.columns)).is_unique().all()
            )
