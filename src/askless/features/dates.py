"""A column of dates or times, as its place in time, in the week, in the year and in the day."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.features.base import Choices, Encoder
from askless.features.categories import filled
from askless.sources import Source
from askless.sources.unused import Unused

DAY_FIRST, MONTH_FIRST = "%d/%m/%Y", "%m/%d/%Y"
ORDERS = ("%Y/%m/%d", DAY_FIRST, MONTH_FIRST, "%d/%B/%Y", "%B/%d/%Y")
DATE = r"^(\w{1,9})[-/. ]+(\w{1,9}),?[-/. ]+(\d{1,4})\b"
TIME = r"(?i)(\d{1,2}):(\d\d)(?::\d\d(?:\.\d+)?)?\s*([ap]m)?"


@dataclass
class Dates(Encoder):
    order: str

    kind = "dates"
    precedence = 2
    has_gaps = True

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool | Unused:
        orders = date_orders(filled(sample.column(column)))
        return Unused.AMBIGUOUS_DATES if len(orders) > 1 else bool(orders)

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        return [cls([name], date_orders(filled(sample.column(name)))[0]) for name in columns]

    def encode(self, source: Source) -> Floats:
        text = source.column(self.columns[0]).cast(pl.String)
        # New data may spell its dates as programs do, whatever the project's file did.
        days = _parse(text, self.order).fill_null(_parse(text, ORDERS[0]))
        hour, minute, half = text.str.extract_groups(TIME).struct.unnest()
        hours = hour.cast(pl.Float64)
        afternoon = (half.str.to_lowercase() == "pm").cast(pl.Float64)
        hours = (hours % 12 + 12 * afternoon).fill_null(hours) + minute.cast(pl.Float64) / 60
        parts = [days.cast(pl.Int32), days.dt.weekday(), days.dt.ordinal_day(), hours.fill_null(0)]
        return np.column_stack([part.cast(pl.Float32).to_numpy() for part in parts])


def date_orders(series: pl.Series) -> list[str]:
    """The orders of day, month and year in which the most cells are dates, if nearly all are."""
    text = series.cast(pl.String).drop_nulls()
    counts = {order: _parse(text, order).count() for order in ORDERS}
    best = max(counts.values())
    return [order for order, count in counts.items() if count == best > 0.9 * len(text)]


def _parse(text: pl.Series, order: str) -> pl.Series:
    parts = (
        text.str.strip_chars().str.replace(r"(\d)[Tt](\d)", "${1} ${2}").str.extract_groups(DATE)
    )
    joined = parts.struct.unnest().select(pl.concat_str(pl.all(), separator="/")).to_series()
    if order.endswith("%Y"):  # A year of two digits.
        joined = joined.str.replace(r"^(\w{1,2}|\pL+)/(\w+)/(\d\d)$", "${1}/${2}/20${3}")
    days = joined.str.to_date(order, strict=False)
    return days.set((days.dt.year() < 1000).fill_null(True), None)
