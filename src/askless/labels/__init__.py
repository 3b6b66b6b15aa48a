"""What an answer is: its task, its class, and who or what gave it."""

from askless.labels.classes import Label
from askless.labels.givers import Giver, Origin
from askless.labels.spelling import typed_label
from askless.labels.task import OneLabel, Task

__all__ = ["Giver", "Label", "OneLabel", "Origin", "Task", "typed_label"]
