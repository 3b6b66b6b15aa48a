"""Guesses in a column of the data: the project's own, or new data that is to be labelled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from askless.labels import Answer, Label, Task, classes_in
from askless.learners.guesses import NO_GUESS, Guesses
from askless.project.guesses.record import GuessRecord
from askless.project.guesses.table import StandingGuesses, sureness_of, targets_of
from askless.readers.guesses import CONTROL, GuessSheet, column_meant, given_as_text, sheet_of
from askless.screen import Design, controls_in
from askless.sources import Source
from askless.sources.unused import Unused


@dataclass
class GuessReader:
    """Reads a project's column of guesses in new data. A saved model holds its fields."""

    column: str
    confidence: str | None
    knots: list[float]
    renamed: dict[str, str | None]

    @classmethod
    def of(cls, standing: StandingGuesses | None) -> Self | None:
        """A reader for the guesses that stand, or None unless each item's came from a column."""
        if not standing or not standing.record.column or standing.record.are_by_well:
            return None
        record = standing.record
        return cls(
            standing.record.column, record.confidence, standing.knots.tolist(), record.renamed
        )

    def __call__(self, source: Source, classes: Sequence[Label], task: Task) -> Guesses | None:
        if not (sheet := guesses_in(source, self, classes, task)):
            return None
        targets, labels = targets_of(sheet.answers)
        codes, sureness = np.full(len(source), NO_GUESS), np.zeros(len(source), "f2")
        codes[sheet.rows] = sheet.codes
        sureness[sheet.rows] = sureness_of(sheet, np.array(self.knots))
        return Guesses(codes, sureness, targets, list(map(str, labels)))


def note_on_missing_guesses(reader: GuessReader | None, source: Source) -> str:
    """A note for new data that has no guesses, where the model has learnt to go by them."""
    lacks = f"no column {reader.column}" if reader else "no guesses"
    return f"{source.name} has {lacks}, so its labels rest on its features alone."


def guesses_in(
    source: Source, where: GuessRecord | GuessReader, classes: Sequence[Label], task: Task
) -> GuessSheet | None:
    """The guesses in the source's column, under the classes' present names; or None if it lacks the
    column."""
    column = where.column
    if column is None or not column_meant(source, column):
        return None
    confidence = None
    if where.confidence and where.confidence in source.columns:
        confidence = source.column(where.confidence)
    texts: Iterable[str] = ()
    if controls := _column_of_controls(source, column):
        cells = controls_in(source.column(controls))  # "sample" or "empty" is no guess.
    else:
        cells = source.labels(source.column_named(column))
        texts = given_as_text(source, cells.name)
    known = [*classes, *where.renamed]
    sheet = sheet_of(column, np.arange(len(source)), cells, confidence, known, task, texts)
    return _under_present_names(sheet, where.renamed, task)


def is_about_wells(source: Source, column: str) -> bool:
    """Whether the column says something of whole wells, and not of each cell."""
    if not (design := Design.of(source)):
        return False
    return column in (*design, CONTROL) or source.reserved.get(column) is Unused.PLATE_MAP


def _column_of_controls(source: Source, column: str) -> str | None:
    """The column that marks a screen's controls, if `column` stands for that."""
    design = Design.of(source)
    if not design or not design.control:
        return None
    marks_controls_alone = column == design.control and column != design.compound
    return design.control if column.casefold() == CONTROL or marks_controls_alone else None


def _under_present_names(
    sheet: GuessSheet, present_names: dict[str, str | None], task: Task
) -> GuessSheet:
    """A column that is read again still has the names that classes had at first."""

    def present(answer: Answer) -> Answer | None:
        names = [present_names.get(str(label), label) for label in classes_in(answer)]
        return task.answer_with([name for name in names if name is not None])

    answers = [present(answer) for answer in sheet.answers]
    is_kept = np.array([answer is not None for answer in answers], bool)[sheet.codes]
    return GuessSheet(
        sheet.name,
        sheet.rows[is_kept],
        sheet.codes[is_kept],
        [[] if answer is None else answer for answer in answers],
        None if sheet.confidence is None else sheet.confidence[is_kept],
        sheet.notes,
    )
