"""The table of labels that `export` and `predict` write. docs/reference.md lists its columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.labels import Label, Task, as_a_cell
from askless.readers.tables.labelling_tools import EXACT_ID, exact_ids
from askless.sources import Ids
from askless.sources.table import column_of

DECIMALS = 6


class Columns(NamedTuple):
    """Which of the optional columns the user wants."""

    of_the_data: bool = False
    probabilities: bool = False
    who: bool = False
    notes: bool = False


@dataclass
class Predictions:
    """Makes the table a span of rows at a time."""

    ids: Ids
    classes: list[Label]
    task: Task
    with_probabilities: bool
    data_in: Callable[[slice], pl.DataFrame] | None
    """Gives the data's own columns for a span of rows, if they are wanted."""

    def begin(self, span: slice, shares: Floats) -> pl.DataFrame:
        """The first columns, as if the model had labelled every row."""
        ids, decided = self.ids.series(span), self.task.decide(shares)
        confidence = self.task.chance(decided, shares)
        columns = [
            ids,
            self.answer_column("label", decided),
            pl.Series("confidence", confidence.astype(float).round(DECIMALS)),
            pl.repeat("model", len(ids), eager=True).alias("source"),
        ]
        if self.with_probabilities:
            for label, column in zip(self.classes, shares.T, strict=False):
                columns.append(pl.Series(f"p({label})", column.astype(float).round(DECIMALS)))
        return pl.DataFrame(columns)

    def finish(self, span: slice, table: pl.DataFrame) -> pl.DataFrame:
        """Add the data's columns, and those by which `tell` sees whose labels were edited."""
        last = [exact_ids(table["id"])] if self.ids.are_fragile else []
        last.append(table["label"].alias("predicted"))
        if self.data_in:
            table = _with_data(table, self.data_in(span), self.ids.column)
        return table.hstack(last)

    def answer_column(self, name: str, decisions: Array) -> pl.Series:
        if decisions.ndim == 1:
            return column_of(name, self.classes).gather(decisions)
        # With several labels an item, each distinct set of them is spelt out once.
        distinct, of_row = np.unique(np.packbits(decisions, axis=1), axis=0, return_inverse=True)
        flags = np.unpackbits(distinct, axis=1, count=len(self.classes))
        cells = [as_a_cell(answer) for answer in self.task.answers(flags, self.classes)]
        return pl.Series(name, cells, pl.String).gather(of_row)


def _with_data(table: pl.DataFrame, data: pl.DataFrame, id_column: str | None) -> pl.DataFrame:
    """Put the data's columns after the table's own, renamed where they would clash."""
    taken = {name.lower() for name in table.columns} | {"predicted", EXACT_ID}
    data = data.drop("id") if id_column == "id" else data
    return table.hstack(data.rename(lambda n: f"{n} (data)" if n.lower() in taken else n))
