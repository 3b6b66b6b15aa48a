"""A table of answers: askless's own sheet or export, or another labelling tool's."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from askless.errors import AsklessError, listing
from askless.labels import Label, Task
from askless.readers.answers.column import answers_in
from askless.readers.answers.identifying import KnownItems, rows_for
from askless.readers.answers.sheet import AnswerSheet
from askless.readers.pandas_tables import counts_rows, rows_by_index
from askless.readers.tables.labelling_tools import (
    EXACT_ID,
    is_doccanos,
    is_label_studios,
    is_prodigys,
)
from askless.sources import Source, TableSource
from askless.sources.spelling import unguard_formula


def read_table_of_answers(
    table: Source,
    classes: Sequence[Label],
    task: Task,
    items: KnownItems,
    may_differ: bool = False,
    frame: Any = None,
) -> AnswerSheet:
    """Rows `may_differ` about an item if each is one person's answer. `frame` is the pandas
    table that it was made from, if there was one."""
    names = {name.lower(): name for name in reversed(table.columns)}
    keys = _analysts_keys(table) if "id" not in names else []
    column = names.get("class" if keys else "label")
    if is_prodigys(table):
        column = names.get("accept", column)
    if is_label_studios(table):
        column = _label_studios_control(table, classes, items)
    is_by_others = is_prodigys(table) or is_label_studios(table)
    if not column or not (
        keys or is_by_others or frame is not None or {"id", "text", EXACT_ID} & names.keys()
    ):
        raise AsklessError(
            f"{table.name} needs the columns id and label, but has {listing(table.columns)};"
            " fill in what `askless ask` prints."
        )
    if task.is_multi_label and is_label_studios(table):
        table = _with_empty_choices(table, column)
    found = answers_in(table, column, classes, task)
    sheet = AnswerSheet(table.name, {}, found.passed_over, respelt=found.respelt)
    if not found.labels:
        return sheet
    answered = table.take(list(found.labels))
    ids = _ids_of_cells(answered, keys, items) if keys else _ids(answered, names)
    if (
        ids is None
        and frame is not None
        and not is_by_others
        and _goes_by_index(frame, names, items)
    ):
        every = rows_by_index(frame, items.ids, items.pandas_index())
        ids = [items.ids[every[at]] for at in found.labels]
    rows = rows_for(answered, ids, items).tolist()
    answers = ((items.ids[r], r, a) for r, a in zip(rows, found.labels.values(), strict=True))
    sheet.take(answers, may_differ or is_by_others)
    sheet.exported = {r for r, own in zip(rows, found.labels, strict=True) if own in found.exported}
    sheet.edited = {r for r, own in zip(rows, found.labels, strict=True) if own in found.edited}
    sheet.shows_edits = "predicted" in names
    return sheet


def _goes_by_index(frame: Any, names: dict[str, str], items: KnownItems) -> bool:
    """An index that only counts rows names no items, unless there is a row for each."""
    if not counts_rows(frame.index):
        return True
    if {"text", EXACT_ID} & names.keys():
        return False
    if len(frame) != items.ids.count:
        raise AsklessError("The table needs the items' ids, as its index or as a column id.")
    return True


def _with_empty_choices(table: Source, column: str) -> Source:
    """Label Studio leaves the cell blank where someone submitted the task and chose nothing."""
    is_submitted = pl.col("annotation_id").cast(pl.String).fill_null("") != ""
    is_blank = pl.col(column).cast(pl.String).fill_null("") == ""
    cells = pl.when(is_submitted & is_blank).then(pl.lit("[]")).otherwise(pl.col(column))
    filled = TableSource(table.frame().with_columns(cells.alias(column)), table.name)
    filled.reserved = table.reserved
    return filled


def _ids(table: Source, names: dict[str, str]) -> list[Any] | None:
    column = names.get("id") or names.get("meta.id")
    if not column or is_label_studios(table) or is_doccanos(table):
        return None
    return [unguard_formula(v) if isinstance(v, str) else v for v in table.values(column)]


def _label_studios_control(
    table: Source, classes: Sequence[Label], items: KnownItems
) -> str | None:
    """The column with the answers. Each control has one, beside the task's own data, in which
    `label` may be blank."""
    filled = [n for n in table.columns if n not in table.reserved and table.column(n).count()]
    own = {"id", *items.comparable}
    added = [name for name in filled if name.removesuffix(" (data)") not in own]
    known = set(map(str, classes))
    fitting = [name for name in added if known & set(map(str, table.values(name)))]
    usual = [name for name in filled if name == "label"]
    return next((found[0] for found in (added, usual, fitting) if len(found) == 1), None)


def _analysts_keys(table: Source) -> list[str]:
    """CellProfiler Analyst's training set starts with its two or three keys, and then Class."""
    names = [name.lower() for name in table.columns]
    if "class" not in names:
        return []
    if {"imagenumber", "objectnumber"} <= set(names):
        usual = ("tablenumber", "imagenumber", "objectnumber")
        return [table.columns[names.index(key)] for key in usual if key in names]
    return table.columns[: names.index("class")] if names.index("class") in (2, 3) else []


def _ids_of_cells(table: Source, keys: list[str], items: KnownItems) -> list[str]:
    parts = [[str(v).strip().removesuffix(".0") for v in table.values(key)] for key in keys]
    parts = parts[-max(str(items.ids[0]).count("_") + 1, 2) :]  # One run needs no table's number.
    return list(map("_".join, zip(*parts, strict=True)))
