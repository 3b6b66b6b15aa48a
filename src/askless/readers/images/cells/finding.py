"""Fields cut into cells: a row for each, with its measurements and its outlines."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.readers.images.cells.masks import read_mask
from askless.readers.images.cells.measuring import measure, measure_bodies
from askless.segmentation.objects import Objects
from askless.segmentation.watershed import find_bodies, find_nuclei
from askless.sources.images import BODY, NUCLEUS
from askless.sources.outlines import outlines_in

NOT_MEASUREMENTS = ("object", "x", "y", BODY, NUCLEUS)

Cutter = Callable[[Floats, Path | None], pl.DataFrame]
"""From a field's pixels, and its mask if it has one, to its cells."""


@dataclass
class ByNuclei:
    channels: list[str]
    nuclei: int
    diameter: float

    def __call__(self, pixels: Floats, mask: Path | None) -> pl.DataFrame:
        _check_channels(pixels, self.channels)
        nuclei = find_nuclei(pixels[:, :, self.nuclei], self.diameter / 2)
        if not (count := int(nuclei.max())):
            return pl.DataFrame()
        bodies = find_bodies(nuclei, np.delete(pixels, self.nuclei, axis=2), self.diameter / 2)
        objects, cytoplasm = Objects(nuclei, count), np.where(nuclei > 0, 0, bodies)
        return pl.DataFrame(
            {
                "object": np.arange(1, count + 1),
                **measure(objects, pixels, self.channels),
                **measure_bodies(objects, bodies, cytoplasm, pixels, self.channels, self.nuclei),
                BODY: outlines_in(bodies),
                NUCLEUS: outlines_in(nuclei),
            }
        )


@dataclass
class ByMasks:
    channels: list[str]

    def __call__(self, pixels: Floats, mask: Path | None) -> pl.DataFrame:
        assert mask
        _check_channels(pixels, self.channels)
        objects, numbers = read_mask(mask, pixels.shape)
        if not len(numbers):
            return pl.DataFrame()
        measured = measure(Objects(objects, len(numbers)), pixels, self.channels)
        return pl.DataFrame({"object": numbers, **measured, BODY: outlines_in(objects)})


def crop_side(cells: pl.DataFrame, has_masks: bool) -> int:
    """Around a nucleus there is still its cell to show."""
    length = float(np.quantile(cells["axis_major_length"], 0.9))
    return max(round(length * (2 if has_masks else 2.8)), 16)


def _check_channels(pixels: Floats, channels: list[str]) -> None:
    if pixels.shape[2] != len(channels):
        raise AsklessError(f"It has {pixels.shape[2]} channels, and the others {len(channels)}.")
