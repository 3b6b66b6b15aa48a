"""Images as projects and models of format 1 saw them.

A stored model goes on predicting as it did, so it must be given the same pixels and the same cells,
even where askless now reads a file better. Nothing new is ever read this way.
"""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from askless.arrays import Floats
from askless.compat import format_2_images
from askless.compat.format_1.cells import Format1Cells
from askless.readers.images.formats.base import channels_last, check_size
from askless.readers.images.formats.files import MOST_CHANNELS, read_pixels, scaled, stamp
from askless.readers.images.loading import FileImages
from askless.sources.images import CHECKSUM, BadImage, Item, Layer, Reference, with_channels
from askless.sources.settings import ImageSettings


def settings_of(all_columns: Sequence[str]) -> ImageSettings:
    """Format 1 saved no settings, but the columns that a model was fitted on show them."""
    has_cells = {"field", "object", "axis_major_length"} <= set(all_columns)
    ending = "_intensity_mean" if has_cells else " file"
    channels = [name.removesuffix(ending) for name in all_columns if name.endswith(ending)]
    return ImageSettings(channels, has_cells, is_format_1=True)


@dataclass
class Format1Images(FileImages):
    decoding = 1

    def read(self, layers: tuple[Layer, ...], version: int | None = None) -> Floats:
        if any(layer != (Reference(layer[0].path),) for layer in layers):
            return super().read(layers, version)  # Format 1 never read parts of files.
        paths = tuple(self.files_of(layers))
        return _recent(paths, version) if self.centre and version else _stack(paths)

    def has_changed(self, item: Item, since: int) -> bool:
        """With no stamps, only files that were touched after the project was made are read."""
        with suppress(OSError):
            if all(file.stat().st_ctime_ns < since for file in self.files_of(self.layers(item))):
                return False
        return super().has_changed(item, since)

    def _differs(self, item: Item, layers: tuple[Layer, ...]) -> bool:
        if self.internal:
            return super()._differs(item, layers)
        paths = tuple(self.files_of(layers))
        return bool(_checksum(paths, stamp(paths)) != item[CHECKSUM])


IMAGE_RULES = replace(
    format_2_images.IMAGE_RULES,
    images=Format1Images,
    trusts_described_channels=False,
    matches_channels_by_order=True,
    cell_finder=Format1Cells,
)


@lru_cache(maxsize=64)
def _checksum(paths: tuple[Path, ...], _stamp: int) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


def _stack(paths: tuple[Path, ...], _version: int = 0) -> Floats:
    layers = list(map(_pixels, paths))
    if len({layer.shape[:2] for layer in layers}) > 1:
        raise BadImage(f"{paths[0].name} and its other channels differ in size; match them.")
    return layers[0] if len(layers) == 1 else np.concatenate(layers, axis=2)


_recent = lru_cache(maxsize=4)(_stack)


def _pixels(file: Path) -> Floats:
    """Any palette was colour, and any unnamed axis of a TIFF's first series was channels."""
    import tifffile
    from PIL import Image

    if file.suffix.lower() not in (".tif", ".tiff"):
        pixels = read_pixels(file, Reference("", time=0))
        with suppress(OSError), Image.open(file) as image:
            return with_channels(pixels, 3) if image.mode == "P" else pixels
        return pixels
    stamp([file])  # Names a file that is missing.
    try:
        with tifffile.TiffFile(file) as tiff:
            series, page = tiff.series[0], tiff.pages.first
            check_size(series.size // 8, 1)
            stored, axes = series.asarray(), series.axes
            if page.photometric == tifffile.PHOTOMETRIC.PALETTE and not tiff.is_imagej:
                stored, axes = page.colormap.T[stored], axes + "S"  # type: ignore[union-attr]
            elif page.photometric == tifffile.PHOTOMETRIC.RGB and axes[-1] == "S":
                stored = stored[..., :3] if page.extrasamples and page.extrasamples[0] else stored
    except Exception:  # Perhaps no TIFF at all; if it is nothing else either, this says so.
        return read_pixels(file)
    stacked = [
        at
        for at, axis in enumerate(axes)
        if axis in "ZT" or (axis not in "YX" and stored.shape[at] > MOST_CHANNELS)
    ]
    stored = stored.max(axis=tuple(stacked), keepdims=True)
    return scaled(channels_last(stored, axes)[:, :, :MOST_CHANNELS])
