"""Cells of a file that hold several labels."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from askless.errors import AsklessError
from askless.labels.classes import FOR_SEVERAL_LABELS, Label
from askless.labels.spelling import read_labels
from askless.labels.task import JOINER, NO_LABEL, Answer, Task

LONGEST_LIST = 10_000


def read_answers_as_written(
    values: Sequence[Any], task: Task, classes: Iterable[Label], marks_are_classes: bool = False
) -> Sequence[Answer | None]:
    """A column of a file, with None for a blank, or for a mark such as NA that is no class."""
    classes, texts = list(classes), {value for value in values if isinstance(value, str)}
    known = set(map(str, classes))
    lists = {text: [text] if text.strip() in known else _entries(text) for text in texts}
    if not task.is_multi_label:
        one = _only_entries(lists, known)
        cells = [one[value] if isinstance(value, str) else value for value in values]
        return read_labels(cells, classes, marks_are_classes)
    lists = _split(lists, known)
    parts = [lists[value] if isinstance(value, str) else [value] for value in values]
    labels = iter(read_labels([e for each in parts for e in each], classes, marks_are_classes))
    answers: list[Answer | None] = []
    for entries in parts:
        own = [label for label in islice(labels, len(entries)) if label is not None]
        is_blank = bool(entries) and not own  # A list with no entries is an answer.
        answers.append(None if is_blank else task.check(own))
    return answers


def _entries(text: str) -> list[str]:
    """The entries of a list as Python, JSON or NumPy writes it. Any other text is one entry."""
    text = re.sub(r'^{"choices": (.*)}$', r"\1", text.strip())  # Label Studio wraps it so.
    found = None
    if text.startswith("[") and text.endswith("]") and len(text) < LONGEST_LIST:
        with suppress(ValueError, SyntaxError, RecursionError, TypeError):
            found = ast.literal_eval(text if "," in text else re.sub(r"'\s+'", "', '", text))
    if not isinstance(found, list) or not all(isinstance(each, str | int) for each in found):
        return [text]
    return list(dict.fromkeys(str(each).strip() for each in found))


def _only_entries(lists: dict[str, list[str]], known: set[str]) -> dict[str, str]:
    """Each cell's one label, where an item has only one. doccano and Prodigy write it as a list of
    one."""
    alone = known | {entries[0] for entries in lists.values() if len(entries) == 1}
    # Pairs of numbers are more likely to name ranges, unless some lists are shorter.
    are_ranges = all(len(each) == 2 and "".join(each).isdigit() for each in lists.values())
    for text, entries in lists.items():
        is_joined = len(entries) == 1 and len(_at_marks(entries[0], JOINER + "#", alone, known)) > 1
        if is_joined or (len(entries) > 1 and not are_ranges):
            raise AsklessError(
                f"An item has one class, and one is labelled {text[:80]}; {FOR_SEVERAL_LABELS}"
            )
    return {text: text if len(each) > 1 else "".join(each) for text, each in lists.items()}


def _split(lists: dict[str, list[str]], known: set[str]) -> dict[str, list[str]]:
    """Each cell's labels, where an item may have several. An empty list is the answer that no label
    fits."""
    joined = {
        text: [part.strip() for entry in entries for part in entry.split(JOINER)]
        for text, entries in lists.items()
    }
    alone = known | {part for parts in joined.values() for part in parts}
    for_none = {NO_LABEL, "none", JOINER} - {name.casefold() for name in known}
    labels: dict[str, list[str]] = {text: [] for text in joined}
    for text, parts in joined.items():
        if text.strip().casefold() in for_none:
            continue
        for part in parts:
            if part.casefold() not in for_none:
                labels[text] += _at_marks(part, ",;#", alone, known)
    return labels


def _at_marks(text: str, marks: str, alone: set[str], known: set[str]) -> list[str]:
    """Cut a text at these marks, if it is no class and each part is a label that also stands
    `alone`."""
    parts = [part.strip() for part in re.split(f"[{marks}]", text)]
    return parts if text.strip() not in known and alone.issuperset(parts) else [text]
