"""Leica LIF. Each image is a scene, and so is each tile of a mosaic. Wavelengths are channels."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from askless.arrays import Array
from askless.errors import require
from askless.readers.images.formats.base import ImageFile, Scene
from askless.readers.images.formats.units import pixel_size

# Channels, and the wavelengths of emission and of excitation, as liffile names them.
CHANNEL_AXES = "C\u03bb\u039b"


class LifFile(ImageFile):
    endings = (".lif", ".lof")

    def __init__(self, file: Path) -> None:
        self._lif = require("microscopy", "liffile", file.name).LifFile(file)
        self._parts: list[tuple[Any, dict[str, int]]] = []
        self.scenes = []
        for image in self._lif.images:
            size = image.sizes
            if image.is_flim or not {"Y", "X"} <= set(size):
                continue
            channels = len(_indices(image, CHANNEL_AXES)) * size.get("S", 1)
            shape = size["Y"], size["X"], channels, size.get("T", 1), size.get("Z", 1)
            is_colour = channels == size.get("S") == 3
            scene = Scene(
                *shape, _names(image), is_colour, name=image.path, pixel_size=_pixel_size(image)
            )
            for index in _indices(image, set(size) - set(f"TZYXS{CHANNEL_AXES}")):
                self._parts.append((image, index))
                self.scenes.append(scene)

    def read(self, scene: int, time: int, plane: int) -> Array:
        image, index = self._parts[scene]
        index = index | {a: at for a, at in (("T", time), ("Z", plane)) if a in image.sizes}
        return np.dstack([image.frame(**index, **each) for each in _indices(image, CHANNEL_AXES)])

    def close(self) -> None:
        self._lif.close()


def _indices(image: Any, axes: str | set[str]) -> list[dict[str, int]]:
    """Every place along those of the axes that the image has."""
    own = [axis for axis in image.sizes if axis in axes]
    places = product(*(range(image.sizes[axis]) for axis in own))
    return [dict(zip(own, place, strict=True)) for place in places]


def _pixel_size(image: Any) -> float | None:
    """From the step between the first two pixels along each axis, which is in metres."""
    places = [image.coords.get(axis, ()) for axis in "XY"]
    if min(map(len, places)) < 2:
        return None
    width, height = ((abs(own[1] - own[0]), "m") for own in places)
    return pixel_size(width, height)


def _names(image: Any) -> tuple[str, ...]:
    """Wavelengths; or else the colours that the channels were shown in, which hint at stains."""
    for axis in set(CHANNEL_AXES[1:]) & set(image.coords):
        return tuple(f"{1e9 * metres:.0f} nm" for metres in image.coords[axis])
    return tuple(each.get("LUTName", "") for each in image.xml_element.iter("ChannelDescription"))
