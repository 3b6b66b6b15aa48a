"""Taking in guesses: at the start, later, and when the items change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askless.arrays import Indices
from askless.errors import AsklessError, counted
from askless.labels import Label, Task
from askless.labels.classes import check_class_count
from askless.project.data.items import Items
from askless.project.data.items_change import ItemsChange
from askless.project.data.wells import well_numbers
from askless.project.guesses.columns import guesses_in, is_about_wells
from askless.project.guesses.record import GuessRecord
from askless.project.guesses.table import GuessTable, StandingGuesses, knots_of
from askless.readers.guesses import column_meant, read_guesses
from askless.sources import Source
from askless.store import Entry, Store

WITHDRAW = "none"


@dataclass(frozen=True, eq=False)
class GivenGuesses:
    """The arguments `guesses` and `guess_confidence`, which other code only passes on."""

    labels: Any = None
    confidence: Any = None

    def __post_init__(self) -> None:
        if self.labels is None and self.confidence is not None:
            raise AsklessError("--guess-confidence belongs to guesses; give --guesses too.")

    def __bool__(self) -> bool:
        return self.labels is not None

    @property
    def withdraws(self) -> bool:
        """Whether they say that the project is to have no guesses."""
        return isinstance(self.labels, str) and self.labels == WITHDRAW

    def columns_in(self, source: Source) -> list[str]:
        """The source's columns that they name: that of the guesses, then any of confidences."""
        if not (column := column_meant(source, self.labels)):
            return []
        confidence = column_meant(source, self.confidence)
        return [column, confidence] if confidence else [column]


class NewGuesses:
    """The guesses that will stand for some `items` once a step is saved. There are none at first.

    Call one of `give`, `follow_addition` and `follow_update`, and then put `entry` in the step.
    """

    def __init__(self, items: Items, classes: Sequence[Label], task: Task) -> None:
        self._items, self._classes, self._task = items, classes, task
        self._table = GuessTable(len(items))
        self._record = GuessRecord(is_all_in_column=True)

    def give(self, given: GivenGuesses, standing: StandingGuesses | None = None) -> None:
        """The items are as they were, and these guesses replace any others about the same ones."""
        if given.withdraws:
            return
        if standing:
            rows = np.arange(len(self._items))
            self._keep(standing, rows, rows)
        self._read(given)

    def follow_addition(self, given: GivenGuesses, standing: StandingGuesses | None) -> None:
        """The last dataset is new. Its guesses are `given`, or else in the usual column."""
        last = len(self._items.datasets) - 1
        if standing:
            rows = np.arange(self._items.starts[last])
            self._keep(standing, rows, rows)
        if given:
            self._read(given, last)
        else:
            self._read_column(last)

    def follow_update(
        self, given: GivenGuesses, standing: StandingGuesses | None, old: Indices, new: Indices
    ) -> None:
        """The earlier rows `old` are known to be the same items as the rows `new`."""
        if given.withdraws:
            return
        if standing and self._can_read_again(standing.record):
            self._keep(standing, old[:0], new[:0])
            self._read_column(0)
        elif standing:
            self._keep(standing, old, new)
            self._read_column(0, only_gaps=True)
        if given:
            self._read(given)

    def entry(self, store: Store, pool: ItemsChange) -> Entry:
        """Within a transaction, save their arrays."""
        if self._record.are_by_well:
            self._table.part_by_well(well_numbers(self._items), self._record.source)
        record = replace(self._record, datasets=pool.datasets, sizes=pool.sizes, names=[])
        entry = self._table.entry(store, record)
        check_class_count([*self._classes, *record.labels])
        return entry

    def _can_read_again(self, record: GuessRecord) -> bool:
        columns = self._items.datasets[0].shown.columns
        return record.are_by_well or (record.is_all_in_column and record.column in columns)

    def _keep(self, standing: StandingGuesses, old: Indices, new: Indices) -> None:
        self._record = replace(standing.record)
        self._table.keep(standing, self._classes, old, new)

    def _read(self, given: GivenGuesses, first: int = 0) -> None:
        """Take in what the user gave about the datasets from the `first` on."""
        sources = [dataset.shown for dataset in self._items.datasets[first:]]
        holders = [source for source in sources if column_meant(source, given.labels)]
        column = column_meant(holders[0], given.labels) if holders else None
        is_by_well = column is not None and any(is_about_wells(each, column) for each in sources)
        if is_by_well != self._record.are_by_well:  # The two kinds are not learnt from together.
            self._table = GuessTable(len(self._items))
            self._record = replace(
                self._record, are_by_well=is_by_well, column=None, is_all_in_column=True
            )
            if column:  # Earlier datasets have just lost their guesses, and may have it too.
                first = 0
        if column:
            self._use_column(holders[0], column, given.confidence, is_afresh=first == 0)
            count = self._read_column(first)
        else:
            count = self._read_apart_from_data(given, first)
        if not count:
            advice = "mark wells as negative and positive there" if is_by_well else "check it"
            raise AsklessError(f"There is no guess in {self._record.source}; {advice}.")

    def _use_column(self, source: Source, column: str, confidence: Any, is_afresh: bool) -> None:
        if confidence is not None and not isinstance(confidence, str):
            raise AsklessError("The guesses are in a column, so name one for their confidence.")
        record = self._record
        record.is_all_in_column &= record.column in (None, column)
        record.column = column
        record.confidence = source.column_named(confidence) if confidence else None
        if is_afresh:
            self._table.knots = np.empty(0)

    def _read_apart_from_data(self, given: GivenGuesses, first: int) -> int:
        """Read guesses from a file, a list or a dict, and give their number."""
        start = int(self._items.starts[first])
        sheet = read_guesses(
            given.labels, given.confidence, self._items, start, self._classes, self._task
        )
        self._record.source, self._record.notes = sheet.name, sheet.notes
        self._record.is_all_in_column = False
        if len(knots := knots_of(sheet.confidence)):
            self._table.knots = knots
        self._table.take(sheet)
        return len(sheet.rows)

    def _read_column(self, first: int, only_gaps: bool = False) -> int:
        """Read guesses from the record's column, in the datasets from the `first` on, and give
        their number."""
        items, record, sheets = self._items, self._record, {}
        for start, dataset in zip(items.starts[first:], items.datasets[first:], strict=False):
            if sheet := guesses_in(dataset.shown, record, self._classes, self._task):
                sheets[int(start)] = sheet
        confidences = [each.confidence for each in sheets.values() if each.confidence is not None]
        if confidences and not len(self._table.knots):
            self._table.knots = knots_of(np.concatenate(confidences))
        for start, sheet in sheets.items():
            self._table.take(sheet, start, only_gaps)
        if sheets and not only_gaps:
            record.source = f"the column {record.column}"
            record.notes = [note for sheet in sheets.values() for note in sheet.notes]
        return sum(len(sheet.rows) for sheet in sheets.values())


def guess_notes(record: GuessRecord | None, items: int) -> list[str]:
    """What the summary says about the guesses of a project with so many `items`."""
    if not record:
        return []
    origin = "from" if record.is_all_in_column else "the latest from"
    notes = [
        f"{counted(record.count, 'item')} of {items:,} came with a guess, {origin} {record.source}."
        " Guesses are not answers (--guesses)."
    ]
    if record.are_by_well:
        notes.append(
            "To keep Z' fair, no control well is labelled by a model that learnt from that well."
        )
    return notes + record.notes
