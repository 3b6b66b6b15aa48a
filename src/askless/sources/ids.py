"""Items' ids and the way back from an id to its row."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from askless.errors import AsklessError


@dataclass
class Ids:
    count: int
    values: list[Any] | None = None
    """Distinct JSON values, or None for row numbers."""
    column: str | None = None
    """The column that they came from."""

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        ids = cls(**saved)
        if ids.values and isinstance(ids.values[0], list):  # A DataFrame's MultiIndex.
            ids.values = [tuple(value) for value in ids.values]
        return ids

    def to_json(self) -> dict[str, Any]:
        return {"count": self.count, "values": self.values, "column": self.column}

    def __getitem__(self, row: int) -> Any:
        return int(row) if self.values is None else self.values[row]

    def row(self, item: Any) -> int:
        """The row of an id, given as itself or as the text that a file holds for it."""
        text = _text(item)
        # A column of whole numbers comes back from pandas as 3.0 when it has gaps.
        for spelling in (text, text.strip().removesuffix(".0")):
            if self.values is not None:
                if spelling in self._rows:
                    return self._rows[spelling]
            elif spelling.isdecimal() and len(spelling) < 20 and int(spelling) < self.count:
                return int(spelling)
        raise AsklessError(
            f"No item has the id {text[:80]!r}; use an id as `ask` gives it, such as {self[0]!r}."
        )

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {_text(value): row for row, value in enumerate(self.values or ())}


def _text(item: Any) -> str:
    return item if isinstance(item, str) else str(plain(item))


def plain(value: Any) -> Any:
    """An index's value as JSON can hold it."""
    if isinstance(value, tuple):
        return tuple(plain(part) for part in value)
    if isinstance(value, np.generic):
        value = value.item()
    return value if isinstance(value, str | Real) else str(value)
