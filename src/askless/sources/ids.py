"""Items' ids and the way back from an id to its row."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.errors import AsklessError
from askless.sources.parts import join_parts

WHOLE = re.compile(r"-?\d{1,18}")
# Numbers other than short whole ones, dates, times, truth values, and spaces at either end.
FRAGILE = (
    r"(?i)^(0\d+|\+\d+|-?\d{12,}|[-+(]?[\d.,]*\d(e[-+]?\d+|%|\))|[-+]?\d*[.,][\d.,]*"
    r"|\d+([-/: ]\d+)+|true|false|(\d+[- ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"[a-z]*[- ]?\d*)$|^\s|\s$"
)
MOST_REMEMBERED = 100_000


class Ids:
    """Distinct ids in one Polars column, so that millions take little memory."""

    def __init__(self, count: int, values: pl.Series | None = None, column: str | None = None):
        """With no `values`, the ids are row numbers. Values that are neither whole numbers nor
        text, such as a MultiIndex's, are held as JSON in a series named "json"."""
        self.count, self.values, self.column = count, values, column
        self._is_json = values is not None and values.name == "json"
        self._handed_out: dict[str, int] = {}

    @classmethod
    def of_index(cls, index: Sequence[Any]) -> Ids:
        values = [plain_value(value) for value in index]
        if all(type(v) is str for v in values) or all(_is_small_int(v) for v in values):
            return cls(len(values), pl.Series("id", values))
        return cls(len(values), pl.Series("json", [json.dumps(value) for value in values]))

    def __getitem__(self, row: int) -> Any:
        if self.values is None:
            return int(row)
        item = self._decode(self.values[int(row)])
        if len(self._handed_out) > MOST_REMEMBERED:
            self._handed_out.clear()
        self._handed_out[_text(item)] = int(row)  # Most ids that come back were asked just before.
        return item

    @cached_property
    def are_fragile(self) -> bool:
        """Whether a spreadsheet would rewrite any of them."""
        if self.values is None:
            return False
        return bool(self.series(slice(None)).cast(pl.String).str.contains(FRAGILE).any())

    def tolist(self, rows: slice = slice(None)) -> list[Any]:
        """Each in its own type."""
        if self.values is None:
            return list(range(self.count)[rows])
        return [self._decode(value) for value in self.values[rows]]

    def series(self, rows: slice) -> pl.Series:
        """For a table: whole numbers, or text."""
        if self.values is None:
            return pl.int_range(*rows.indices(self.count), eager=True).alias("id")
        if self._is_json:
            return pl.Series("id", [_text(self._decode(value)) for value in self.values[rows]])
        return self.values[rows].alias("id")

    def row(self, item: Any) -> int:
        """The row of an id, given as itself or as the text that a file holds for it."""
        text = _text(item)
        if text in self._handed_out:
            return self._handed_out[text]
        if self.values is None and WHOLE.fullmatch(text) and 0 <= int(text) < self.count:
            return int(text)
        return int(self.rows([item])[0])

    def rows(self, items: Iterable[Any]) -> Indices:
        texts = pl.Series("id", [_text(item) for item in items], pl.String)
        # A column of whole numbers comes back from pandas as 3.0 when it has gaps.
        tidy = texts.str.strip_chars().str.strip_suffix(".0")
        rows = self._find(texts)
        if rows.has_nulls():
            rows = rows.fill_null(self._find(tidy))
        if rows.has_nulls() and self.values is not None:  # macOS spells accents its own way.
            plain = Ids(self.count, _without_variants(self.series(slice(None))))
            if plain.series(slice(None)).n_unique() == self.count:
                rows = rows.fill_null(plain._find(_without_variants(texts)))
        if rows.has_nulls():
            unknown = texts.filter(rows.is_null())[0][:80]
            cause = ", which a spreadsheet may have rewritten" if self.are_fragile else ""
            raise AsklessError(
                f"No item has the id {unknown!r}{cause};"
                f" use an id as `ask` gives it, such as {self[0]!r}."
            )
        return rows.to_numpy()

    def find(self, items: Iterable[Any]) -> list[int | None]:
        """The rows of exactly these ids, with None for any that no item has."""
        return self._find(pl.Series("id", [_text(item) for item in items], pl.String)).to_list()

    def followed_by(self, later: Ids, name: str) -> Ids:
        """These ids, then those of the data called `name`. Row numbers run on."""
        count = self.count + later.count
        if self.values is None:
            return Ids(count)
        if later.values is None:
            raise AsklessError(f"{name} has no ids and the project has; give it an id column.")
        values = join_parts([each.series(slice(None)) for each in (self, later)])
        if self._is_json and later._is_json:
            values = pl.concat([self.values, later.values])
        if values.n_unique() < count:
            twice = values.filter(values.is_duplicated())[0]
            raise AsklessError(f"{name} repeats the id {twice!r}; give its items ids of their own.")
        return Ids(count, values, self.column)

    def _find(self, texts: pl.Series) -> pl.Series:
        if self.values is None:
            numbers = texts.cast(pl.Int64, strict=False)
            return numbers.set(((numbers < 0) | (numbers >= self.count)).fill_null(True), None)
        known = self.series(slice(None))
        wanted = texts.cast(known.dtype, strict=False)
        places = known.is_in(wanted.implode()).arg_true()
        return wanted.replace_strict(known[places], places, default=None, return_dtype=pl.Int64)

    def _decode(self, value: Any) -> Any:
        value = json.loads(value) if self._is_json else value
        return tuple(value) if isinstance(value, list) else value


def _without_variants(ids: pl.Series) -> pl.Series:
    return ids.cast(pl.String).str.normalize("NFKC").str.strip_chars()


def _is_small_int(value: Any) -> bool:
    return type(value) is int and abs(value) < 2**63


def _text(item: Any) -> str:
    return item if isinstance(item, str) else str(plain_value(item))


def plain_value(value: Any) -> Any:
    """An index's value as JSON can hold it."""
    if isinstance(value, tuple):
        return tuple(plain_value(part) for part in value)
    if isinstance(value, np.generic):
        value = value.item()
    return value if isinstance(value, str | Real) else str(value)
