"""Each format of image file, written by its own library wherever that has a writer."""

import os
import struct
import sys

import numpy as np
import pytest
import tifffile
import zarr
from helpers import make_cells, read, run, save, save_all
from PIL import Image
from pylibCZIrw import czi
from scipy.ndimage import gaussian_filter

from askless import AsklessError, Project
from askless.readers import ReadOptions, open_source
from askless.readers.images import scenes
from askless.readers.images.formats import files
from askless.readers.images.formats.files import read_pixels

# Positions, times, planes and channels.
SERIES = np.random.default_rng(0).integers(4096, size=(3, 2, 4, 2, 10, 14), dtype="u2")
NAMES = ["GFP", "DAPI"]
WELLS = ["A01", "A01", "AB30"]


def write_ome_tiff(file, series):
    with tifffile.TiffWriter(file, ome=True) as tiff:
        for each in series:
            tiff.write(
                each,
                metadata={"axes": "TZCYX", "Channel": {"Name": NAMES}},
                photometric="minisblack",
            )
    wells = (
        '<Plate ID="Plate:0" Name="BR7"><Well ID="Well:0" Row="0" Column="0">{}{}</Well>'
        '<Well ID="Well:1" Row="27" Column="29">{}</Well></Plate>'
    ).format(
        *(
            f'<WellSample ID="WellSample:{n}" Index="{n}"><ImageRef ID="Image:{n}"/></WellSample>'
            for n in range(3)
        )
    )
    tifffile.tiffcomment(file, tifffile.tiffcomment(file).replace("<Image ", f"{wells}<Image ", 1))


def write_zarr(file, series, version=2):
    def describe(group, **about):
        group.attrs.update({"ome": about | {"version": "0.5"}} if version == 3 else about)

    plate, places = (
        zarr.open_group(file, mode="w", zarr_format=version),
        ["A/1/0", "A/1/1", "AB/30/0"],
    )
    wells = [
        {"path": "A/1", "rowIndex": 0, "columnIndex": 0},
        {"path": "AB/30", "rowIndex": 1, "columnIndex": 1},
    ]
    describe(plate, plate={"name": "BR7", "wells": wells})
    for well, count in (("A/1", 2), ("AB/30", 1)):
        describe(
            plate.require_group(well), well={"images": [{"path": str(n)} for n in range(count)]}
        )
    for place, each in zip(places, series, strict=True):
        image = plate.require_group(place)
        image.create_array("0", data=each.swapaxes(1, 2))
        image.create_array("1", data=each.swapaxes(1, 2)[..., ::2, ::2])
        pyramid = {
            "axes": [{"name": a} for a in "tczyx"],
            "datasets": [{"path": "0"}, {"path": "1"}],
        }
        describe(image, multiscales=[pyramid], omero={"channels": [{"label": n} for n in NAMES]})


def write_czi(file, series):
    with czi.create_czi(str(file)) as document:
        for scene, t, z, c in np.ndindex(series.shape[:4]):
            pixels, corner = series[scene, t, z, c, :, :, None], (1000 * scene, 0)
            document.write(pixels, corner, {"T": t, "Z": z, "C": c}, scene=scene)
        document.write_metadata(channel_names=dict(enumerate(NAMES)))


def write_lif(file, series, metres=1):
    """No library writes LIF: it is a header of XML, and then a block of memory for each image."""

    def block(content):
        return struct.pack("<ii", 0x70, len(content)) + content

    def text(words):
        return b"\x2a" + struct.pack("<i", len(words)) + words.encode("utf-16-le")

    elements, blocks = "", b""
    for at, each in enumerate(map(np.ascontiguousarray, series)):
        channels = "".join(
            f'<ChannelDescription DataType="0" ChannelTag="0" Resolution="12" LUTName="{name}"'
            f' Min="0" Max="4095" BytesInc="{c * each.strides[2]}" BitInc="0" Unit=""'
            ' NameOfMeasuredQuantity="" IsLUTInverted="0"/>'
            for c, name in enumerate(NAMES)
        )
        axes = "".join(
            f'<DimensionDescription DimID="{number}" NumberOfElements="{each.shape[axis]}"'
            f' Origin="0" Length="{metres}" Unit="m" BitInc="0"'
            f' BytesInc="{each.strides[axis]}"/>'
            for number, axis in ((1, 4), (2, 3), (3, 1), (4, 0))
        )
        elements += (
            f'<Element Name="Series{at}"><Data><Image><ImageDescription>'
            f"<Channels>{channels}</Channels><Dimensions>{axes}</Dimensions>"
            "</ImageDescription></Image></Data>"
            f'<Memory Size="{each.nbytes}" MemoryBlockID="MemBlock_{at}"/></Element>'
        )
        blocks += (
            block(b"\x2a" + struct.pack("<q", each.nbytes) + text(f"MemBlock_{at}"))
            + each.tobytes()
        )
    elements = f'<Element Name="x"><Children>{elements}</Children></Element>'
    header = f'<LMSDataContainerHeader Version="2">{elements}</LMSDataContainerHeader>'
    file.write_bytes(block(text(header)) + blocks)


WRITERS = {
    "a.ome.tif": write_ome_tiff,
    "a.zarr": write_zarr,
    "a.ome.zarr": lambda file, series: write_zarr(file, series, 3),
    "a.czi": write_czi,
    "a.lif": write_lif,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_position_and_time_is_a_picture_with_its_channels_names(name, tmp_path):
    WRITERS[name](tmp_path / name, SERIES)
    (tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    source = open_source(tmp_path)
    assert source.images.names == NAMES
    assert source.values("time") == ["1", "2"] * 3
    expected = SERIES.max(axis=2).reshape(6, 2, 10, 14).transpose(0, 2, 3, 1)
    np.testing.assert_array_equal(
        [(source.pixels(row) * 65535).round() for row in range(6)], expected
    )
    if "tif" in name or "zarr" in name:
        places = [("BR7", well, site) for well, site in zip(WELLS, "121", strict=True)]
        assert source.frame(["plate", "well", "site"]).rows()[::2] == places
    with Project(tmp_path / name, tmp_path / "p") as project:
        first = project.ask()[0]
        shown = project.show(first)["picture"]["pixels"]
    np.testing.assert_array_equal(
        Project.open(tmp_path / "p").show(first)["picture"]["pixels"], shown
    )


@pytest.mark.parametrize("name", WRITERS)
def test_fields_in_one_file_are_cut_on_the_channel_that_it_names(name, tmp_path):
    fields = np.array([make_cells(seed)[1::-1] for seed in range(3)], "u2")
    WRITERS[name](tmp_path / name, fields[:, None, None])
    items, account = read(tmp_path / name)
    assert "3 fields, 2 channels; nuclei from DAPI, by its name" in account.summary
    assert len(items) == pytest.approx(120, abs=3)


@pytest.mark.skipif("ASKLESS_ND2" not in os.environ, reason="no library writes ND2: name a file")
def test_an_nd2_file_reads_as_its_library_reads_it():
    import nd2

    with nd2.ND2File(os.environ["ASKLESS_ND2"]) as file:
        whole = file.asarray().reshape([file.sizes.get(axis, 1) for axis in "PTZCYX"])
    source = open_source(os.environ["ASKLESS_ND2"], ReadOptions(cells=False))
    found = [(source.pixels(row) * 65535).round().transpose(2, 0, 1) for row in range(len(source))]
    np.testing.assert_array_equal(found, whole.max(axis=2).reshape(-1, *whole.shape[3:]))


def test_an_ome_image_that_is_spread_over_files_is_read_once(tmp_path):
    uuids = [f"urn:uuid:00000000-0000-0000-0000-00000000000{n}" for n in (1, 2)]
    parts = "".join(
        f'<TiffData FirstC="{c}" IFD="0" PlaneCount="1">'
        f'<UUID FileName="{n}.ome.tif">{uuids[c]}</UUID></TiffData>'
        for c, n in enumerate("pq")
    )
    for c, name in enumerate("pq"):
        xml = (
            f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"'
            f' UUID="{uuids[c]}"><Image ID="Image:0"><Pixels ID="Pixels:0"'
            ' DimensionOrder="XYCZT" Type="uint16" SizeX="14"'
            ' SizeY="10" SizeC="2" SizeZ="1" SizeT="1">'
            f'<Channel ID="Channel:0"/><Channel ID="Channel:1"/>{parts}</Pixels></Image></OME>'
        )
        tifffile.imwrite(
            tmp_path / f"{name}.ome.tif",
            SERIES[0, 0, 0, c],
            description=xml,
            metadata=None,
            ome=False,
        )
    source = open_source(tmp_path)
    assert (len(source), source.account.files_read, source.account.left_out) == (1, 2, [])
    np.testing.assert_array_equal(
        (source.pixels(0) * 65535).round().transpose(2, 0, 1), SERIES[0, 0, 0]
    )


def test_channels_in_another_order_are_put_in_the_usual_one(tmp_path):
    for name, order in {"a": [0, 1], "b": [0, 1], "c": [1, 0]}.items():
        about = {"axes": "CYX", "Channel": {"Name": [NAMES[at] for at in order]}}
        tifffile.imwrite(tmp_path / f"{name}.ome.tif", SERIES[0, 0, 0, order], metadata=about)
    source = open_source(tmp_path)
    np.testing.assert_array_equal(source.pixels(0), source.pixels(2))


COLOUR = np.random.default_rng(1).integers(255, size=(8, 8, 3), dtype="u1")
GREY = COLOUR[:, :, :1]
ALPHA = np.where(np.arange(8)[:, None, None] < 4, 255, 0).repeat(8, 1).astype("u1")
RAMP = np.tile(np.arange(256, dtype="u2") * 257, (3, 1))


def through_pillow(mode):
    return lambda file: Image.fromarray(COLOUR).convert(mode).save(file)


def with_thumbnail_first(file):
    with tifffile.TiffWriter(file) as tiff:
        tiff.write(COLOUR[::4, ::4], subfiletype=1, metadata=None)
        tiff.write(COLOUR, metadata=None)


MEANINGS = {
    "white is zero": (
        lambda f: tifffile.imwrite(f, 255 - GREY[..., 0], photometric="miniswhite"),
        GREY,
    ),
    "a grey palette": (lambda f: tifffile.imwrite(f, GREY[..., 0], colormap=RAMP), GREY),
    "an inverted palette": (
        lambda f: tifffile.imwrite(f, 255 - GREY[..., 0], colormap=RAMP[:, ::-1]),
        GREY,
    ),
    "a grey palette in a PNG": (
        lambda f: Image.fromarray(GREY[..., 0]).convert("P").save(f, "PNG"),
        GREY,
    ),
    "CMYK": (through_pillow("CMYK"), COLOUR),
    "YCbCr": (through_pillow("YCbCr"), COLOUR),
    "colour and alpha": (
        lambda f: save(f, np.dstack([COLOUR, ALPHA])),
        np.where(ALPHA, COLOUR, 255),
    ),
    "grey and alpha": (lambda f: save(f, np.dstack([GREY, ALPHA])), np.where(ALPHA, GREY, 255)),
    "planar colour": (
        lambda f: tifffile.imwrite(f, COLOUR.transpose(2, 0, 1), photometric="rgb"),
        COLOUR,
    ),
    "four channels as if with alpha": (
        lambda f: tifffile.imwrite(f, np.dstack([COLOUR, GREY])),
        np.dstack([COLOUR, GREY]),
    ),
    "a thumbnail first": (with_thumbnail_first, COLOUR),
}


@pytest.mark.parametrize("kind", MEANINGS)
def test_a_tiff_is_read_as_what_it_means(kind, tmp_path):
    write, expected = MEANINGS[kind]
    write(tmp_path / "a.tif")
    assert len(read(tmp_path)[0]) == 1
    np.testing.assert_allclose(read_pixels(tmp_path / "a.tif") * 255, expected, atol=3)


def write_pages(file, pages):
    first, *others = map(Image.fromarray, pages.astype("u1"))
    first.save(file, save_all=True, append_images=others)


def test_a_plain_stack_is_judged_by_its_pages_and_an_option_overrules(tmp_path):
    noise = np.random.default_rng(0).normal(size=(12, 24, 24))
    depth = 128 + 900 * gaussian_filter(noise, (3, 2, 2)).clip(-0.14, 0.14)
    for folder, stacks in {
        "depth": [depth] * 2,
        "unequal": [noise[:3], noise],
        "unlike": [128 + 30 * noise] * 2,
    }.items():
        (tmp_path / folder).mkdir()
        for at, pages in enumerate(stacks):
            write_pages(tmp_path / folder / f"{at}.tif", pages)
        source = open_source(tmp_path / folder)
        assert source.pixels(1).shape == (24, 24, 12 if folder == "unlike" else 1)
        assert "--stack" in [guess.option for guess in source.account.assumptions]
    np.testing.assert_allclose(
        open_source(tmp_path / "depth").pixels(0)[..., 0] * 255,
        depth.astype("u1").max(axis=0),
        atol=0.01,
    )
    movie = open_source(tmp_path / "depth", ReadOptions(stack="time"))
    np.testing.assert_allclose(movie.pixels(5)[..., 0] * 255, depth[5].astype("u1"), atol=0.01)
    assert len(movie) == 24


def test_among_many_files_one_with_several_times_is_still_found(tmp_path, monkeypatch):
    monkeypatch.setattr(scenes, "MOST_OPENED", 5)
    monkeypatch.setattr(scenes, "SAMPLE", 5)
    save_all(tmp_path, [f"{at:02}.tif" for at in range(20)])
    tifffile.imwrite(
        tmp_path / "09.tif", np.zeros((3, 12, 12), "u1"), imagej=True, metadata={"axes": "TYX"}
    )
    assert len(read(tmp_path)[0]) == 22


def test_a_changed_chunk_or_large_file_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGE_FILE", 1000)
    monkeypatch.setattr(files, "BLOCK", 100)
    for name in ("a.zarr", "a.ome.tif"):
        WRITERS[name](tmp_path / name, SERIES)
        project = Project(tmp_path / name)
        WRITERS[name](tmp_path / name, SERIES[::-1])
        assert "has changed" in project.show(f"{name}:A01:s1:t1")["trouble"]


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("a.czi", "pylibCZIrw.czi", "czi"),
        ("a.nd2", "nd2", "microscopy"),
        ("a.fcs", "flowio", "microscopy"),
    ],
)
def test_a_format_that_needs_the_extra_says_so(name, module, extra, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).write_bytes(b"content")
    with pytest.raises(AsklessError, match=f"{name} needs the {extra} extra"):
        Project(tmp_path)


@pytest.mark.parametrize("name", ["a.czi", "a.nd2", "a.lif", "a.ome.tif", "a.fcs", "a.h5ad"])
def test_a_damaged_file_gets_a_sentence(name, write):
    with pytest.raises(AsklessError, match=name):
        Project(write(b"not what it says" * 100, name))


def test_a_format_that_is_not_read_is_named_with_its_conversion(tmp_path):
    for name in ("A01f00d0.C01", "A01f00d1.C01", "layout.csv"):
        (tmp_path / name).write_text("a,b\n1,2\n")
    for data in (tmp_path, tmp_path / "A01f00d0.C01"):
        assert "Cellomics images; convert" in run("inspect", data, ok=False).stderr


def test_the_pixel_size_is_read_in_micrometres(tmp_path):
    with czi.create_czi(str(tmp_path / "a.czi")) as document:
        document.write(np.zeros((4, 4, 1), "u2"))
        document.write_metadata(scale_x=2e-7, scale_y=2e-7)
    write_lif(tmp_path / "a.lif", np.zeros((1, 1, 1, 2, 11, 11), "u2"), metres=3e-6)
    image = zarr.open_group(tmp_path / "a.zarr", mode="w", zarr_format=2)
    image.create_array("0", data=np.zeros((4, 4), "u2"))
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [400, 400]}]}
    axes = [{"name": axis, "unit": "nanometer"} for axis in "yx"]
    image.attrs["multiscales"] = [{"axes": axes, "datasets": [level]}]
    sizes = [
        files.scenes_of(tmp_path / f"a.{kind}")[0].pixel_size for kind in ("czi", "lif", "zarr")
    ]
    assert sizes == pytest.approx([0.2, 0.3, 0.4])
