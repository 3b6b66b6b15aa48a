"""A table with more columns beside it, such as a plate map's. The table itself may stay on disk."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from askless.arrays import Array, Indices
from askless.sources.base import Source
from askless.sources.table import TableSource
from askless.sources.unused import Unused


class Extended(Source):
    def __init__(self, base: Source, added: pl.DataFrame) -> None:
        self.added, self._base, self._beside = added, base, TableSource(added, base.name)
        self.name, self.columns = base.name, [*base.columns, *added.columns]

    def __len__(self) -> int:
        return len(self._base)

    def _take(self, rows: Indices) -> Source:
        return Extended(self._base.take(rows), self.added[rows])

    def column(self, column: str) -> pl.Series:
        return self._holder(column).column(column)

    def frame(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        return self._base.frame().hstack(self.added) if columns is None else super().frame(columns)

    def numbers(self, columns: Sequence[str]) -> Array:
        if set(columns).isdisjoint(self._beside.columns):
            return self._base.numbers(columns)
        return np.hstack([self._holder(name).numbers([name]) for name in columns])

    def non_numbers(self, column: str) -> int:
        return self._holder(column).non_numbers(column)

    def _holder(self, column: str) -> Source:
        return self._beside if column in self._beside.columns else self._base


def extend(source: Source, added: pl.DataFrame, why: Unused) -> Source:
    """`source` with a row of `added` beside each item. `why` says why those are no features."""
    if isinstance(source, Extended):
        extended: Source = Extended(source._base, source.added.hstack(added))
    else:
        extended = Extended(source, added)
    for name in ("files", "inputs", "index", "pictures", "account", "plate_aliases", "settings"):
        setattr(extended, name, getattr(source, name))
    extended.reserved = {**source.reserved, **dict.fromkeys(added.columns, why)}
    return extended
