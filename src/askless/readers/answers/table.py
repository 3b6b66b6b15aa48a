"""A table with the columns id and label, or a training set of CellProfiler Analyst's."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from askless.errors import AsklessError, listing
from askless.labels import Label
from askless.labels.classes import read_labels
from askless.readers.answers.sheet import AnswerSheet, PassedOver
from askless.sources import Source
from askless.sources.spelling import unguard_formula

NO_ANSWERS = {"model": PassedOver.MODELS, "unmatched": PassedOver.UNMATCHED}


def read_table_of_answers(table: Source, classes: Iterable[Label]) -> AnswerSheet:
    """A blank label, or one that `export` marked as the model's, is no answer."""
    names = {name.lower(): name for name in reversed(table.columns)}
    is_training_set = "id" not in names and {"imagenumber", "objectnumber", "class"} <= set(names)
    if not is_training_set and ("id" not in names or "label" not in names):
        raise AsklessError(
            f"{table.name} needs the columns id and label, but has {listing(table.columns)};"
            " fill in what `askless ask` prints."
        )

    def column(name: str) -> list[Any]:
        values = table.values(names[name]) if name in names else [None] * len(table)
        return [unguard_formula(each) if isinstance(each, str) else each for each in values]

    items = column("id")
    if is_training_set:
        keys = zip(column("imagenumber"), column("objectnumber"), strict=True)
        items = ["_".join(str(part).strip().removesuffix(".0") for part in key) for key in keys]
    sources = [str(source).strip().lower() for source in column("source")]
    labels = read_labels(column("class" if is_training_set else "label"), classes)
    are_exported: list[bool] = []
    sheet = AnswerSheet(table.name, [], [], Counter(), are_exported)
    for item, label, source in zip(items, labels, sources, strict=True):
        if label is None or source in NO_ANSWERS:
            sheet.passed_over[PassedOver.BLANK if label is None else NO_ANSWERS[source]] += 1
        else:
            sheet.items.append("" if item is None else item)
            sheet.labels.append(label)
            are_exported.append(source == "expert")
    return sheet
