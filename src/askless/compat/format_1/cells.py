"""Cells as format 1 found and measured them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.readers.images.cells.mask_stacks import MaskPages
from askless.readers.images.cells.masks import read_mask


@dataclass
class Format1Cells:
    """A `CellFinder`."""

    channels: list[str]
    are_files: bool

    def __call__(
        self, pixels: Floats, mask: MaskPages | None, scales: Floats | None = None
    ) -> pl.DataFrame:
        from skimage.measure import regionprops_table

        # Nuclear stains came first among channel files, and were blue in a colour image.
        is_colour = pixels.shape[2] == 3 and not self.are_files
        stain = pixels[:, :, 2 if is_colour else 0]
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
    radii = ndimage.maximum(depth, blobs, range(1, count + 1))
    areas = np.bincount(blobs.ravel())[1:]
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
    return segmentation.relabel_sequential(np.where(large_enough[mask], mask, 0))[0]


def _stands_out(image: Floats, bright: Array) -> bool:
    """Whether a threshold found objects, or only split the noise of an empty well in two."""
    return bool(
        bright.any() and image[bright].mean() - image[~bright].mean() > 4 * image[~bright].std()
    )
