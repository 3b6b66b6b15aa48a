"""The two ways to find a field's cells: by a segmenter, or in the user's own masks."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.errors import AsklessError
from askless.readers.images.cells.further import with_surroundings
from askless.readers.images.cells.mask_stacks import MaskPages, flattened
from askless.readers.images.cells.masks import read_mask
from askless.readers.images.cells.measuring import measure_cells
from askless.segmentation import Masks, SegmentFunction


@dataclass
class BySegmenter:
    """A `CellFinder` that segments each field, and measures what it finds."""

    segment: SegmentFunction
    channels: list[str]
    nuclear_channel: int | None = None

    def __call__(
        self, pixels: Floats, pages: MaskPages | None, scales: Floats | None = None
    ) -> pl.DataFrame:
        _check_channels(pixels, self.channels)
        masks = self.segment(pixels)
        cells = measure_cells(masks, pixels, self.channels, self.nuclear_channel, scales)
        if cells.is_empty() or scales is None:
            return cells
        return with_surroundings(cells, masks.cells)


@dataclass
class ByMasks:
    """A `CellFinder` that measures the cells of each field's mask. They keep its numbers."""

    channels: list[str]

    def __call__(
        self, pixels: Floats, pages: MaskPages | None, scales: Floats | None = None
    ) -> pl.DataFrame:
        assert pages
        _check_channels(pixels, self.channels)
        mask, numbers = read_mask(pages, pixels.shape)
        if not len(numbers):
            return pl.DataFrame()
        if mask.ndim == 2:
            cells = measure_cells(Masks(mask), pixels, self.channels, scales=scales)
        else:
            cells = self._of_a_volume(mask, pixels, scales)
        cells = cells.with_columns(pl.Series("object", numbers))
        return cells if scales is None else with_surroundings(cells, mask)

    def _of_a_volume(self, volume: Array, pixels: Floats, scales: Floats | None) -> pl.DataFrame:
        """Each object is measured whole on the projection, even if it lies under another."""
        tables = []
        for mask, numbers in flattened(volume):
            cells = measure_cells(Masks(mask), pixels, self.channels, scales=scales)
            tables.append(cells.with_columns(pl.Series("object", numbers)))
        voxels = np.bincount(volume[volume > 0])[1:]
        return pl.concat(tables).sort("object").with_columns(pl.Series("voxels", voxels))


def _check_channels(pixels: Floats, channels: list[str]) -> None:
    if pixels.shape[2] != len(channels):
        raise AsklessError(f"It has {pixels.shape[2]} channels, and the others {len(channels)}.")
