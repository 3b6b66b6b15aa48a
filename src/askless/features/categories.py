"""A column of a few recurring words, as a flag for each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.features.base import Encoder
from askless.sources import Source

MOST_FLAGS = 32


@dataclass
class Categories(Encoder):
    values: list[str]
    """The commonest. Any other value, or a blank, sets no flag."""

    @classmethod
    def fit(cls, sample: Source, column: str) -> Self:
        counts = tidy(sample.cells(column)).alias("value").value_counts()
        ranked = counts.sort(["count", "value"], descending=[True, False])["value"].to_list()
        # Of two values, one flag tells which.
        return cls([column], ranked[: 1 if len(ranked) == 2 else MOST_FLAGS])

    def encode(self, source: Source) -> Floats:
        count, cells = len(self.values), tidy(source.cells(self.columns[0]))
        codes = cells.replace_strict(self.values, range(count), default=count)
        return np.eye(count + 1, count, dtype="f4")[codes.to_numpy()]


def tidy(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String).fill_null("").str.normalize("NFKC")
    return text.str.strip_chars().str.to_lowercase()
