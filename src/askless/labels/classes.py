"""Labels keep their type, and two labels are one class when they are spelled the same."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from askless.arrays import Array
from askless.errors import AsklessError

Label: TypeAlias = str | int | bool

LONGEST_LABEL = 500
MOST_CLASSES = 1000
WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
FRACTION = re.compile(r"-?[0-9]*\.[0-9]*[1-9][0-9]*")


def check_label(value: Any) -> Label:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        raise AsklessError("An item has one class; give one label, not a list.")
    if isinstance(value, str):
        value = value.encode(errors="replace").decode().strip()
    if not isinstance(value, str | int) or value == "":
        raise AsklessError(f"Give text, a whole number or a boolean as a label, not {value!r}.")
    if len(str(value)) > LONGEST_LABEL:
        raise AsklessError(f"Shorten the label to {LONGEST_LABEL} characters or fewer.")
    return value


def check_class_count(labels: Iterable[Label]) -> None:
    if len(set(map(str, labels))) > MOST_CLASSES:
        raise AsklessError(
            f"A project has at most {MOST_CLASSES:,} classes; check that these are classes, and not"
            " ids or measurements."
        )


def read_labels(values: Sequence[Any], classes: Iterable[Label] = ()) -> list[Label | None]:
    """A column of labels as typed or saved in a file, with None for a blank."""
    by_name = {str(label): label for label in classes}
    texts = {value: value.strip() for value in set(values) if isinstance(value, str)}
    # pandas writes 3 as 3.0 in a column with gaps; beside 2.5, though, 3.0 is a name.
    padded = not any(FRACTION.fullmatch(text) for text in texts.values())

    def read(text: str) -> Label | None:
        if text in by_name or not text:
            return by_name.get(text)
        if WHOLE.fullmatch(whole := text.removesuffix(".0") if padded else text):
            return int(whole)
        # Spreadsheets turn True into TRUE.
        if text in ("True", "False") or isinstance(by_name.get(text.capitalize()), bool):
            return text.lower() == "true"
        return check_label(text)

    meaning = {None: None} | {value: read(text) for value, text in texts.items()}
    return [meaning[value] if value in meaning else check_label(value) for value in values]


def typed_label(text: str, classes: Iterable[Label] = ()) -> Label:
    """One label as typed on the command line or the page."""
    return check_label(read_labels([text], classes)[0] if text.strip() else text)


def label_array(labels: Sequence[Label]) -> Array:
    """Whole numbers or booleans in their own dtype; text or a mixture as Python objects."""
    return np.array(labels, None if set(map(type, labels)) in ({int}, {bool}) else object)
