"""Images as projects and models of format 1 saw them.

A stored model goes on predicting as it did, so it must be given the same pixels and the same cells,
even where askless now reads a file better. Nothing new is ever read this way.
"""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.readers.images.cells.masks import read_mask
from askless.readers.images.formats.base import channels_last, check_size
from askless.readers.images.formats.files import MOST_CHANNELS, read_pixels, scaled, stamp
from askless.readers.images.loading import FileImages
from askless.sources.images import CHECKSUM, BadImage, Item, Layer, Reference, with_channels
from askless.sources.settings import ImageSettings


def settings_of(all_columns: Sequence[str]) -> ImageSettings:
    """Format 1 saved none, but the columns that a model was fitted on show them."""
    is_cut = {"field", "object", "axis_major_length"} <= set(all_columns)
    ending = "_intensity_mean" if is_cut else " file"
    channels = [name.removesuffix(ending) for name in all_columns if name.endswith(ending)]
    return ImageSettings(channels, is_cut, is_format_1=True)


@dataclass
class Format1Images(FileImages):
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
        return bool(
            _checksum(paths := tuple(self.files_of(layers)), stamp(paths)) != item[CHECKSUM]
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
    sizes = enumerate(zip(axes, stored.shape, strict=True))
    stacked = [
        at for at, (n, size) in sizes if n in "ZT" or (n not in "YX" and size > MOST_CHANNELS)
    ]
    stored = stored.max(axis=tuple(stacked), keepdims=True)
    return scaled(channels_last(stored, axes)[:, :, :MOST_CHANNELS])


@dataclass
class Format1Cutter:
    channels: list[str]
    are_files: bool

    def __call__(self, pixels: Floats, mask: Path | None) -> pl.DataFrame:
        from skimage.measure import regionprops_table

        # Nuclear stains came first among channel files, and were blue in a colour image.
        stain = pixels[:, :, 2 if pixels.shape[2] == 3 and not self.are_files else 0]
        objects = read_mask(mask, pixels.shape)[0] if mask else _find_nuclei(stain)
        shapes = ["area", "eccentricity", "solidity", "perimeter", "axis_major_length"]
        levels = ["intensity_mean", "intensity_max", "intensity_std"]
        table = regionprops_table(objects, pixels, ["label", "centroid", *shapes, *levels])
        names = {"label": "object", "centroid-1": "x", "centroid-0": "y"}
        for at, channel in enumerate(self.channels):
            names |= {f"{level}-{at}": f"{channel}_{level}" for level in levels}
        return pl.DataFrame({names.get(name, name): values for name, values in table.items()})


def _find_nuclei(stain: Floats) -> Array:
    """A mask that numbers the bright blobs, with touching ones split at their waists."""
    from scipy import ndimage
    from skimage import feature, filters, segmentation

    smooth = filters.gaussian(stain, 1)
    if not np.ptp(smooth):
        return np.zeros(stain.shape, int)
    # Li's threshold, unlike Otsu's, is not drawn up by a few very bright mitotic nuclei.
    bright = smooth > filters.threshold_li(smooth)
    if not _stands_out(smooth, bright):
        return np.zeros(stain.shape, int)
    solid = ndimage.binary_fill_holes(bright)
    depth = ndimage.distance_transform_edt(solid)
    blobs, count = ndimage.label(solid)
    radii, areas = (
        ndimage.maximum(depth, blobs, range(1, count + 1)),
        np.bincount(blobs.ravel())[1:],
    )
    radius = float(np.quantile(radii, 0.5, weights=np.sqrt(areas), method="inverted_cdf"))
    # Touching nuclei dip between them in outline, in brightness, or in both.
    relief = filters.gaussian(depth / radius + smooth / np.median(smooth[solid]), radius / 4)
    peaks = feature.peak_local_max(
        relief * solid, max(round(0.8 * radius), 1), exclude_border=False
    )
    seeds = np.zeros(stain.shape, int)
    seeds[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    mask = segmentation.watershed(-relief, seeds, mask=solid)
    large_enough = np.bincount(mask.ravel()) >= 0.3 * np.pi * radius**2
    return segmentation.relabel_sequential(mask * large_enough[mask])[0]


def _stands_out(image: Floats, bright: Array) -> bool:
    """Whether a threshold found objects, or only cut the noise of an empty well in two."""
    return bool(
        bright.any() and image[bright].mean() - image[~bright].mean() > 4 * image[~bright].std()
    )
