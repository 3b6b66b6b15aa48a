"""The classes that a project starts with: a list, a mapping to descriptions, or a file of them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from askless.errors import AsklessError
from askless.labels import Label, Task
from askless.labels.spelling import read_labels
from askless.labels.wording import check_description
from askless.readers.opening import open_source
from askless.readers.options import ReadOptions

HEADINGS = ("class", "classes", "name", "label", "labels")


def read_classes(given: Any, task: Task) -> list[tuple[Label, str]]:
    """Each with its description, which may be empty."""
    if given is None:
        return []
    if isinstance(given, str | os.PathLike):
        if not Path(given).is_file():
            raise AsklessError(f"Give the classes as a list, such as {str(given).split(',')!r}.")
        given = _in_a_file(Path(given))
    pairs = given.items() if isinstance(given, Mapping) else ((each, "") for each in given)
    return [(task.check_class(label), check_description(text)) for label, text in pairs]


def _in_a_file(file: Path) -> dict[Label, str | None]:
    """A class on each line, and any description in a second column. A heading is optional."""
    table = open_source(
        file, ReadOptions(header=False) if file.suffix in (".csv", ".tsv", ".xlsx") else None
    )
    rows = [(*row, None)[:2] for row in table.frame(table.columns[:2]).rows()]
    rows = rows[1:] if str(rows[0][0]).strip().lower() in HEADINGS else rows
    labels = read_labels([name for name, _ in rows])
    pairs = zip(labels, rows, strict=True)
    return {label: text and str(text) for label, (_, text) in pairs if label is not None}
