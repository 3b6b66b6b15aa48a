"""Taking in guesses: at the start, later, and when the items change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from askless.arrays import Indices
from askless.errors import AsklessError, counted
from askless.labels import Answer, Label, Task, classes_in
from askless.labels.classes import check_class_count
from askless.learners.guesses import NO_GUESS, Guesses
from askless.project.data.items import Items
from askless.project.data.wells import well_numbers
from askless.project.guesses.table import GuessTable, knots_of, sureness_of, targets_of
from askless.project.history.state import GuessRecord, ItemsChange
from askless.project.open_project import OpenProject
from askless.readers.guesses import CONTROL, GuessSheet, column_meant, read_guesses, sheet_of
from askless.screen import Design, controls_in
from askless.sources import Source
from askless.sources.unused import Unused
from askless.store import Entry, Store

WITHDRAW = "none"


@dataclass
class NewGuesses:
    """What a step is to save."""

    table: GuessTable
    record: GuessRecord

    @classmethod
    def none_yet(cls, size: int) -> Self:
        return cls(GuessTable(size), GuessRecord(-1, [], [], [], 0, "", is_all_in_column=True))

    def read(
        self,
        given: Any,
        confidence: Any,
        items: Items,
        classes: Sequence[Label],
        task: Task,
        first: int = 0,
    ) -> None:
        """Take in what the user gave about the datasets from the `first` on, over any earlier
        guesses about the same items."""
        sources = [dataset.shown for dataset in items.datasets[first:]]
        column = next(filter(None, (column_meant(source, given) for source in sources)), None)
        is_by_well = bool(column) and any(_is_about_wells(s, column) for s in sources)
        if is_by_well != self.record.are_by_well:  # The two kinds are not learnt from together.
            self.table, self.record.are_by_well = GuessTable(len(items)), is_by_well
            self.record.column, self.record.is_all_in_column, first = (
                None,
                True,
                first * (not column),
            )
        if column:
            if confidence is not None and not isinstance(confidence, str):
                raise AsklessError("The guesses are in a column, so name one for their confidence.")
            owner = next(source for source in sources if column_meant(source, column))
            self.record.is_all_in_column &= self.record.column in (None, column)
            self.table.knots = self.table.knots[: None if first else 0]
            self.record.column = column
            self.record.confidence = confidence and owner.column_named(confidence)
            found = self.read_column(items, first, classes, task)
        else:
            sheet = read_guesses(given, confidence, items, int(items.starts[first]), classes, task)
            self.record.source, self.record.notes = sheet.name, sheet.notes
            self.record.is_all_in_column, knots = False, knots_of(sheet.confidence)
            self.table.knots, found = knots if len(knots) else self.table.knots, len(sheet.rows)
            self.table.take(sheet)
        if not found:
            marks = "; mark wells as negative and positive there" if is_by_well else "; check it"
            raise AsklessError(f"There is no guess in {self.record.source}{marks}.")

    def read_column(
        self,
        items: Items,
        first: int,
        classes: Sequence[Label],
        task: Task,
        only_gaps: bool = False,
    ) -> int:
        """From the record's column, in the datasets from the `first` on. Gives their number."""
        record, sheets = self.record, {}
        known = [*classes, *record.renamed]
        for start, dataset in zip(items.starts[first:], items.datasets[first:], strict=False):
            if sheet := guesses_in(dataset.shown, record.column, record.confidence, known, task):
                sheets[int(start)] = renamed(sheet, record.renamed)
        sure = [s.confidence for s in sheets.values() if s.confidence is not None]
        if sure and not len(self.table.knots):
            self.table.knots = knots_of(np.concatenate(sure))
        for start, sheet in sheets.items():
            self.table.take(sheet, start, only_gaps)
        if sheets and not only_gaps:
            record.source = f"the column {record.column}"
            record.notes = [note for sheet in sheets.values() for note in sheet.notes]
        return sum(len(sheet.rows) for sheet in sheets.values())

    def entry(
        self, store: Store, items: Items, pool: ItemsChange, classes: Sequence[Label]
    ) -> Entry:
        """Within a transaction."""
        if self.record.are_by_well:
            self.table.part_by_well(well_numbers(items), self.record.source)
        record = replace(self.record, datasets=pool.datasets, sizes=pool.sizes, names=[])
        entry = self.table.entry(store, record)
        check_class_count([*classes, *record.labels])
        return entry


@dataclass
class GuessReader:
    """Reads a project's column of guesses in new data, for predicting."""

    column: str
    confidence: str | None
    knots: list[float]
    renamed: dict[str, str | None]

    @classmethod
    def of(cls, project: OpenProject) -> Self | None:
        if not (record := project.state.guesses) or not record.column or record.are_by_well:
            return None
        knots = project.store.arrays(record.number)["knots"].tolist()
        return cls(record.column, record.confidence, knots, record.renamed)

    def __call__(self, source: Source, classes: Sequence[Label], task: Task) -> Guesses | None:
        known = [*classes, *self.renamed]
        if not (sheet := guesses_in(source, self.column, self.confidence, known, task)):
            return None
        sheet = renamed(sheet, self.renamed)
        targets, labels = targets_of(sheet.answers)
        codes, sureness = np.full(len(source), NO_GUESS), np.zeros(len(source), "f2")
        codes[sheet.rows], sureness[sheet.rows] = (
            sheet.codes,
            sureness_of(sheet, np.array(self.knots)),
        )
        return Guesses(codes, sureness, targets, list(map(str, labels)))


def guesses_in(
    source: Source, column: str | None, confidence: str | None, classes: Sequence[Label], task: Task
) -> GuessSheet | None:
    """If it has that column."""
    if column is None or not column_meant(source, column):
        return None
    sure = source.column(confidence) if confidence and confidence in source.columns else None
    design = Design.of(source)
    if (
        design
        and design.control
        and (column.casefold() == CONTROL or column == design.control != design.compound)
    ):
        cells = controls_in(source.column(design.control))  # "sample" or "empty" is no guess.
    else:
        cells = source.column(source.column_named(column))
    return sheet_of(column, np.arange(len(source)), cells, sure, classes, task)


def _is_about_wells(source: Source, column: str | None) -> bool:
    design = Design.of(source)
    return bool(
        design
        and (column in (*design, CONTROL) or source.reserved.get(column or "") is Unused.PLATE_MAP)
    )


def renamed(sheet: GuessSheet, names_now: dict[str, str | None]) -> GuessSheet:
    """A column that is read again still has the names that classes had at first."""

    def now(answer: Answer) -> Answer | None:
        names = [names_now.get(str(label), label) for label in classes_in(answer)]
        kept = [name for name in names if name is not None]
        return kept if isinstance(answer, list) else next(iter(kept), None)

    answers = list(map(now, sheet.answers))
    is_kept = np.array([answer is not None for answer in answers], bool)[sheet.codes]
    sure = None if sheet.confidence is None else sheet.confidence[is_kept]
    kept = [[] if answer is None else answer for answer in answers]
    return GuessSheet(
        sheet.name, sheet.rows[is_kept], sheet.codes[is_kept], kept, sure, sheet.notes
    )


def check_is_paired(guesses: Any, confidence: Any) -> None:
    if guesses is None and confidence is not None:
        raise AsklessError("--guess-confidence belongs to guesses; give --guesses too.")


def carried(project: OpenProject, size: int, old: Indices, new: Indices) -> NewGuesses:
    """For a pool of `size` rows: the guesses about the rows `old`, which are now the rows `new`."""
    found = NewGuesses.none_yet(size)
    if (record := project.state.guesses) and (guesses := project.guesses):
        found.record = replace(record)
        found.table.knots = project.store.arrays(record.number)["knots"]
        found.table.keep(guesses, project.state, old, new)
    return found


def for_added_items(
    project: OpenProject, items: Items, given: Any, confidence: Any
) -> NewGuesses | None:
    """`items` end with a new dataset. Its guesses are `given`, or else in the usual column."""
    check_is_paired(given, confidence)
    if given is None and not project.state.guesses:
        return None
    project.methods.check_can_serve(project.task.is_multi_label, guesses=True)
    rows, classes = np.arange(items.starts[-2]), list(project.state.classes.values())
    found, last = carried(project, len(items), rows, rows), len(items.datasets) - 1
    if given is None:
        found.read_column(items, last, classes, project.task)
    else:
        found.read(given, confidence, items, classes, project.task, last)
    return found


def for_updated_items(
    project: OpenProject, items: Items, moves: tuple[Indices, Indices], given: Any, confidence: Any
) -> NewGuesses | None:
    """`moves` are the earlier rows that are known to be the same items, and their new rows."""
    record, classes = project.state.guesses, list(project.state.classes.values())
    if given is None and not record:
        return None
    if isinstance(given, str) and given == WITHDRAW:
        return NewGuesses.none_yet(len(items))
    is_read_again = record and (
        record.are_by_well
        or (record.is_all_in_column and record.column in items.datasets[0].shown.columns)
    )
    old, new = (rows[:0] if is_read_again else rows for rows in moves)
    found = carried(project, len(items), old, new)
    found.read_column(items, 0, classes, project.task, only_gaps=not is_read_again)
    if given is not None:
        project.methods.check_can_serve(project.task.is_multi_label, guesses=True)
        found.read(given, confidence, items, classes, project.task)
    return found


def give_guesses(project: OpenProject, given: Any, confidence: Any, who: str | None) -> list[str]:
    """As a step by itself. Gives notes."""
    items, pool, rows = project.items, project.state.pool, np.arange(len(project.items))
    classes, before = list(project.state.classes.values()), project.state.guesses
    items.check()
    found = NewGuesses.none_yet(len(items))
    if not isinstance(given, str) or given != WITHDRAW:
        project.methods.check_can_serve(project.task.is_multi_label, guesses=True)
        found = carried(project, len(items), rows, rows)
        found.read(given, confidence, items, classes, project.task)
    with project.writing():
        if project.state.pool.datasets != pool.datasets or project.state.guesses != before:
            raise AsklessError("Another process changed the project meanwhile; give them again.")
        project.record([found.entry(project.store, items, pool, classes)], who, None)
    return guess_notes(project) or ["The project has no guesses now."]


def guess_notes(project: OpenProject) -> list[str]:
    if not (record := project.state.guesses):
        return []
    return [
        f"{counted(record.count, 'item')} of {len(project.items):,} came with a guess,"
        f" {'from' if record.is_all_in_column else 'the latest from'} {record.source}. Guesses"
        " are not answers (--guesses).",
        *["To keep Z' fair, no control well is labelled by a model that learnt from that well."]
        * record.are_by_well,
        *record.notes,
    ]
