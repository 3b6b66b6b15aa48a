"""The two ways to find a field's cells: by a segmenter, or in the user's own masks."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.readers.images.cells.masks import read_mask
from askless.readers.images.cells.measuring import measure_cells
from askless.segmentation import Masks, SegmentFunction


@dataclass
class BySegmenter:
    """A `CellFinder` that segments each field, and measures what it finds."""

    segment: SegmentFunction
    channels: list[str]
    nuclear_channel: int | None = None

    def __call__(self, pixels: Floats, mask_file: Path | None) -> pl.DataFrame:
        _check_channels(pixels, self.channels)
        return measure_cells(self.segment(pixels), pixels, self.channels, self.nuclear_channel)


@dataclass
class ByMasks:
    """A `CellFinder` that measures the cells of each field's mask. They keep its numbers."""

    channels: list[str]

    def __call__(self, pixels: Floats, mask_file: Path | None) -> pl.DataFrame:
        assert mask_file
        _check_channels(pixels, self.channels)
        mask, numbers = read_mask(mask_file, pixels.shape)
        cells = measure_cells(Masks(mask), pixels, self.channels)
        return cells.with_columns(pl.Series("object", numbers)) if len(cells) else cells


def _check_channels(pixels: Floats, channels: list[str]) -> None:
    if pixels.shape[2] != len(channels):
        raise AsklessError(f"It has {pixels.shape[2]} channels, and the others {len(channels)}.")
