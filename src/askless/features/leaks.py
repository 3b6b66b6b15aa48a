"""Columns that give the answer away, or that only count the rows."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from askless.sources import Source

Given = Mapping[int, str]
"""The class of each row that has an answer from the start."""

_ANSWER = r"labels?|class(es|ification)?|targets?|annotation|diagnosis|outcome"
ANSWER_NAME = re.compile(
    rf"((true|gold|manual|expert|predicted|pred)[ _.]?)?({_ANSWER})"
    r"([ _.]?(names?|ids?|text|idx|code))?|(ground[ _.]?)?truth|gt|y[ _.]?(true|pred)",
    re.IGNORECASE,
)
MOST_ANSWERS_COMPARED = 2000
MOST_VALUES_OF_Y = 30
# By chance, a column matches answers that hold this much information once in 250 times.
FEWEST_BITS = 8
ROWS_THAT_SHOW_A_COUNT = 30


def is_named_like_answers(sample: Source, name: str) -> bool:
    if name not in ("y", "Y"):
        return bool(ANSWER_NAME.fullmatch(name.strip()))
    values = sample.column(name)  # Beside an x, or with many values, it is a coordinate.
    is_few = values.n_unique() <= min(MOST_VALUES_OF_Y, len(values) / 4)
    return is_few and {"x", "X"}.isdisjoint(sample.columns)


def recodings(source: Source, columns: list[str], given: Given) -> list[str]:
    """The columns with one value for each class and one class for each value. A measurement that
    merely separates the classes has many values in each."""
    rows = sorted(given)[:: len(given) // MOST_ANSWERS_COMPARED + 1]
    labels = [given[row] for row in rows]
    counts = Counter(labels)
    bits = sum(-n * math.log2(n / len(rows)) for n in counts.values())
    bits -= math.log2(math.factorial(len(counts)))
    if not columns or bits < FEWEST_BITS + math.log2(len(columns)):
        return []

    def is_recoding(cells: pl.Series) -> bool:
        if cells.n_unique() != len(counts):
            return False
        return pl.DataFrame([cells.alias("cell"), pl.Series(labels)]).n_unique() == len(counts)

    return [cells.name for cells in source.take(rows).frame(columns) if is_recoding(cells)]


def running_numbers(source: Source, columns: list[str]) -> list[str]:
    """The columns that go up by one with each row, at the start and at the end."""
    if not columns or len(source) < ROWS_THAT_SHOW_A_COUNT:
        return []
    few = np.arange(ROWS_THAT_SHOW_A_COUNT // 2)
    ends = source.take(np.r_[few, len(source) - len(few) + few]).frame(columns)
    numbers = ends.cast(pl.Float64, strict=False).to_numpy().reshape(2, len(few), -1)
    is_running = (np.diff(numbers, axis=1) == 1).all(axis=(0, 1))
    return [columns[at] for at in np.flatnonzero(is_running)]
