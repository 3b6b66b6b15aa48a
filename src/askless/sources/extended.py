"""A table with more columns beside it, such as a plate map's. The table itself may stay on disk."""

from collections.abc import Sequence
from copy import copy

import numpy as np
import polars as pl

from askless.arrays import Array, Indices
from askless.sources.base import Source
from askless.sources.table import TableSource
from askless.sources.unused import Unused


class Extended(Source):
    def __init__(self, base: Source, added: pl.DataFrame) -> None:
        self.name = base.name
        self.columns = [*base.columns, *added.columns]
        self.added = added
        self._base = base
        self._beside = TableSource(added, base.name)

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
    return _described_as(source, extended, {**source.reserved, **dict.fromkeys(added.columns, why)})


def without(source: Source, why: Unused) -> Source:
    """`source` without the columns that were added for this reason."""
    reserved = {name: own for name, own in source.reserved.items() if own is not why}
    gone = source.reserved.keys() - reserved.keys()
    if isinstance(source, Extended):
        rest = source.added.drop(gone)
        bare = Extended(source._base, rest) if rest.width else copy(source._base)
    else:
        bare = TableSource(source.frame().drop(gone), source.name) if gone else copy(source)
    return _described_as(source, bare, reserved)


def _described_as(source: Source, other: Source, reserved: dict[str, Unused]) -> Source:
    for name in (
        "files",
        "inputs",
        "index",
        "own_types",
        "segmentation",
        "images",
        "account",
        "plate_aliases",
        "settings",
        "analysts_keys",
    ):
        setattr(other, name, getattr(source, name))
    other.name = source.name
    other.reserved = reserved
    return other
