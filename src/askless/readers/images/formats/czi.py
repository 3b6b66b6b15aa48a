"""Zeiss CZI, through Zeiss's own library. The tiles of a mosaic are put together."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from askless.arrays import Array
from askless.errors import require
from askless.readers.images.formats.base import ImageFile, Scene
from askless.readers.images.formats.units import pixel_size


class CziFile(ImageFile):
    endings = (".czi",)

    def __init__(self, file: Path) -> None:
        czi = self._czi = require("czi", "pylibCZIrw.czi", file.name).CziReader(str(file))
        self._ranges = {axis: range(*czi.total_bounding_box.get(axis, (0, 1))) for axis in "CTZ"}
        boxes = czi.scenes_bounding_rectangle_no_pyramid
        self._boxes = sorted(boxes.items()) or [(None, czi.total_bounding_rectangle_no_pyramid)]
        about = ElementTree.fromstring(czi.raw_metadata or "<none/>")
        channels = about.iterfind(".//Information/Image/Dimensions/Channels/Channel")
        names = tuple(each.get("Name") or each.findtext("Fluor") or "" for each in channels)
        wells = {
            int(scene.get("Index", at)): scene.findtext("ArrayName") or scene.get("Name", "")
            for at, scene in enumerate(about.iterfind(".//Dimensions/S/Scenes/Scene"))
        }
        width, height = (
            (about.findtext(f".//Scaling/Items/Distance[@Id='{axis}']/Value"), "m") for axis in "XY"
        )
        samples = sum(3 if kind.startswith("Bgr") else 1 for kind in czi.pixel_types.values())
        self.scenes = [
            Scene(
                box.h,
                box.w,
                channels=samples,
                times=len(self._ranges["T"]),
                planes=len(self._ranges["Z"]),
                channel_names=names,
                is_colour=samples == 3 and len(self._ranges["C"]) == 1,
                name=wells.get(at, ""),
                pixel_size=pixel_size(width, height),
            )
            for at, box in self._boxes
        ]

    def read(self, scene: int, time: int, plane: int) -> Array:
        number, box = self._boxes[scene]
        where = {"T": self._ranges["T"][time], "Z": self._ranges["Z"][plane]}
        layers = [self._czi.read(box, where | {"C": at}, number) for at in self._ranges["C"]]
        return np.dstack([layer[:, :, ::-1] for layer in layers])  # Colours are stored as BGR.

    def close(self) -> None:
        self._czi.close()
