"""The measurements of each cell in a field: its place, its shape and its brightness."""

import numpy as np

from askless.arrays import Array, Floats
from askless.segmentation.objects import Objects


def measure(objects: Objects, pixels: Floats, channels: list[str]) -> dict[str, Floats]:
    """Each object's place and shape, and its brightness by channel."""
    columns = objects.shapes()
    for at, name in enumerate(channels):
        values = objects.values(pixels[:, :, at])
        columns[f"{name}_intensity_mean"] = objects.mean(values)
        columns[f"{name}_intensity_max"] = objects.highest(values).astype(float)
        columns[f"{name}_intensity_std"] = np.sqrt(objects.mean(objects.centred(values) ** 2))
    return columns


def measure_bodies(
    nuclei: Objects, bodies: Array, cytoplasm: Array, pixels: Floats, channels: list[str], dna: int
) -> dict[str, Floats]:
    """Each cell's size, and how each channel is shared between its nucleus and the rest."""
    whole, rest = Objects(bodies, nuclei.count), Objects(cytoplasm, nuclei.count)
    columns = {"cell_area": whole.area.astype(float)}
    stain = whole.centred(whole.values(pixels[:, :, dna]))
    variance = whole.mean(stain**2)
    for at, name in enumerate(channels):
        plane = np.ascontiguousarray(pixels[:, :, at])
        within, around = (part.mean(part.values(plane)) for part in (nuclei, rest))
        columns[f"{name}_cytoplasm_mean"] = around
        # The camera's offset is no signal, and a little is added so that dark cells come out even.
        dark, bright = np.quantile(plane[::4, ::4], [0.01, 0.99])
        slack = (bright - dark) / 100 + 1e-12
        inner, outer = (np.maximum(level - dark, 0) + slack for level in (within, around))
        columns[f"{name}_nucleus_to_cytoplasm"] = np.log2(inner / outer)
        if at != dna:
            own = whole.centred(whole.values(plane))
            spread = np.sqrt(whole.mean(own**2) * variance) + 1e-20
            columns[f"{name}_correlation_with_nuclei"] = whole.mean(own * stain) / spread
    return columns
