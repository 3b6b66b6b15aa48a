"""Finding the nuclei in a field, and measuring them."""

import numpy as np
import polars as pl

from askless.arrays import Array, Floats


def find_nuclei(stain: Floats) -> Array:
    """A mask that numbers the bright blobs, with touching ones split at their waists."""
    from scipy import ndimage
    from skimage import feature, filters, segmentation

    smooth = filters.gaussian(stain, 1)
    if not np.ptp(smooth):
        return np.zeros(stain.shape, int)
    # Li's threshold, unlike Otsu's, is not drawn up by a few very bright mitotic nuclei.
    bright = smooth > filters.threshold_li(smooth)
    if not stands_out(smooth, bright):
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


def stands_out(image: Floats, bright: Array) -> bool:
    """Whether a threshold found objects, or only cut the noise of an empty well in two."""
    return bool(
        bright.any() and image[bright].mean() - image[~bright].mean() > 4 * image[~bright].std()
    )


def measure(mask: Array, pixels: Floats, channels: list[str]) -> pl.DataFrame:
    """A row for each object: its number, its place, its shape, and its brightness by channel."""
    from skimage.measure import regionprops_table

    shapes = ["area", "eccentricity", "solidity", "perimeter", "axis_major_length"]
    levels = ["intensity_mean", "intensity_max", "intensity_std"]
    table = regionprops_table(mask, pixels, ["label", "centroid", *shapes, *levels])
    names = {"label": "object", "centroid-1": "x", "centroid-0": "y"}
    for at, channel in enumerate(channels):
        names |= {f"{level}-{at}": f"{channel}_{level}" for level in levels}
    return pl.DataFrame({names.get(name, name): values for name, values in table.items()})
