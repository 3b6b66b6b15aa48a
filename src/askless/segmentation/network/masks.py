"""Small facts about masks, which number their objects from 1 and have 0 for the background."""

import numpy as np

from askless.arrays import Array


def renumbered(mask: Array) -> Array:
    """The same objects in the same order, numbered from 1 without gaps."""
    numbers = np.unique(mask[mask > 0])
    return np.where(mask > 0, np.searchsorted(numbers, mask) + 1, 0).astype("i4")


def usual_diameter(*masks: Array) -> float:
    """The diameter of a disc with the area of a typical object. There must be at least one."""
    areas = np.concatenate([np.unique(mask[mask > 0], return_counts=True)[1] for mask in masks])
    diameters = 2 * np.sqrt(areas / np.pi)
    # Large objects count for more, since specks and cut objects may outnumber the whole ones.
    return float(np.quantile(diameters, 0.5, weights=diameters, method="inverted_cdf"))


def best_overlaps(mask: Array, other: Array) -> Array:
    """For each number of `mask` from 1, its highest intersection over union with an object of
    `other`."""
    areas, other_areas = np.bincount(mask.ravel()), np.bincount(other.ravel())
    in_both = (mask > 0) & (other > 0)
    keys = mask[in_both].astype("i8") * len(other_areas) + other[in_both]
    pairs, shared = np.unique(keys, return_counts=True)
    own, others = np.divmod(pairs, len(other_areas))
    best = np.zeros(len(areas))
    np.maximum.at(best, own, shared / (areas[own] + other_areas[others] - shared))
    return best[1:]
