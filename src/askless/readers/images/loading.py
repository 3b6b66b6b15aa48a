"""Images whose pixels come from image files."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError, DataChanged
from askless.readers.images.formats import files
from askless.sources.images import CHECKSUM, STAMP, BadImage, Images, Item, Layer, Stack


@dataclass
class FileImages(Images):
    def field(self, item: Item) -> Floats:
        layers = self.layers(item)
        if self.checked and self._differs(item, layers):
            changed = self.root / layers[0][0].path
            raise DataChanged(
                f"{changed} has changed since the project was made; put it back, or run"
                " `askless update`."
            )
        return self.read(layers, item[CHECKSUM] if self.checked else None)

    def read(self, layers: tuple[Layer, ...], version: int | None = None) -> Floats:
        """The pixels, with no check that the files are unchanged. A field of cells is remembered,
        under its `version`, for its next cell."""
        if not self.centre:
            return self.read_with_scales(layers)[0]
        version = files.stamp(self.files_of(layers)) if version is None else version
        return _recent_field(self._decoding, layers, version)[0]

    def read_with_scales(self, layers: tuple[Layer, ...]) -> tuple[Floats, Floats]:
        """The pixels, and for each channel the factor that turns them into the file's numbers."""
        return _read(self._decoding, layers)

    @property
    def _decoding(self) -> Decoding:
        return Decoding(self.root, self.stack, self.is_file_a_stain, self.is_grey)

    def has_changed(self, item: Item, since: int) -> bool:
        try:
            return self.checked and self._differs(item, self.layers(item))
        except AsklessError as error:
            return isinstance(error, BadImage)

    def files_of(self, layers: tuple[Layer, ...]) -> list[Path]:
        return files.files_of(self.root, [each for layer in layers for each in layer])

    def stamp_and_checksum(self, layers: tuple[Layer, ...]) -> tuple[int, int]:
        """The two numbers by which a change to these files will be noticed."""
        return files.stamp_and_checksum(self.files_of(layers))

    def _differs(self, item: Item, layers: tuple[Layer, ...]) -> bool:
        found = self.files_of(layers)
        now = files.stamp(found)
        return now != item[STAMP] and _checksum(tuple(found), now) != item[CHECKSUM]


class Decoding(NamedTuple):
    """Those settings of `Images` that decide what pixels a file gives."""

    root: Path
    stack: Stack
    is_file_a_stain: bool
    is_grey: bool


def _read(
    decoding: Decoding, layers: tuple[Layer, ...], _version: int = 0
) -> tuple[Floats, Floats]:
    found, scales = [], []
    for layer in layers:
        pixels, scale = _read_layer(decoding, layer)
        found.append(pixels)
        scales += [scale] * pixels.shape[2]
    _check_sizes(found, layers[0][0].path)
    pixels = found[0] if len(found) == 1 else np.concatenate(found, axis=2)
    if decoding.is_grey and len(found) == 1 and has_equal_colours(pixels):
        pixels = pixels[:, :, :1].copy()
    return pixels, np.array(scales[: pixels.shape[2]])


def _read_layer(decoding: Decoding, layer: Layer) -> tuple[Floats, float]:
    planes = (
        files.read_unscaled(files.locate(decoding.root, part.path), part, decoding.stack)
        for part in layer
    )
    first = next(planes)
    pixels = files.scaled(first)
    for plane in planes:
        _check_sizes([pixels, plane], layer[0].path)
        pixels = np.maximum(pixels, files.scaled(plane))
    if decoding.is_file_a_stain and pixels.shape[2] == 3:  # It was saved in a tint.
        pixels = pixels.max(axis=2, keepdims=True)
    return pixels, files.scale_of(first)


def has_equal_colours(pixels: Floats) -> bool:
    """Whether it is a grey image that was saved as red, green and blue."""
    return pixels.shape[2] == 3 and all(
        np.array_equal(pixels[:, :, 0], pixels[:, :, other]) for other in (1, 2)
    )


def _check_sizes(images: list[Floats], path: str) -> None:
    if len({image.shape[:2] for image in images}) > 1:
        raise BadImage(f"{path} and its other channels or planes differ in size; match them.")


_recent_field = lru_cache(maxsize=4)(_read)


@lru_cache(maxsize=64)
def _checksum(found: tuple[Path, ...], _stamp: int) -> int:
    """Once the data has been copied, every stamp differs, and each cell would read its field."""
    return files.stamp_and_checksum(found)[1]
