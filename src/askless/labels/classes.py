"""Labels keep their type, and two labels are one class when they are spelled the same."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from askless.arrays import Array
from askless.errors import AsklessError

type Label = str | int | bool

LONGEST_LABEL = 500
MOST_CLASSES = 1000
COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
FOR_SEVERAL_LABELS = "for several labels an item, make the project with --multi-label."


def check_label(value: Any) -> Label:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, COLLECTIONS):
        raise AsklessError(f"An item has one class, not a list; {FOR_SEVERAL_LABELS}")
    if isinstance(value, str):
        value = value.encode(errors="replace").decode().strip()
    if not isinstance(value, str | int) or value == "":
        raise AsklessError(f"Give text, a whole number or a boolean as a label, not {value!r}.")
    if len(str(value)) > LONGEST_LABEL:
        raise AsklessError(f"Shorten the label to {LONGEST_LABEL} characters or fewer.")
    return value


def check_class_count(answers: Iterable[Label | list[Label]]) -> None:
    lists = (answer if isinstance(answer, list) else [answer] for answer in answers)
    if len({str(label) for labels in lists for label in labels}) > MOST_CLASSES:
        raise AsklessError(
            f"A project has at most {MOST_CLASSES:,} classes; check that these are classes, and not"
            " ids or measurements."
        )


def label_array(labels: Sequence[Label]) -> Array:
    """Whole numbers or booleans in their own dtype; text or a mixture as Python objects."""
    return np.array(labels, None if set(map(type, labels)) in ({int}, {bool}) else object)
