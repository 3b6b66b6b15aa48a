"""Another model's guesses: a column of the data, a sequence, a mapping, or a file."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Floats, Indices
from askless.errors import AsklessError, counted, listing
from askless.labels import Answer, Label, Task, classes_in, name_of
from askless.labels.classes import COLLECTIONS, MOST_CLASSES
from askless.labels.lists import read_answers_as_written
from askless.labels.spelling import texts_like_numbers
from askless.readers.answers.identifying import KnownItems, rows_for
from askless.readers.opening import open_source
from askless.readers.options import ReadOptions
from askless.readers.pandas_tables import counts_rows, is_missing, is_series, rows_by_index
from askless.readers.tables.labelling_tools import EXACT_ID
from askless.screen import Design
from askless.sources import Source
from askless.sources.spelling import parse_numbers, unguard_formula

GUESS_COLUMNS = ("guess", "label", "predicted", "prediction", "class")
CONFIDENCE_COLUMNS = ("confidence", "probability", "score")
# Beside declared classes, a guess that is none of them and is rarer than this is a stray reply.
STRAY = 0.02
# It stands for a screen's column of controls, whatever that is called.
CONTROL = "control"
DECORATION = " \t\n*_`\"'.!"
WORDS_OF_CONFIDENCE = {"low": "1", "medium": "2", "moderate": "2", "high": "3"}


@dataclass
class GuessSheet:
    """The rows that have a guess."""

    name: str
    rows: Indices
    codes: Indices
    """Each row's guess, as a place among the `answers`."""
    answers: list[Answer]
    confidence: Floats | None
    """NaN where a guess has none."""
    notes: list[str] = field(default_factory=list)


def column_meant(source: Source, given: Any) -> str | None:
    """The data's column that `guesses` or `guess_confidence` names, if it is one."""
    is_column = isinstance(given, str) and given.casefold() in map(str.casefold, source.columns)
    if is_column:
        return source.column_named(given)
    is_about_controls = isinstance(given, str) and given == CONTROL
    return (
        CONTROL if is_about_controls and (design := Design.of(source)) and design.control else None
    )


def read_guesses(
    given: Any, confidence: Any, items: KnownItems, start: int, classes: Sequence[Label], task: Task
) -> GuessSheet:
    """Any that are not a column of the data. Those in order are about the rows from `start` on."""
    if isinstance(given, str | os.PathLike) and not Path(given).exists():
        raise AsklessError(
            f"There is no column or file {str(given)!r} with guesses; check its name, and that"
            " any --plate-map has it, or marks controls."
        )
    if isinstance(given, str | os.PathLike) or hasattr(given, "columns"):
        table = open_source(given, ReadOptions())
        rows, cells, sure = _in_a_table(given, table, confidence, items, start)
        texts = given_as_text(table, cells.name)
        return sheet_of(table.name, rows, cells, sure, classes, task, texts)
    rows, cells = _by_row(given, items, start, "guesses")
    sure = None
    if confidence is not None:
        own_rows, values = _by_row(confidence, items, start, "confidences")
        by_row = pl.repeat(None, items.ids.count, dtype=values.dtype, eager=True)
        sure = by_row.scatter(own_rows, values)[rows]
    return sheet_of("Python", rows, cells, sure, classes, task, _labels_in(given))


def given_as_text(source: Source, column: str) -> Iterable[str]:
    """A column's values, if they were text in a program's own table. A file's "1" is the number."""
    return source.column(column).drop_nulls().unique() if source.holds_text(column) else ()


def _labels_in(given: Any) -> Iterable[Any]:
    if isinstance(given, np.ndarray) and given.dtype != object:
        return np.unique(given).tolist()
    values = given.values() if isinstance(given, Mapping) else given
    lists = (each if isinstance(each, (*COLLECTIONS, pl.Series)) else [each] for each in values)
    return (label for each in lists for label in each)


def sheet_of(
    name: str,
    rows: Indices,
    cells: pl.Series,
    confidence: pl.Series | None,
    classes: Sequence[Label],
    task: Task,
    as_given: Iterable[Any] = (),
) -> GuessSheet:
    """Each distinct cell is read once, as there may be millions of them. Any texts among the
    labels `as_given` by a program stay texts."""
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    distinct = cells.drop_nulls().alias("cell").value_counts(name="rows")
    distinct = distinct.sort(["rows", "cell"], descending=[True, False])
    values = [unguard_formula(v) if isinstance(v, str) else v for v in distinct["cell"]]
    if cells.dtype.is_float() and (distinct["cell"] % 1 != 0).any():
        raise AsklessError(
            f"The guesses from {name} are numbers such as {values[-1]}; give classes, and any"
            " confidence by --guess-confidence."
        )
    known = [*classes, *texts_like_numbers(as_given, classes)]
    read = read_answers_as_written(_undecorated(values, classes), task, known)
    read, notes = _without_strays(read, distinct["rows"].to_list(), classes, name)
    answers = {name_of(answer): answer for answer in read if answer is not None}
    code_of = {answer: code for code, answer in enumerate(answers)}
    own_codes = [-1 if answer is None else code_of[name_of(answer)] for answer in read]
    codes = np.full(len(cells), -1)
    if answers:
        codes = cells.replace_strict(distinct["cell"], own_codes, default=-1).to_numpy()
    sure = None if confidence is None else _numbers(confidence)[codes >= 0]
    return GuessSheet(name, rows[codes >= 0], codes[codes >= 0], [*answers.values()], sure, notes)


def _undecorated(values: list[Any], classes: Sequence[Label]) -> list[Any]:
    """A language model may reply **yes** or "Yes." where it means the class yes."""
    known = set(map(str, classes))
    plain = {str(each).casefold() for each in (*classes, *values)}

    def bare(text: str) -> str:
        own = text.strip(DECORATION)
        return own if own and text not in known and own.casefold() in plain else text

    return [bare(value) if isinstance(value, str) else value for value in values]


def _without_strays(
    read: Sequence[Answer | None], counts: list[int], classes: Sequence[Label], name: str
) -> tuple[list[Answer | None], list[str]]:
    known, others = set(map(str, classes)), Counter[str]()
    for answer, count in zip(read, counts, strict=True):
        labels = () if answer is None else map(str, classes_in(answer))
        others.update({label: count for label in labels if label not in known})
    total = sum(counts)
    can_tell = known and 2 * others.total() < total
    strays = {label for label, n in others.items() if can_tell and (n == 1 or n < STRAY * total)}
    if len(known) + len(new := [label for label in others if label not in strays]) > MOST_CLASSES:
        raise AsklessError(
            f"The guesses from {name} have over {MOST_CLASSES:,} different values; check that they"
            " are classes."
        )

    def kept(answer: Answer | None) -> Answer | None:
        if not isinstance(answer, list):
            return None if str(answer) in strays else answer
        rest = [label for label in answer if str(label) not in strays]
        return rest if rest or not answer else None

    examples = listing((repr(label[:40]) for label in others if label in strays), 4)
    notes = []
    if strays:
        how_many = counted(sum(others[label] for label in strays), "guessed label")
        notes.append(
            f"Left out {how_many} outside the classes: {examples}; declare a class to keep its"
            " guesses."
        )
    if new:
        notes.append(
            f"The guesses bring the classes {listing(new, 12)}; `askless rename` merges two."
        )
    return list(map(kept, read)), notes


def _numbers(cells: pl.Series) -> Floats:
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars(" %").str.to_lowercase().replace(WORDS_OF_CONFIDENCE)
    numbers, odd = parse_numbers(cells)
    if 10 * odd > len(cells):
        raise AsklessError("Give the guesses' confidence as numbers, where higher is surer.")
    return numbers.cast(pl.Float64).to_numpy()


def _by_row(given: Any, items: KnownItems, start: int, what: str) -> tuple[Indices, pl.Series]:
    """The rows that the values are about, and the values."""
    count = items.ids.count - start
    if isinstance(given, Mapping):
        rows, values = items.ids.rows(given.keys()), list(given.values())
    elif is_series(given):
        rows, values = rows_by_index(given, items.ids, items.pandas_index(), start), given.tolist()
    elif isinstance(given, str) or not hasattr(given, "__len__") or getattr(given, "ndim", 1) != 1:
        raise AsklessError(f"Give the {what} as a column's name, a list, or a dict by id.")
    elif len(given) != count:
        raise AsklessError(
            f"There are {len(given):,} {what} for {counted(count, 'item')}; give one for each, with"
            " None for a gap, or a dict by id."
        )
    elif isinstance(given, np.ndarray) and given.dtype != object:
        return start + np.arange(count), pl.Series(given)
    else:
        rows = start + np.arange(count)
        values = given.to_list() if isinstance(given, pl.Series) else given
    return rows, pl.Series([_cell(value) for value in values], dtype=pl.String)


def _cell(value: Any) -> str | None:
    if isinstance(value, COLLECTIONS):
        return repr([str(each) for each in value])
    return None if is_missing(value) else str(value)


def _in_a_table(
    given: Any, table: Source, confidence: Any, items: KnownItems, start: int
) -> tuple[Indices, pl.Series, pl.Series | None]:
    names = {name.lower(): name for name in reversed(table.columns)}
    key = names.get("id") or names.get((items.ids.column or "").lower())
    sure = next((names[name] for name in CONFIDENCE_COLUMNS if name in names), None)
    sure = table.column_named(confidence) if confidence is not None else sure
    shared = [name for name in table.columns if name in items.comparable]
    others = [name for name in table.columns if name not in (key, sure, EXACT_ID, *shared)]
    column = next((names[name] for name in GUESS_COLUMNS if name in names), None)
    if not column and len(others) != 1:
        raise AsklessError(
            f"{table.name} needs the columns id and guess, but has {listing(table.columns)};"
            " rename them."
        )
    column = column or others[0]
    rows: Indices = np.arange(start, items.ids.count)
    has_index = hasattr(given, "iloc") and (
        not counts_rows(given.index) or (len(table) == len(rows) and not shared)
    )
    if not key and not has_index and not shared and len(table) != len(rows):
        raise AsklessError(
            f"{table.name} has {counted(len(table), 'row')} for {len(rows):,} items; give it"
            " a column id."
        )
    if key:
        ids = [unguard_formula(v) if isinstance(v, str) else v for v in table.values(key)]
        rows = rows_for(table, ids, items)
    elif has_index:
        rows = rows_by_index(given, items.ids, items.pandas_index(), start)
    elif shared and not _is_in_order(table, shared, items, rows):
        rows = rows_for(table, None, items)
    pairs = pl.DataFrame({"row": rows, "guess": table.column(column)}).drop_nulls().unique()
    if (twice := pairs["row"].filter(pairs["row"].is_duplicated())).len():
        raise AsklessError(
            f"{table.name} has two different guesses for item {items.ids[twice.min()]}; keep one."  # type: ignore[index]
        )
    return rows, table.labels(column), table.column(sure) if sure else None


def _is_in_order(table: Source, shared: list[str], items: KnownItems, rows: Indices) -> bool:
    """Whether it repeats the items row by row, so that equal items keep their own guesses."""
    if len(table) != len(rows):
        return False
    ours = items.frame(rows, shared[:3])
    return table.frame(shared[:3]).cast(pl.String).equals(ours.cast(pl.String))
