"""A table in several parts, each in memory or shelved on disk where any row is quick to reach."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from askless.arrays import Array, Indices
from askless.errors import AsklessError, listing
from askless.sources.account import Account
from askless.sources.base import Source
from askless.sources.parts import consecutive, join_parts
from askless.sources.table import TableSource
from askless.sources.unused import Unused

ROWS_READ_SINGLY = 30
VALUES_IN_A_RECORD_BATCH = 1 << 15

Shelf = Callable[[Path, Callable[[Path], None]], Path | None]
"""From a data file, and a function that fills a folder with its parts, to that folder; or to None,
where nothing can be written."""


class Stacked(Source):
    def __init__(self, parts: Sequence[Source], name: str) -> None:
        self.name = name
        self.columns = parts[0].columns
        self.named = parts[0].named
        self._parts = list(parts)
        self._starts = np.cumsum([0, *map(len, parts)])
        for part in parts[1:]:
            if odd := set(part.columns) ^ set(self.columns):
                raise AsklessError(
                    f"{parts[0].name} and {part.name} differ in the columns {listing(sorted(odd))};"
                    " give files with the same columns."
                )

    def __len__(self) -> int:
        return int(self._starts[-1])

    def _take(self, rows: Indices) -> Source:
        ends = np.searchsorted(rows, self._starts)
        taken = [
            self._parts[at].take(rows[ends[at] : ends[at + 1]] - self._starts[at])
            for at in np.flatnonzero(np.diff(ends))
        ] or [self._parts[0].take(rows)]
        return taken[0] if len(taken) == 1 else Stacked(taken, self.name)

    def column(self, column: str) -> pl.Series:
        return join_parts([part.column(column) for part in self._parts])

    def numbers(self, columns: Sequence[str]) -> Array:
        return np.vstack([part.numbers(columns) for part in self._parts])

    def non_numbers(self, column: str) -> int:
        return sum(part.non_numbers(column) for part in self._parts)


class Shelved(Source):
    """A part in an Arrow file."""

    def __init__(self, file: Path, rows: int, decimal_mark: str | None) -> None:
        self._file = file
        self._rows = rows
        self._decimal_mark = decimal_mark

    def __len__(self) -> int:
        return self._rows

    def _take(self, rows: Indices) -> Source:
        scan = pl.scan_ipc(self._file, glob=False)
        if span := consecutive(rows):
            frame = scan[span].collect()
        elif len(rows) <= ROWS_READ_SINGLY:
            frame = pl.concat(
                [scan.clear().collect(), *(scan[row : row + 1].collect() for row in rows.tolist())]
            )
        else:
            frame = scan.collect()[rows]
            # Text that is gathered still holds on to all the text that it came from.
            if pl.String in frame.dtypes:
                frame = pl.read_ipc(frame.write_ipc(None).getvalue())
        return TableSource(frame, self.name, self._decimal_mark)

    def column(self, column: str) -> pl.Series:
        return (
            pl.scan_ipc(self._file, glob=False)
            .select(pl.nth(self.columns.index(column)))
            .collect()
            .to_series()
        )

    def numbers(self, columns: Sequence[str]) -> Array:
        return TableSource(self.frame(columns), self.name, self._decimal_mark).numbers(columns)


def shelve(parts: Iterable[TableSource], folder: Path) -> None:
    described = []
    for at, part in enumerate(parts):
        batch = max(VALUES_IN_A_RECORD_BATCH // max(len(part.columns), 1), 256)
        part.frame().write_ipc(folder / f"{at}.arrow", record_batch_size=batch)
        facts = {"columns": part.columns, "named": part.named, "reserved": dict(part.reserved)}
        described.append([len(part), part.decimal_mark, {**facts, **part.account.to_json()}])
    (folder / "parts.json").write_text(json.dumps(described))


def unshelve(folder: Path, name: str) -> list[Source]:
    parts: list[Source] = []
    for at, (rows, mark, facts) in enumerate(json.loads((folder / "parts.json").read_text())):
        part = Shelved(folder / f"{at}.arrow", rows, mark)
        part.name = name
        part.columns = facts["columns"]
        part.named = facts["named"]
        part.reserved = {name: Unused(why) for name, why in facts.get("reserved", {}).items()}
        part.account = Account.from_json(facts)
        parts.append(part)
    return parts
