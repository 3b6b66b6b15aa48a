"""Files of answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from askless.labels import Label, Task
from askless.readers.answers.column import PassedOver, answers_in
from askless.readers.answers.identifying import KnownItems
from askless.readers.answers.label_studio import is_label_studio, read_label_studio
from askless.readers.answers.sheet import AnswerSheet
from askless.readers.answers.table import read_table_of_answers
from askless.readers.opening import open_source
from askless.readers.options import ReadOptions

__all__ = ["AnswerSheet", "PassedOver", "answers_in", "read_answers"]


def read_answers(
    data: Any, classes: Sequence[Label], task: Task, items: KnownItems, options: ReadOptions
) -> AnswerSheet:
    if is_label_studio(data):
        table = read_label_studio(Path(data), classes, task.is_multi_label)
        return read_table_of_answers(table, classes, task, items, may_differ=True)
    frame = data if hasattr(data, "iloc") else None
    return read_table_of_answers(open_source(data, options), classes, task, items, frame=frame)
