"""The rules of reading that have changed between releases. The defaults are today's.

A project or a saved model must go on reading its data as it first did, so `askless.compat` has
the rules of earlier releases.
"""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from askless.arrays import Floats
from askless.readers.decoding import encoding_of
from askless.readers.images.cells.mask_stacks import MaskPages
from askless.readers.images.loading import FileImages

type CellFinder = Callable[[Floats, MaskPages | None, Floats | None], pl.DataFrame]
"""From a field's pixels, and its mask if it has one, to a row for each of its cells. If it is also
given the scales that turn each channel into the file's numbers, it measures further."""


@dataclass(frozen=True, kw_only=True)
class TableRules:
    find_encoding: Callable[[bytes, str], str] = encoding_of
    """From a file's first bytes, and its name, to its encoding."""
    lines_may_be_texts: bool = True
    """Whether a file that no separator makes a table of is read as one text a line."""
    words_may_be_an_item: bool = True
    """Whether a first row with words in it can be an item, and not the header."""
    is_always_padded: bool = False
    """Whether spaces after a separator are dropped even if no quote at the top follows one."""
    one_column_may_have_a_total: bool = False
    """Whether a last row that says "Total" is left out even if the table has only one column."""
    splits_sheets_like_text: bool = False
    """Whether a sheet's cells are split again, at whichever separator makes the best table."""
    reads_partitions: bool = True
    """Whether folders such as plate=3 add a column."""
    reads_hugging_face: bool = True
    """Whether the class names and images that a Parquet file's metadata describes are read."""


@dataclass(frozen=True, kw_only=True)
class ImageRules:
    number: int = 3
    """What a project stores, so that it can read later images by the same rules."""
    measures_further: bool = True
    """Whether cells get totals, spots, neighbours, micrometres, and marks for the border and for
    their field's faults."""
    reads_stacks_of_masks: bool = True
    """Whether a mask's pages after the first are read."""
    merges_equal_channels: bool = True
    """Whether grey that was saved as colour is one channel."""
    images: type[FileImages] = FileImages
    """What decodes the files."""
    trusts_described_channels: bool = True
    """Whether decoding a file gives the number of channels that its `Scene` says."""
    matches_channels_by_order: bool = False
    """Whether channels that the project only numbered match any others in the same order."""
    cell_finder: Callable[[list[str], bool], CellFinder] | None = None
    """Makes a finder to use in place of the usual ones, from the channels' names and whether each
    channel is a file of its own."""
