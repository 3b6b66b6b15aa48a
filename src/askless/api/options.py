"""The keyword arguments that several methods share, so that an editor can show and check them."""

from collections.abc import Sequence
from typing import Any, TypedDict

from askless.api.base import PathLike
from askless.explore.filters import By, Disagreement, Order, Test
from askless.sources.images import Stack


class ReadingOptions(TypedDict, total=False):
    """`Project` takes the same, and describes them."""

    table: str | None
    encoding: str | None
    separator: str | None
    header: bool | None
    images: PathLike | None
    masks: PathLike | None
    cells: bool | None
    plate_map: PathLike | None
    nuclei: str | int | None
    diameter: float | None
    pattern: str | None
    channels: str | Sequence[str] | None
    stack: Stack | None
    wells: int | None
    pixel_size: float | None
    border_cells: bool | None
    segmenter: Any


class Filters(TypedDict, total=False):
    """Those of `Project.browse`. `askless.explore.filters.Filter` describes them."""

    words: str
    where: list[tuple[str, Test, str]]
    label: Any
    predicted: Any
    guess: Any
    by: By | None
    who: str | None
    least: float
    most: float
    disagreement: Disagreement | None
    has_note: bool
    plate: str | None
    well: str | None
    lasso: list[float]
    order: Order
    of: Any
    descending: bool
