"""OME-Zarr: a plate, a well, a series of images or one image, in version 0.4 or 0.5."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from askless.arrays import Array
from askless.errors import AsklessError, require
from askless.readers.images.formats.base import ImageFile, Scene, channels_last
from askless.readers.images.formats.units import pixel_size
from askless.screen import Well


class _Level(NamedTuple):
    """An image at its full resolution."""

    folder: Path
    axes: str
    scene: Scene


class OmeZarr(ImageFile):
    endings = (".zarr",)

    def __init__(self, file: Path) -> None:
        self._zarr = require("microscopy", "zarr", file.name)
        self._levels = list(_images_in(file))
        self.scenes = [level.scene for level in self._levels]
        if not self.scenes:
            raise AsklessError("holds no OME image; convert it with bioformats2raw, or to .h5ad")

    def read(self, scene: int, time: int, plane: int) -> Array:
        folder, axes, _ = self._levels[scene]
        index = tuple({"T": time, "Z": plane}.get(axis, slice(None)) for axis in axes)
        pixels = self._zarr.open_array(str(folder), mode="r")[index]
        return channels_last(pixels, "".join(axis for axis in axes if axis not in "TZ"))

    def parts(self, scene: int) -> list[Path]:
        return sorted(filter(Path.is_file, self._levels[scene].folder.rglob("*")))


def _images_in(group: Path, plate: str | None = None, well: str | None = None) -> Iterator[_Level]:
    # The metadata is read as the JSON that it is: through zarr, a plate takes ten times as long.
    about = _metadata(group, ".zattrs")
    about = about.get("attributes", about)
    about = about.get("ome", about)
    if "plate" in about:
        for each in about["plate"]["wells"]:
            row, _, column = each["path"].partition("/")
            place = Well.parse(row + column) or Well(each["rowIndex"] + 1, each["columnIndex"] + 1)
            yield from _images_in(_within(group, each), about["plate"].get("name"), str(place))
    elif "well" in about:
        for each in about["well"]["images"]:
            yield from _images_in(_within(group, each), plate, well)
    elif "multiscales" in about:
        pyramid = about["multiscales"][0]
        folder = _within(group, pyramid["datasets"][0])
        named = (a if isinstance(a, str) else a["name"] for a in pyramid.get("axes", "tczyx"))
        axes = "".join(name[0].upper() for name in named)
        size = dict(zip(axes, _metadata(folder, ".zarray")["shape"], strict=True))
        names = tuple(c.get("label") or "" for c in about.get("omero", {}).get("channels", []))
        shape = size["Y"], size["X"], *(size.get(axis, 1) for axis in "CTZ")
        scene = Scene(*shape)._replace(
            channel_names=names, plate=plate, well=well, pixel_size=_pixel_size(pyramid, axes)
        )
        yield _Level(folder, axes, scene)
    else:  # bioformats2raw numbers the series of a file.
        numbered = [child for child in group.glob("*") if child.name.isdecimal()]
        for child in sorted(filter(Path.is_dir, numbered), key=lambda child: int(child.name)):
            yield from _images_in(child)


def _pixel_size(pyramid: dict[str, Any], axes: str) -> float | None:
    """The first level's scale, times any that the whole pyramid has."""
    scales = [
        each["scale"]
        for owner in (pyramid["datasets"][0], pyramid)
        for each in owner.get("coordinateTransformations", [])
        if len(each.get("scale", ())) == len(axes)
    ]
    described = pyramid.get("axes", [])
    if not scales or not described or isinstance(described[0], str):
        return None
    width, height = (
        (math.prod(scale[at] for scale in scales), described[at].get("unit"))
        for at in map(axes.index, "XY")
    )
    return pixel_size(width, height)


def _metadata(folder: Path, name_in_zarr_2: str) -> dict[str, Any]:
    files = (folder / "zarr.json", folder / name_in_zarr_2)
    return next((json.loads(file.read_bytes()) for file in files if file.is_file()), {})


def _within(group: Path, entry: dict[str, Any]) -> Path:
    if ".." in Path(entry["path"]).parts or Path(entry["path"]).is_absolute():
        raise AsklessError("names an image outside itself; write it again")
    return group / entry["path"]
