"""The answers in a table's column of labels, whichever tool wrote the table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import polars as pl

from askless.labels import Answer, Label, Task
from askless.labels.lists import read_answers_as_written
from askless.labels.spelling import texts_like_numbers
from askless.readers.tables.labelling_tools import is_own_export, is_prodigys
from askless.sources import Source
from askless.sources.spelling import unguard_formula


class PassedOver(Enum):
    BLANK = "no label"
    BLANKED = "a label was erased, which is no answer; write the right one"
    MARKED = "a mark for no label, such as NA"
    MODELS = "the model's own labels"
    MARKED_AS_MODELS = "their source is the model, and with no column predicted no edit can be seen"
    UNMATCHED = "answers about items that are no longer in the data"
    REJECTED = "rejected or ignored in Prodigy"
    DISPUTED = "people gave different answers"
    TWICE = "listed twice"
    REPEATED = "already given"


@dataclass
class ColumnOfAnswers:
    labels: dict[int, Answer] = field(default_factory=dict)
    """The answers, by the table's row."""
    passed_over: Counter[PassedOver] = field(default_factory=Counter)
    exported: set[int] = field(default_factory=set)
    """The rows that are as askless itself wrote them, and so are no fresh opinion."""
    edited: set[int] = field(default_factory=set)
    """The rows of an export in which the label was replaced."""
    respelt: dict[str, Label] = field(default_factory=dict)
    """What was written, where that was taken for a class with another spelling."""


def answers_in(table: Source, column: str, classes: Iterable[Label], task: Task) -> ColumnOfAnswers:
    found, cells = ColumnOfAnswers(), table.labels(column)
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    is_open = _text(cells) != ""
    reasons, is_exported, is_edited = _what_the_tool_says(table, column)
    if task.is_multi_label and is_exported is not None:  # askless leaves an empty list blank.
        cells = _text(cells).zip_with(is_open, pl.Series(["[]"]))
        is_open |= is_exported | is_edited
    found.passed_over[PassedOver.BLANK] = int((~is_open & ~is_edited).sum())
    found.passed_over[PassedOver.BLANKED] = int((~is_open & is_edited).sum())
    for reason, applies in reasons.items():
        found.passed_over[reason] = int((is_open & applies).sum())
        is_open &= ~applies
    rows = is_open.arg_true()
    values = [unguard_formula(v) if isinstance(v, str) else v for v in cells[rows].to_list()]
    # What askless wrote as an answer is one, whatever it looks like.
    marks_are_classes = is_exported is not None and is_own_export(table)
    classes = list(classes)
    if table.holds_text(column):
        classes += texts_like_numbers(values, classes)
    labels = read_answers_as_written(values, task, classes, marks_are_classes)
    for row, value, label in zip(rows, values, labels, strict=True):
        if label is None:
            found.passed_over[PassedOver.MARKED] += 1
            continue
        found.labels[row] = label
        if isinstance(value, str) and not isinstance(label, list) and value.strip()[0] not in "[{":
            found.respelt[value.strip()] = label
    found.respelt = {
        text: label
        for text, label in found.respelt.items()
        if str(label) != text.removesuffix(".0")
    }
    found.exported = set(is_exported.arg_true()) if is_exported is not None else set()
    found.edited = set(is_edited.arg_true())
    return found


class _Marks(NamedTuple):
    """What the tool that wrote a table says of its rows."""

    no_answers: dict[PassedOver, pl.Series]
    """The rows whose labels are no answers, by the reason."""
    is_exported: pl.Series | None
    """If askless wrote the table, the answers that are still as it wrote them."""
    is_edited: pl.Series
    """The labels that someone has changed since askless wrote them."""


def _what_the_tool_says(table: Source, column: str) -> _Marks:
    none = pl.repeat(False, len(table), eager=True)
    if is_prodigys(table) and "answer" in table.columns and column != "answer":
        return _Marks({PassedOver.REJECTED: _text(table.column("answer")) != "accept"}, None, none)
    names = {name.lower(): name for name in table.columns}
    has_predictions = {"confidence", "predicted"} <= names.keys()
    if column.lower() != "label" or not ("source" in names or has_predictions):
        return _Marks({}, None, none)
    source = pl.repeat("model", len(table), eager=True)
    if "source" in names:
        source = _text(table.column(names["source"])).str.to_lowercase()
    is_edited, why = none, PassedOver.MARKED_AS_MODELS
    if "predicted" in names:
        now, then = (
            _text(table.column(n)).str.to_lowercase() for n in (column, names["predicted"])
        )
        is_edited, why = now != then, PassedOver.MODELS
    reasons = {why: (source == "model") & ~is_edited, PassedOver.UNMATCHED: source == "unmatched"}
    return _Marks(reasons, (source == "expert") & ~is_edited, is_edited)


def _text(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).fill_null("").str.strip_chars()
