"""Segmenting by a threshold and a watershed: first the nuclei, then the cell bodies around them.

Every length is a multiple of the nuclei's radius, and every level a share of their brightness, so
that neither the magnification nor the bit depth changes what is found. Saved models have their
new fields segmented here too, so the results must not change.
"""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Array, Floats, Mask
from askless.segmentation.masks import Masks
from askless.segmentation.resizing import enlarged, reduced

# Large nuclei are found in a smaller copy of the field, in which they keep at least this radius.
RADIUS_FOR_NUCLEI = 6
RADIUS_FOR_BODIES = 2.5
SMALLEST_RADIUS = 2.0
# A nucleus ends where it has fallen to this share of the brightest place nearby.
EDGE_LEVEL = 0.45
# Two peaks are two nuclei if the relief between them dips by this share.
LEAST_DIP = 0.015
# Nucleoli and clumps of chromatin make dips too: parts that together fill an ellipse need this one.
LEAST_DIP_IN_AN_ELLIPSE = 0.25
ELLIPSE_FILL = 0.96
LEAST_SHARE_OF_USUAL_AREA = 0.25
# Bright specks cover less than this share of the field, and nuclei this many times their area.
LARGEST_SHARE_OF_SPECKS = 0.03
LEAST_NUCLEI_TO_A_SPECK = 5
# In radii: every body has a rim of this width, and reaches no further than that.
BODY_RIM = 0.5
BODY_REACH = 4.0


@dataclass
class Watershed:
    """A `SegmentFunction` for fields in which one channel has a nuclear stain."""

    nuclear_channel: int
    diameter: float
    """The width of a usual nucleus, in pixels."""

    def __call__(self, pixels: Floats) -> Masks:
        radius = self.diameter / 2
        nuclei = find_nuclei(pixels[:, :, self.nuclear_channel], radius)
        other_channels = np.delete(pixels, self.nuclear_channel, axis=2)
        return Masks(find_bodies(nuclei, other_channels, radius), nuclei)


def usual_radius(stain: Floats) -> float | None:
    """Half the width of a typical bright blob, or None if the field is empty."""
    from scipy import ndimage

    step = max(min(stain.shape) // 500, 1)
    radius = min(stain.shape) / 12
    hole = 0.0  # The area of the largest hole that is filled.
    # The background can be judged well only once a rough look has given the blobs' size.
    rough_step = 2 * step if min(stain.shape) > 250 else step
    for shrink in (rough_step, step):
        small = reduced(stain, shrink)
        radius /= shrink
        flat = ndimage.gaussian_filter(small, step / shrink)
        flat -= _background(flat, radius)
        if (threshold := _threshold(flat, small)) is None:
            return None
        nearby = highest_near(flat, round(radius))
        solid = _filled(flat > np.maximum(0.8 * EDGE_LEVEL * nearby, threshold), hole / shrink**2)
        blobs, count = ndimage.label(solid)
        depths = highest(ndimage.distance_transform_edt(solid), blobs, count)[1:]
        # Specks may outnumber the nuclei, and one clump may outweigh them.
        weights = np.bincount(blobs[solid])[1:] ** 0.75
        usual = np.quantile(depths, 0.5, weights=weights, method="inverted_cdf")
        radius = max(float(usual) * shrink, SMALLEST_RADIUS)
        hole = 6 * radius**2
    return radius


def find_nuclei(stain: Floats, radius: float) -> Array:
    """A mask that numbers the nuclei from 1, with touching ones split."""
    from scipy import ndimage
    from skimage.segmentation import watershed

    step = max(int(radius / RADIUS_FOR_NUCLEI), 1)
    small = reduced(stain, step)
    radius = radius / step
    flat = ndimage.gaussian_filter(small, max(radius / 8, 0.7))
    flat -= _background(flat, radius)
    if (threshold := _threshold(flat, small)) is None:
        return np.zeros(stain.shape, "i4")
    # Each nucleus sets its own edge, so that dim ones are found and bright ones do not swell.
    nearby = np.maximum(highest_near(flat, round(radius)), threshold)
    solid = _filled(flat > np.maximum(EDGE_LEVEL * nearby, 0.7 * threshold), 2 * radius**2)
    # Touching nuclei dip between them in outline, in brightness, or in both.
    depth = (ndimage.distance_transform_edt(solid) / radius).astype("f4")
    relief = ndimage.gaussian_filter(depth + 0.75 * flat / nearby, radius / 6)
    peaks, count = ndimage.label(solid & (relief == highest_near(relief, 1)))
    labels = _merge_shallow(watershed(-relief, peaks, mask=solid), relief, count)
    areas = np.bincount(labels[solid], minlength=count + 1)
    kept = areas >= LEAST_SHARE_OF_USUAL_AREA * np.pi * radius**2
    kept &= highest(flat, labels, count) > 1.2 * threshold
    new_numbers = np.where(kept, np.cumsum(kept), 0).astype("i4")
    return _enlarged_labels(new_numbers.take(labels), step, stain.shape)


def find_bodies(nuclei: Array, stains: Floats, radius: float) -> Array:
    """A mask that gives each nucleus's number to its whole cell. `stains` has the other channels,
    in shape (height, width, channels). Where none of them shows a cell, it is a rim."""
    from scipy import ndimage
    from skimage.segmentation import watershed

    step = max(int(radius / RADIUS_FOR_BODIES), 1)
    seeds = nuclei[step // 2 :: step, step // 2 :: step]
    stains = stains[: len(seeds) * step, : seeds.shape[1] * step]
    radius = radius / step
    if not seeds.any():
        return nuclei
    away = ndimage.distance_transform_edt(seeds == 0) / radius
    inside = away <= max(BODY_RIM, 1 / radius)
    height = np.zeros(seeds.shape, "f4")
    rim = inside & (seeds == 0)
    for channel in range(stains.shape[2] if rim.any() else 0):
        small = reduced(stains[:, :, channel], step)
        smooth = ndimage.gaussian_filter(small, radius / 4)
        smooth -= np.quantile(smooth, 0.02)
        if (level := np.median(smooth[rim])) > 4 * _noise(small):
            inside |= smooth > level / 3
            height += np.sqrt(smooth.clip(0, 2 * level) / level)
    # Cells meet along dark lines where there are any, and otherwise half way.
    relief = away - 2 * height / max(float(height.max()), 1)
    bodies = watershed(relief, seeds, mask=inside & (away <= BODY_REACH))
    return np.where(nuclei > 0, nuclei, _enlarged_labels(bodies, step, nuclei.shape))


def highest(values: Array, labels: Array, count: int) -> Floats:
    """The highest value under each label from 0 to `count`. The background's is not looked for."""
    tops = np.full(count + 1, -np.inf, values.dtype)
    inside = labels > 0
    np.maximum.at(tops, labels[inside], values[inside])
    return tops


def highest_near(image: Array, reach: int) -> Array:
    """SciPy's maximum_filter over a square, five times as fast, by doubling the reach each pass."""
    done = 0
    while done < reach:
        gap = min(done + 1, reach - done)
        for ahead, behind in ((np.s_[gap:], np.s_[:-gap]), (np.s_[:, gap:], np.s_[:, :-gap])):
            wider = image.copy()
            np.maximum(wider[ahead], image[behind], out=wider[ahead])
            np.maximum(wider[behind], image[ahead], out=wider[behind])
            image = wider
        done += gap
    return image


def _background(image: Floats, radius: float) -> Floats:
    """Uneven light and haze: whatever is much wider than a nucleus."""
    from scipy import ndimage

    step = max(round(radius), 1)
    coarse = ndimage.grey_opening(reduced(image, step), 9)
    return enlarged(ndimage.uniform_filter(coarse, 5), step, image.shape)


def _noise(image: Floats) -> float:
    """The spread of a pixel about its true value, judged where the image is flattest."""
    steps = np.sort(np.abs(np.diff(image[::4], axis=1)), axis=None)
    return float(1.6 * steps[: int(0.8 * len(steps)) + 1].mean()) if len(steps) else 0.0


def _threshold(flat: Floats, raw: Floats) -> float | None:
    """The level between background and objects, or None if there is only noise."""
    values = np.sort(flat[::2, ::2], axis=None)
    # Neither noise nor rounding alone is an object.
    least = max(3 * _noise(raw), 1e-4 * float(np.abs(raw).max()))
    if (split := _first_object(values, least)) is None:
        return None
    # A speck of dust can outshine all the nuclei, which are then among what is left.
    if (specks := len(values) - split) < LARGEST_SHARE_OF_SPECKS * len(values):
        lower = _first_object(values[:split], 2 * least)
        if lower is not None and split - lower > LEAST_NUCLEI_TO_A_SPECK * specks:
            split = lower
    return float(values[split - 1] + values[split]) / 2


def _first_object(values: Floats, least_gap: float) -> int | None:
    """Where rising values turn from background to objects.

    This is Otsu's threshold of the square roots, which a few very bright nuclei do not draw up.
    Where objects are so few that it only splits the noise in two, it is taken again above that.
    """
    roots = np.sqrt(values.clip(0), dtype=float)
    start = 0
    for _ in range(4):
        if len(values) - start < 2:
            break
        sums = np.cumsum(roots[start:])
        below = np.arange(1, len(values) - start)
        gaps = sums[:-1] / below - (sums[-1] - sums[:-1]) / below[::-1]
        start += int((gaps**2 * below * below[::-1]).argmax()) + 1
        if values[start:].mean() - values[:start].mean() > least_gap:
            return start
    return None


def _filled(mask: Mask, largest: float) -> Mask:
    """The mask with its holes, such as nucleoli, filled if their area is less than `largest`."""
    from scipy import ndimage

    gaps = ndimage.label(~mask, output=np.intp)[0]
    return mask | (np.bincount(gaps.ravel()) < largest).take(gaps)


def _saddles(basins: Array, relief: Floats, count: int) -> list[tuple[int, int, float]]:
    """Each two basins that touch, with the highest level on their border. The highest is first."""
    inside = basins > 0
    borders = []
    for one, other in ((np.s_[1:, :], np.s_[:-1, :]), (np.s_[:, 1:], np.s_[:, :-1])):
        meet = (basins[one] != basins[other]) & inside[one] & inside[other]
        ends = np.sort([basins[one][meet], basins[other][meet]], axis=0).astype(int)
        level = np.minimum(relief[one][meet], relief[other][meet])
        borders.append((ends[0] * (count + 1) + ends[1], level))  # One number for each pair.
    pairs, levels = map(np.concatenate, zip(*borders, strict=True))
    order = np.argsort(-levels, kind="stable")
    _, firsts = np.unique(pairs[order], return_index=True)
    saddles = order[np.sort(firsts)]
    lower, higher = np.divmod(pairs[saddles], count + 1)
    return list(zip(lower.tolist(), higher.tolist(), levels[saddles].tolist(), strict=True))


def _merge_shallow(basins: Array, relief: Floats, count: int) -> Array:
    """Join basins between which the relief hardly dips, highest saddles first."""
    tops = highest(relief, basins, count).tolist()
    inside = basins > 0
    y, x = np.divmod(np.flatnonzero(inside), inside.shape[1])
    powers = (np.ones_like(y), y, x, y * y, x * x, y * x)
    moments = np.transpose([np.bincount(basins[inside], each, count + 1) for each in powers])
    parent = list(range(count + 1))

    def root(at: int) -> int:
        while parent[at] != at:
            at = parent[at]
        return at

    for one, other, level in _saddles(basins, relief, count):
        low, high = sorted([root(one), root(other)], key=tops.__getitem__)
        both = moments[low] + moments[high]
        least = LEAST_DIP_IN_AN_ELLIPSE if _fills_ellipse(*both.tolist()) else LEAST_DIP
        if low != high and level > (1 - least) * tops[low]:
            parent[low] = high
            moments[high] = both
    return np.array([root(at) for at in range(count + 1)], "i4").take(basins)


def _fills_ellipse(area: float, y: float, x: float, yy: float, xx: float, yx: float) -> bool:
    """Whether a shape is nearly an ellipse, given the sums of powers of its pixels' positions. No
    shape with the same spread has a larger area than an ellipse."""
    tall, wide, skew = yy - y * y / area, xx - x * x / area, yx - y * x / area
    tall, wide = tall + area / 12, wide + area / 12  # Pixels have a width.
    return bool(area**4 > (4 * np.pi * ELLIPSE_FILL) ** 2 * (tall * wide - skew**2))


def _enlarged_labels(labels: Array, step: int, shape: tuple[int, ...]) -> Array:
    """The mask at the field's size again, with smooth outlines in place of steps."""
    from scipy import ndimage

    if step == 1:
        return labels
    grown = np.where(labels > 0, labels, highest_near(labels, 1))
    cover = ndimage.gaussian_filter((labels > 0).astype("f4"), 0.6)
    is_covered = enlarged(cover, step, shape) > 0.48
    return np.where(is_covered, enlarged(grown.astype("i4"), step, shape), 0)
