"""What the rest of askless needs from any kind of data."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array, Floats, Indices
from askless.errors import check_choice
from askless.families import Family
from askless.segmentation.choice import Segmentation
from askless.sources.account import Account
from askless.sources.ids import Ids
from askless.sources.images import INTERNAL_COLUMNS, Images, Item
from askless.sources.own_types import OwnTypes, holds_text, restored
from askless.sources.settings import ImageSettings
from askless.sources.unused import Unused


class Source(ABC):
    """Rows of named columns. They may be on disk: `take` brings some of them into memory."""

    name: str
    """What to call the data in a message."""
    columns: list[str]
    named: bool = True
    """Whether the data names its columns. If not, they are known by position."""
    files: Sequence[Path] = ()
    """The files that it can be read from again. With none, a project keeps a copy."""
    inputs: Sequence[Path] = ()
    """Other tables that went into it."""
    index: Ids | None = None
    """The data's own ids, such as a DataFrame's index."""
    reserved: Mapping[str, Unused] = MappingProxyType({})
    """Columns that describe an item but are no features, each with the reason."""
    own_types: OwnTypes | None = None
    """For a table from Python, the types that its columns had."""
    images: Images | None = None
    one_unit: bool | None = None
    """Whether the columns share a unit, where that is known."""
    families: Sequence[Family] = ()
    """For features that askless has made already, how many each family has."""
    settings: ImageSettings | None = None
    segmentation: Segmentation | None = None
    """How its cells were found, if it has just been read from fields."""
    plate_aliases: Mapping[str, Sequence[str]] = MappingProxyType({})
    """For each plate, the other names that its files' paths give it."""
    analysts_keys: Mapping[str, str] = MappingProxyType({})
    """What CellProfiler Analyst calls the columns that tell its objects apart."""

    @cached_property
    def account(self) -> Account:
        return Account()

    @property
    def user_columns(self) -> list[str]:
        internal = self.reserved.keys() & set(INTERNAL_COLUMNS)
        return [name for name in self.columns if name not in internal] if internal else self.columns

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _take(self, rows: Indices) -> Source: ...

    @abstractmethod
    def column(self, column: str) -> pl.Series:
        """A column as the user wrote it."""

    @abstractmethod
    def numbers(self, columns: Sequence[str]) -> Array:
        """Shape (rows, columns), with NaN where a cell holds no number. Never write to it."""

    def take(self, rows: Indices | Sequence[int] | slice) -> Source:
        """Some rows, which must be in rising order, in memory."""
        wanted = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else np.array(rows)
        taken = self._take(wanted.astype(int, copy=False))
        taken.name = self.name
        taken.named = self.named
        taken.reserved = self.reserved
        taken.images = self.images
        return taken

    def frame(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        return pl.DataFrame(
            [self.column(n) for n in (self.columns if columns is None else columns)]
        )

    def values(self, column: str) -> list[Any]:
        """Cells as Python values, with None for an empty one."""
        series = self.column(self.column_named(column))
        return (series.fill_nan(None) if series.dtype.is_float() else series).to_list()

    def record(self, columns: Sequence[str]) -> Sequence[Any]:
        """The first row's cells."""
        return self.frame(columns).row(0) if columns else ()

    def column_named(self, name: str) -> str:
        """The column that a user means, who may have typed it in another letter case."""
        alike = [each for each in self.columns if each.casefold() == str(name).casefold()]
        if len(alike) == 1:
            return alike[0]
        check_choice("column", name, self.columns)
        return name

    def labels(self, column: str) -> pl.Series:
        """A column of labels. Truth values with gaps, which are held as numbers, are so again."""
        kind = self.own_types.kinds.get(column) if self.own_types else None
        return restored(self.column(column), kind) if kind == ["boolean"] else self.column(column)

    def holds_text(self, column: str) -> bool:
        """Whether a program gave this column as text. A file can't tell "1" from 1."""
        return self.own_types is not None and holds_text(self.own_types.kinds.get(column))

    def non_numbers(self, column: str) -> int:
        """How many cells hold something other than a number or a mark for a missing one."""
        return 0

    def pixels(self, row: int) -> Floats | None:
        """The item as an image of shape (height, width, channels), if it has one."""
        return self.images.load(self.image_item(row)) if self.images else None

    def image_item(self, row: int) -> Item:
        """The cells with which a row refers to its image."""
        assert self.images
        return self.take([row]).frame(self.images.columns).row(0, named=True)

    def save(self, folder: Path) -> Path:
        """Write data that no file holds to one that `open_files` reads."""
        self.frame().write_parquet(folder / "items.parquet")
        return folder / "items.parquet"
