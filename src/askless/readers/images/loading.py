"""Images whose pixels come from image files."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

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
            return _read(self.root, layers, self.stack, self.is_file_a_stain)
        version = files.stamp(self.files_of(layers)) if version is None else version
        return _recent_field(self.root, layers, self.stack, self.is_file_a_stain, version)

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


def _read(
    root: Path, layers: tuple[Layer, ...], stack: Stack, is_file_a_stain: bool, _version: int = 0
) -> Floats:
    def read(layer: Layer) -> Floats:
        planes = (files.read_pixels(files.locate(root, part.path), part, stack) for part in layer)
        pixels = next(planes)
        for plane in planes:
            _check_sizes([pixels, plane], layer[0].path)
            pixels = np.maximum(pixels, plane)
        is_tinted = is_file_a_stain and pixels.shape[2] == 3
        return pixels.max(axis=2, keepdims=True) if is_tinted else pixels

    found = list(map(read, layers))
    _check_sizes(found, layers[0][0].path)
    return found[0] if len(found) == 1 else np.concatenate(found, axis=2)


def _check_sizes(images: list[Floats], path: str) -> None:
    if len({image.shape[:2] for image in images}) > 1:
        raise BadImage(f"{path} and its other channels or planes differ in size; match them.")


_recent_field = lru_cache(maxsize=4)(_read)


@lru_cache(maxsize=64)
def _checksum(found: tuple[Path, ...], _stamp: int) -> int:
    """Once the data has been copied, every stamp differs, and each cell would read its field."""
    return files.stamp_and_checksum(found)[1]
