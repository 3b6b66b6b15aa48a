"""Files of answers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from askless.labels import Label
from askless.readers.answers.label_studio import is_label_studio, read_label_studio
from askless.readers.answers.sheet import AnswerSheet, PassedOver
from askless.readers.answers.table import read_table_of_answers
from askless.readers.opening import open_source

__all__ = ["AnswerSheet", "PassedOver", "read_answers"]


def read_answers(data: Any, classes: Iterable[Label]) -> AnswerSheet:
    if is_label_studio(data):
        return read_label_studio(Path(data), list(classes))
    return read_table_of_answers(open_source(data), classes)
