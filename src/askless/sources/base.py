"""What the rest of askless needs from any kind of data."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from askless.arrays import Array
from askless.errors import check_choice
from askless.sources.ids import Ids


class Source(ABC):
    """Rows of named columns."""

    name: str
    """What to call the data in a message."""
    columns: list[str]
    file: Path | None = None
    named: bool = True
    """Whether the data names its columns. If not, they are known by position."""
    notes: Sequence[str] = ()
    """Sentences for the user about how the data was read."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def ids(self, column: str | None) -> Ids:
        """Ids from `column`, or else the kind of ids that this kind of data has."""

    @abstractmethod
    def numbers(self, columns: Sequence[str]) -> Array:
        """Shape (rows, columns), with NaN where a cell holds no number. Never write to it."""

    @abstractmethod
    def values(self, column: str, rows: Sequence[int] | None = None) -> list[Any]:
        """Cells as the user wrote them, with None for an empty one."""

    @abstractmethod
    def save(self, folder: Path) -> Path:
        """Write data that came from memory to a file that `open_source` reads."""

    def column_named(self, name: str) -> str:
        """The column that a user means, who may have typed it in another letter case."""
        alike = [each for each in self.columns if each.casefold() == str(name).casefold()]
        if len(alike) == 1:
            return alike[0]
        check_choice("column", name, self.columns)
        return name

    def non_numbers(self, column: str) -> int:
        """How many cells hold something other than a number or a mark for a missing one."""
        return 0

    def picture(self, row: int) -> Array | None:
        """The item as pixels from 0 to 255, shape (height, width, 3), if it is a picture."""
        return None
