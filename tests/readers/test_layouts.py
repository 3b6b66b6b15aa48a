"""Ways of saving a screen that are easily mistaken for others."""

import numpy as np
import pytest
import tifffile
from helpers import make_cells, read, save, save_all

from askless import AsklessError

DNA, BODIES, _ = make_cells()


@pytest.mark.parametrize(
    ("names", "counts"),
    [
        (
            [f"C{c}-{well}.tif" for c in "12" for well in ("B02", "C02", "C03")],
            {"plate": 1, "well": 3, "field": 3, "channel": 2},
        ),
        (
            [
                f"{well}-Site_0/img_channel00{c}_position00{at}_time000000000_z000.tif"
                for at, well in enumerate(["B02", "B03"])
                for c in "01"
            ],
            {"plate": 1, "well": 2, "field": 2, "channel": 2},
        ),
        ([f"{c}/{c}{at}.png" for c in "xyz" for at in "1234"], {"picture": 12, "channel": 1}),
        (
            ["DMSO/B02.png", "DMSO/C02.png", "taxol/B03.png"],
            {"plate": 1, "well": 3, "field": 3, "channel": 1},
        ),
        ([f"C33P1thinF_cell_{at}.png" for at in "123"], {"picture": 3, "channel": 1}),
    ],
)
def test_names_give_the_right_counts(names, counts, tmp_path):
    assert read(save_all(tmp_path, names))[1].counts == counts


def test_two_panels_of_stains_are_refused(tmp_path):
    panels = {"p1": ("DAPI", "GFP"), "p2": ("DAPI", "RFP")}
    save_all(tmp_path, [f"{p}/B02_{stain}.tif" for p, stains in panels.items() for stain in stains])
    with pytest.raises(AsklessError, match="DAPI, GFP, and others DAPI, RFP"):
        read(tmp_path)


def test_missing_planes_are_named_and_none_keeps_planes_apart(tmp_path):
    save_all(tmp_path, [f"{w}_z{z}_w{c}.tif" for w in ("B02", "B03") for z in "12" for c in "12"])
    (tmp_path / "B02_z2_w1.tif").unlink()
    assert "With fewer depth planes than the other fields: B02." in read(tmp_path)[1].notes
    assert len(read(tmp_path, channels="none")[0]) == 7


def test_channels_may_come_last_or_be_imagejs_slices(tmp_path):
    for folder in ("last", "slices"):
        (tmp_path / folder).mkdir()
    tifffile.imwrite(tmp_path / "last" / "B02.tif", np.dstack([BODIES, DNA]))
    stack, axes = np.array([BODIES, DNA]), {"axes": "ZYX"}
    tifffile.imwrite(tmp_path / "slices" / "B02.tif", stack, imagej=True, metadata=axes)
    assert read(tmp_path / "slices")[1].counts["channel"] == 1
    areas = read(tmp_path / "last")[0]["area"]
    assert len(areas) > 35 and areas.equals(read(tmp_path / "slices", stack="channels")[0]["area"])


def test_tinted_channels_may_have_a_scale_bar(tmp_path):
    for stain, pixels, tint in (("DAPI", DNA, [0, 0, 1]), ("GFP", BODIES, [0, 1, 0])):
        coloured = pixels[:, :, None] * np.array(tint, "u1")
        coloured[300:306, 220:300] = 255
        save(tmp_path / f"B02_{stain}.tif", coloured)
    assert read(tmp_path)[1].counts["channel"] == 2
