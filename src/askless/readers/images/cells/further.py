"""The further measurements, which people publish: totals in the file's own units, spots,
neighbours and micrometres. docs/images.md has a table of them."""

import math

import numpy as np
import polars as pl

from askless.arrays import Array, Floats, Indices, Mask
from askless.readers.images.cells.faults import SATURATED_SHARE
from askless.readers.images.cells.spots import find_spots
from askless.segmentation.objects import Objects

TOUCHES_BORDER = "touches_border"
NEIGHBOURS = "neighbours"
NEAREST_DISTANCE = "nearest_distance"
AREAS = ("area", "cell_area")
LENGTHS = ("perimeter", "axis_major_length", NEAREST_DISTANCE)
# Cameras give so many bits, whatever their files have room for.
BIT_DEPTHS = (8, 10, 12, 14, 16)


def is_learnt_from(column: str) -> bool:
    """Columns about a cell's surroundings would let a well's density vouch for its cells. Those in
    micrometres or in the file's units repeat others, and would tie a model to one kind of file."""
    if column in (TOUCHES_BORDER, NEIGHBOURS, NEAREST_DISTANCE, SATURATED_SHARE):
        return False
    return not column.endswith(("_um", "_um2", "_raw_total", "_raw_mean"))


def light_in(
    objects: Objects, whole: Objects | None, pixels: Floats, channels: list[str], scales: Floats
) -> dict[str, Array]:
    """Each channel's total, mean and spots. Where the `objects` are nuclei, `whole` has their
    cells. Each channel's pixels times its scale are the numbers in the file."""
    parts = {"": objects} if whole is None else {"": objects, "cell_": whole}
    columns: dict[str, Array] = {}
    saturated = np.zeros(objects.count)
    for at, name in enumerate(channels):
        plane = np.ascontiguousarray(pixels[:, :, at])
        has_whole_numbers = scales[at] > 1
        spots = find_spots(plane, whole or objects, 1 / scales[at] if has_whole_numbers else 0)
        ceiling = _ceiling(plane, scales[at])
        for prefix, part in parts.items():
            values = part.values(plane) * scales[at]
            total = part.total(np.rint(values) if has_whole_numbers else values)
            columns[f"{name}_{prefix}raw_total"] = total
            columns[f"{name}_{prefix}raw_mean"] = total / part.area
            columns[f"{name}_{prefix}spots"] = part.count_at(spots)
            if ceiling:
                at_ceiling = part.count_at(part.places[values > ceiling - 0.5])
                saturated = np.maximum(saturated, at_ceiling / part.area)
    return columns | {SATURATED_SHARE: saturated}


def _ceiling(plane: Floats, scale: float) -> int | None:
    """The plane's highest number, if it is also the highest that a camera can give."""
    highest = round(float(plane.max()) * scale)
    return highest if any(highest == 2**bits - 1 for bits in BIT_DEPTHS) else None


def with_surroundings(cells: pl.DataFrame, mask: Array) -> pl.DataFrame:
    """The cells, which are those of the mask in order, with their neighbours and whether they touch
    the field's border. The mask may have planes as its first axis."""
    return cells.with_columns(
        pl.Series(NEIGHBOURS, _count_neighbours(mask, len(cells))),
        pl.Series(NEAREST_DISTANCE, _nearest(cells.select("x", "y").to_numpy()), nan_to_null=True),
        pl.Series(TOUCHES_BORDER, _touch_the_border(mask, len(cells))),
    )


def with_micrometres(cells: pl.DataFrame, pixel_size: float) -> pl.DataFrame:
    areas = [name for name in AREAS if name in cells.columns]
    return cells.with_columns(
        (pl.col(areas) * pixel_size**2).name.suffix("_um2"),
        (pl.col(LENGTHS) * pixel_size).name.suffix("_um"),
    )


def _count_neighbours(mask: Array, count: int) -> Indices:
    """How many other cells each one shares an edge with. CellProfiler ignores corners too."""
    padded = np.pad(mask, 1)
    flat = padded.ravel()
    pairs = []
    for axis in range(mask.ndim):
        step = math.prod(padded.shape[axis + 1 :])
        own, other = flat[:-step], flat[step:]
        touches = np.flatnonzero((own != other) & (own > 0) & (other > 0))
        one, two = own[touches].astype(np.int64), other[touches].astype(np.int64)
        pairs += [one * (count + 1) + two, two * (count + 1) + one]
    return np.bincount(np.unique(np.concatenate(pairs)) // (count + 1), minlength=count + 1)[1:]


def _nearest(centres: Floats) -> Floats:
    """The distance from each centre to the nearest other one, which is NaN for a lone cell."""
    from scipy.spatial import KDTree

    distances = KDTree(centres).query(centres, k=[2])[0][:, 0]
    return np.where(np.isfinite(distances), distances, np.nan)


def _touch_the_border(mask: Array, count: int) -> Mask:
    return np.isin(np.arange(1, count + 1), border_of(mask))


def border_of(mask: Array) -> Array:
    """The values along the four sides of a mask, in all its planes."""
    sides = (mask[..., 0, :], mask[..., -1, :], mask[..., 0], mask[..., -1])
    return np.concatenate([side.ravel() for side in sides])
