"""A column of a few recurring words, as a flag for each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.features.base import Choices, Encoder
from askless.sources import Source
from askless.sources.unused import Unused

MOST_FLAGS = 32
MOST_SHARE_DIFFERENT = 0.9


@dataclass
class Categories(Encoder):
    values: list[str]
    """The commonest values. Any other value, or a blank, sets no flag."""

    kind = "categories"
    precedence = -1

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool | Unused:
        words = filled(sample.column(column))
        if words.n_unique() < MOST_SHARE_DIFFERENT * len(words):
            return True
        return Unused.ALL_DIFFERENT

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        return [cls._fit_one(sample, column) for column in columns]

    @classmethod
    def _fit_one(cls, sample: Source, column: str) -> Self:
        counts = tidy(sample.column(column)).alias("value").value_counts()
        ranked = counts.sort(["count", "value"], descending=[True, False])["value"].to_list()
        # Of two values, one flag tells which.
        return cls([column], ranked[: 1 if len(ranked) == 2 else MOST_FLAGS])

    def encode(self, source: Source) -> Floats:
        count, series = len(self.values), tidy(source.column(self.columns[0]))
        codes = series.replace_strict(self.values, range(count), default=count)
        return np.eye(count + 1, count, dtype="f4")[codes.to_numpy()]


def filled(series: pl.Series) -> pl.Series:
    text = tidy(series)
    return text.filter(text != "")


def tidy(series: pl.Series) -> pl.Series:
    text = series.cast(pl.String).fill_null("").str.normalize("NFKC")
    return text.str.strip_chars().str.to_lowercase()
