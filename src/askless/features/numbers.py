"""Numeric columns, fitted into float32."""

import math
import warnings
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.errors import AsklessError, listing
from askless.features.base import Choices, Encoder, FeatureName
from askless.features.marked_numbers import marked_numbers, usual_unit
from askless.sources import Source
from askless.sources.spelling import MISSING

# A column with at most this share of other text is numeric with gaps. So is one with more, if that
# is the same few words, such as "<LOD", among many different numbers.
STRAY_TEXT_SHARE = 0.1
MOST_STRAY_WORDS = 5
FEWEST_DIFFERENT_NUMBERS = 12
MOST_CENSORED_FOR_A_NUMBER = 4
# A few values are wild if they lie this many times as far from the median as all the others. It
# takes more in a column that is mostly one value, where the rest are often far apart.
WILD_GAP = 8
WILD_GAP_IF_SPARSE = 1000
LARGEST_WILD_SHARE = 0.05
FEWEST_ROWS_TO_JUDGE = 20
# Columns keep their units, which a user's own learner may rely on, unless float32 can't hold them.
SAFE_MAGNITUDE = 1e12
LARGEST_FEATURE = 1e15
SAFE_OFFSET_IN_SPREADS = 1e3
NUMBERS_FOR_FITTING = 10**7


@dataclass
class Numbers(Encoder):
    """feature = (value - offset) / scale, once any wild values have been drawn in."""

    offset: Floats
    scale: Floats
    units: dict[str, str] | None = None
    """For each column with marks or units, the usual unit. Format 1 took such cells for gaps."""
    usual: Floats | None = None
    """Shape (3, columns): the median, how far from it the usual values go, and how far a value may
    go before it is wild. Format 1 has none."""

    kind = "numbers"
    precedence = 3
    has_gaps = True

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool:
        if not sample.non_numbers(column):
            return True
        values = marked_numbers(sample, column, usual_unit(sample, column))
        words, numbers = _stray_words(sample, column, values), values[np.isfinite(values)]
        is_varied = len(np.unique(numbers)) >= FEWEST_DIFFERENT_NUMBERS
        if not is_varied:
            bounds = sample.column(column).cast(pl.String).str.contains("[<>≤≥]").sum()
            if bounds > len(numbers) / 2:
                return False  # These are bands, such as <65 and >=65.
        is_censored = words.n_unique() <= MOST_STRAY_WORDS and is_varied
        words_for_a_number = MOST_CENSORED_FOR_A_NUMBER if is_censored else STRAY_TEXT_SHARE
        return len(words) <= words_for_a_number * len(numbers)

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        units = {name: usual_unit(sample, name) for name in columns if sample.non_numbers(name)}
        values = _values(sample, columns, units)
        values = values[:: math.ceil(values.size / NUMBERS_FOR_FITTING)].astype(float)
        values[~np.isfinite(values)] = np.nan
        usual = _usual_values(values)
        values = _drawn_in(values, usual)
        low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])
        middle, spread = low / 2 + high / 2, high / 2 - low / 2
        far_from_zero = (np.abs(middle) / SAFE_OFFSET_IN_SPREADS > spread) & (spread > 0)
        size = np.where(spread > 0, spread, np.abs(middle))
        safe = (size == 0) | ((size > 1 / SAFE_MAGNITUDE) & (size < SAFE_MAGNITUDE))
        offset = np.where(far_from_zero, middle, 0.0)
        return [cls(columns, offset, np.where(safe, 1.0, size), units, usual)]

    def feature_names(self, width: int, source: Source) -> list[FeatureName]:
        return [FeatureName(name, has_direction=True) for name in self.columns]

    def encode(self, source: Source) -> Floats:
        block = _values(source, self.columns, self.units)
        if block.dtype.kind != "f" or block.itemsize < 4:
            block = block.astype(float if block.itemsize > 2 else "f4")
        if not np.isfinite(block).all():
            block = np.where(np.isfinite(block), block, np.nan)
        if self.usual is not None:
            block = _drawn_in(block, self.usual)
        if self.offset.any() or (self.scale != 1).any():
            with np.errstate(over="ignore"):
                block = block / self.scale - self.offset / self.scale
        return block.clip(-LARGEST_FEATURE, LARGEST_FEATURE).astype("f4", copy=False)

    def check(self, sample: Source) -> None:
        """Refuse new data that has text where the project's had numbers."""
        most = max(1, STRAY_TEXT_SHARE * len(sample))
        for name in self.columns:
            if sample.non_numbers(name) <= most:
                continue
            words = _stray_words(sample, name, _values(sample, [name], self.units)[:, 0])
            is_censored = name in (self.units or ()) and words.n_unique() <= MOST_STRAY_WORDS
            if len(words) > most and (not is_censored or words.str.contains(r"\d").sum() > most):
                raise AsklessError(
                    f"Column {name!r} of {sample.name} holds text, such as {words[0][:30]!r}; give"
                    " it numbers in the project's unit."
                )

    def notes(self, sample: Source) -> list[str]:
        assert self.units is not None and self.usual is not None
        marked = []
        for name, unit in self.units.items():
            gaps = np.isnan(marked_numbers(sample, name, unit)).sum()
            if gaps < np.isnan(sample.numbers([name])).sum():
                marked.append(f"{name} ({unit})" if unit else name)
        _, reach, limit = self.usual
        wild = list(compress(self.columns, (limit == reach).tolist()))
        notes = []
        if marked:
            notes.append(f"Read numbers with marks or units as numbers in {listing(marked)}.")
        if wild:
            notes.append(f"Drew in a few wild values in {listing(wild)}.")
        return notes


def _values(source: Source, columns: list[str], units: dict[str, str] | None) -> Floats:
    block = source.numbers(columns)
    if units is None or not source.named:
        return block
    marked = {}
    for at, name in enumerate(columns):
        if source.non_numbers(name):
            marked[at] = marked_numbers(source, name, units.get(name, ""))
    if marked:
        block = block.astype(float)
        block[:, list(marked)] = np.column_stack(list(marked.values()))
    return block


def _stray_words(source: Source, column: str, values: Floats) -> pl.Series:
    cells = source.column(column).cast(pl.String).filter(~np.isfinite(values)).str.strip_chars()
    return cells.filter(~cells.str.to_lowercase().is_in([*MISSING, "nan", "inf", "-inf"]))


def _usual_values(values: Floats) -> Floats:
    """`Numbers.usual` for these values. Those beyond the last wide gap are wild."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        some = values[:: len(values) // 300 + 1]
        median = np.nanmedian if np.isnan(some).any() else np.median  # The second is quicker.
        middle = np.nan_to_num(median(some, axis=0))
        away = np.nan_to_num(np.abs(values - middle), copy=False).T.copy()
    count = min(int(LARGEST_WILD_SHARE * len(values)) + 2, len(values))
    farthest = -np.sort(np.partition(-away, count - 1)[:, :count])
    gap = np.where(2 * np.count_nonzero(away, axis=1) > len(values), WILD_GAP, WILD_GAP_IF_SPARSE)
    is_gap = (farthest[:, :-1] / gap[:, None] > farthest[:, 1:]) & (farthest[:, 1:] > 0)
    wild = np.where(is_gap, np.arange(1, count), 0).max(axis=1, initial=0)
    reach = farthest[np.arange(len(wild)), wild]
    limit = np.where(wild > 0, reach, np.minimum(reach, 1e300) * gap)
    is_judged = (reach > 0) & (len(values) >= FEWEST_ROWS_TO_JUDGE)
    return np.array([middle, reach, np.where(is_judged, limit, np.inf)])


def _drawn_in(values: Floats, usual: Floats) -> Floats:
    """Wild values keep their order and stay outside the others, but only by a few times."""
    middle, reach, limit = usual
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    # Rounding alone must not make the last of the usual values wild.
    columns = np.flatnonzero(np.fmax(high - middle, middle - low) > 1.001 * limit)
    values = values.copy() if len(columns) else values
    for at in columns:
        away = values[:, at] - middle[at]
        rows = np.flatnonzero(np.abs(away) > 1.001 * limit[at])
        beyond = np.log1p(np.log(np.abs(away[rows])) - np.log(limit[at]))
        values[rows, at] = middle[at] + np.sign(away[rows]) * (limit[at] + reach[at] * beyond)
    return values
