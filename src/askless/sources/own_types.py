"""The types that a table had before askless turned all but its numbers into text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import polars as pl

type Kind = list[Any]
"""A column's type as JSON can hold it: a word, followed by any details."""

TEXT: Kind = ["text"]


@dataclass
class PandasTypes:
    """What it takes to give a table back to pandas as it came."""

    columns: dict[str, str]
    """The name of each column's dtype."""
    categories: dict[str, list[Any]]
    ordered: list[str]
    """The categorical columns whose categories have an order."""
    index_names: list[Any]
    index_types: list[str]
    """The name of the dtype of each of the index's levels."""
    index: list[Any] | None = None
    """The index's values, unless they only count the rows or are the ids."""
    ids_are_the_index: bool = False


@dataclass
class OwnTypes:
    kinds: dict[str, Kind] = field(default_factory=dict)
    """By column. One that is not here is as askless holds it, or else has no one type."""
    pandas: PandasTypes | None = None

    @classmethod
    def of_schema(cls, schema: Mapping[str, pl.DataType]) -> Self:
        return cls({name: kind for name, own in schema.items() if (kind := _kind_of(own))})


def _kind_of(own: pl.DataType) -> Kind | None:
    if isinstance(own, pl.Datetime):
        return ["datetime", own.time_unit, own.time_zone]
    if isinstance(own, pl.Duration):
        return ["duration", own.time_unit]
    if isinstance(own, pl.Enum):
        return ["enum", own.categories.to_list()]
    plain = {pl.String: "text", pl.Date: "date", pl.Time: "time", pl.Categorical: "category"}
    word = plain.get(own.base_type())
    return [word] if word else None


def holds_text(kind: Kind | None) -> bool:
    return kind is not None and kind[0] in ("text", "category", "enum")


def restored(cells: pl.Series, kind: Kind) -> pl.Series:
    """A column as askless holds it, in its own type again."""
    match kind:
        case ["date"]:
            return cells.cast(pl.String).str.to_date()
        case ["time"]:
            return cells.cast(pl.String).str.to_time("%H:%M:%S%.f")
        case ["datetime", unit, zone] if cells.count():
            return cells.cast(pl.String).str.to_datetime(time_unit=unit, time_zone=zone)
        case ["duration", unit]:
            milliseconds = (cells * 1000).round().cast(pl.Int64)
            return milliseconds.cast(pl.Duration("ms")).cast(pl.Duration(unit))
        case ["category"]:
            return cells.cast(pl.String).cast(pl.Categorical)
        case ["enum", categories]:
            return cells.cast(pl.String).cast(pl.Enum(categories))
        case ["integer"]:
            return cells.fill_nan(None).cast(pl.Int64)
        case ["boolean"]:
            return cells.fill_nan(None).cast(pl.Boolean)
    return cells
