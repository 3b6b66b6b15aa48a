"""A row for each cell of a mask: its place, its shape, its brightness and its outlines."""

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.readers.images.cells.further import light_in
from askless.segmentation import Masks
from askless.segmentation.objects import Objects
from askless.sources.images import BODY, NUCLEUS
from askless.sources.outlines import outlines_in

NOT_MEASUREMENTS = ("object", "x", "y", BODY, NUCLEUS)


def measure_cells(
    masks: Masks,
    pixels: Floats,
    channels: list[str],
    nuclear_channel: int | None = None,
    scales: Floats | None = None,
) -> pl.DataFrame:
    """Where the masks have nuclei, the shape and brightness are those of the nucleus, and further
    columns compare it with the rest of its cell. With the `scales` that turn each channel's pixels
    into the file's numbers, there are totals and spots too."""
    measured = masks.cells if masks.nuclei is None else masks.nuclei
    count = int(measured.max())
    if not count:
        return pl.DataFrame()
    objects = Objects(measured, count)
    numbers = {"object": np.arange(1, count + 1)}
    columns = objects.shapes() | _brightness(objects, pixels, channels)
    outlines = {BODY: outlines_in(masks.cells)}
    whole = None
    if masks.nuclei is not None:
        whole = Objects(masks.cells, count)
        cytoplasm = Objects(np.where(masks.nuclei > 0, 0, masks.cells), count)
        columns["cell_area"] = whole.area.astype(float)
        for at, name in enumerate(channels):
            plane = np.ascontiguousarray(pixels[:, :, at])
            columns |= _nucleus_against_cytoplasm(objects, cytoplasm, plane, name)
            if nuclear_channel is not None and at != nuclear_channel:
                stain = pixels[:, :, nuclear_channel]
                columns[f"{name}_correlation_with_nuclei"] = _correlation(whole, plane, stain)
        outlines[NUCLEUS] = outlines_in(masks.nuclei)
    if scales is not None:
        columns |= light_in(objects, whole, pixels, channels, scales)
    return pl.DataFrame({**numbers, **columns, **outlines})


def _brightness(objects: Objects, pixels: Floats, channels: list[str]) -> dict[str, Floats]:
    columns = {}
    for at, name in enumerate(channels):
        values = objects.values(pixels[:, :, at])
        columns[f"{name}_intensity_mean"] = objects.mean(values)
        columns[f"{name}_intensity_max"] = objects.highest(values).astype(float)
        columns[f"{name}_intensity_std"] = np.sqrt(objects.mean(objects.centred(values) ** 2))
    return columns


def _nucleus_against_cytoplasm(
    nuclei: Objects, cytoplasm: Objects, plane: Array, channel: str
) -> dict[str, Floats]:
    """How one channel's light is shared between each cell's nucleus and the rest of it."""
    within, around = (part.mean(part.values(plane)) for part in (nuclei, cytoplasm))
    # The camera's offset is no signal, and a little is added so that dark cells come out even.
    dark, bright = np.quantile(plane[::4, ::4], [0.01, 0.99])
    slack = (bright - dark) / 100 + 1e-12
    inner, outer = (np.maximum(level - dark, 0) + slack for level in (within, around))
    return {
        f"{channel}_cytoplasm_mean": around,
        f"{channel}_nucleus_to_cytoplasm": np.log2(inner / outer),
    }


def _correlation(cells: Objects, plane: Array, other_plane: Array) -> Floats:
    """Pearson's correlation between two channels, within each cell."""
    one, other = (cells.centred(cells.values(each)) for each in (plane, other_plane))
    spread = np.sqrt(cells.mean(one**2) * cells.mean(other**2)) + 1e-20
    return cells.mean(one * other) / spread
