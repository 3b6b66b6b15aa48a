"""What an answer is: its task, its classes, and who or what gave it."""

from askless.labels.choices import Chosen
from askless.labels.classes import Label
from askless.labels.givers import Giver, Origin
from askless.labels.spelling import typed_label
from askless.labels.task import (
    NO_LABEL,
    Answer,
    Task,
    as_a_cell,
    classes_in,
    differ,
    name_of,
    task_for,
)

__all__ = [
    "NO_LABEL",
    "Answer",
    "Chosen",
    "Giver",
    "Label",
    "Origin",
    "Task",
    "as_a_cell",
    "classes_in",
    "differ",
    "name_of",
    "task_for",
    "typed_label",
]
