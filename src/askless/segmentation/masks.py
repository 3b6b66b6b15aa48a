"""What every way of segmenting takes and gives."""

from collections.abc import Callable
from typing import NamedTuple

from askless.arrays import Array, Floats


class Masks(NamedTuple):
    """The cells of one field. Each mask has the field's height and width, and holds 0 for the
    background and a cell's number elsewhere. The numbers run from 1 with no gaps."""

    cells: Array
    nuclei: Array | None = None
    """Each nucleus, under its cell's number, if the segmenter tells nuclei from the rest."""


type SegmentFunction = Callable[[Floats], Masks]
"""It takes pixels of shape (height, width, channels). It may be sent to another process."""
