"""What the expert is asked for, and what the model's probabilities then mean."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from askless.arrays import Array, Floats, Mask
from askless.errors import AsklessError
from askless.labels.classes import COLLECTIONS, Label, check_label, label_array

type Answer = Label | list[Label]

JOINER = "|"
NO_LABEL = "(none)"
"""The name of the answer that no label fits. The model learns it as if it were one more class."""
# A label is given if its chance is this much, or this part of the likeliest label's. Both lie below
# what would make the fewest errors, as that would leave rare labels out altogether.
ENOUGH, PART_OF_THE_BEST = 0.45, 0.55
# Below this, only the likeliest label is.
LEAST = 0.17


def classes_in(answer: Answer) -> list[Label]:
    return answer if isinstance(answer, list) else [answer]


def name_of(answer: Answer) -> str:
    """An answer's name. Two answers are the same if their names are."""
    return JOINER.join(sorted(set(map(str, classes_in(answer))))) or NO_LABEL


def as_a_cell(answer: Answer) -> Label:
    """An answer as a cell of a table, in which an empty list is blank."""
    return JOINER.join(map(str, answer)) if isinstance(answer, list) else answer


class Task(ABC):
    """Probabilities have a row for each item, and the task's `columns`. Decisions have a row for
    each item too, and their form is the task's own."""

    is_multi_label: ClassVar[bool]
    """Ask this only where a feature is for one task alone. Anything else is a method here."""

    @abstractmethod
    def check(self, answer: Any) -> Answer:
        """The answer as it is stored, or else a refusal."""

    def check_class(self, label: Any) -> Label:
        return check_label(label)

    @abstractmethod
    def members(self, name: str) -> list[str]:
        """The names of the classes in the answer with this name."""

    @abstractmethod
    def answer_with(self, labels: list[Label]) -> Answer | None:
        """The answer that gives just these classes, or None if that is no answer."""

    def columns(self, classes: Iterable[str]) -> list[str]:
        return list(classes)

    def is_a_class(self, label: Label) -> bool:
        """Whether one of the `columns` is a class, and not the answer that no label fits."""
        return label not in self.columns([])

    @abstractmethod
    def encode(self, names: Iterable[str], classes: Iterable[str]) -> Array:
        """Answers as decisions."""

    @abstractmethod
    def decide(self, probabilities: Floats) -> Array:
        """The decision for each row."""

    @abstractmethod
    def flags(self, decisions: Array, class_count: int) -> Mask:
        """Whether each decision gives each class, in the shape (rows, classes)."""

    @abstractmethod
    def answers(self, decisions: Array, classes: Sequence[Label]) -> Array:
        """Decisions as users see them."""

    @abstractmethod
    def certain(self, decisions: Array, class_count: int) -> Floats:
        """The probabilities that stand for the expert's own answers."""

    @abstractmethod
    def chance(self, decisions: Array, probabilities: Floats) -> Floats:
        """The chance that each row's decision is wholly right. Doubt is what is left of 1."""

    @abstractmethod
    def unknown(self, class_count: int) -> Floats:
        """The probabilities of an item of which nothing is known."""

    def confidence(self, probabilities: Floats) -> Floats:
        return self.chance(self.decide(probabilities), probabilities)


class OneLabel(Task):
    """Each item is of exactly one class. A decision is the column of that class."""

    is_multi_label = False

    def check(self, answer: Any) -> Answer:
        return check_label(answer)

    def members(self, name: str) -> list[str]:
        return [name]

    def answer_with(self, labels: list[Label]) -> Answer | None:
        return labels[0] if labels else None

    def encode(self, names: Iterable[str], classes: Iterable[str]) -> Array:
        column = {name: at for at, name in enumerate(classes)}
        return np.array([column[name] for name in names], int)

    def decide(self, probabilities: Floats) -> Array:
        return probabilities.argmax(axis=1)

    def flags(self, decisions: Array, class_count: int) -> Mask:
        return decisions[:, None] == np.arange(class_count)

    def answers(self, decisions: Array, classes: Sequence[Label]) -> Array:
        return label_array(classes)[decisions]

    def certain(self, decisions: Array, class_count: int) -> Floats:
        return self.flags(decisions, class_count).astype(float)

    def chance(self, decisions: Array, probabilities: Floats) -> Floats:
        return probabilities[np.arange(len(decisions)), decisions]

    def unknown(self, class_count: int) -> Floats:
        return np.full(class_count, 1 / max(class_count, 2))


class SeveralLabels(Task):
    """Each item has any number of labels. A decision is a flag for each class. The last column of
    the probabilities is that of NO_LABEL."""

    is_multi_label = True

    def check(self, answer: Any) -> Answer:
        if not isinstance(answer, COLLECTIONS):
            answer = str(check_label(answer)).split(JOINER) if isinstance(answer, str) else [answer]
        labels = (each for each in answer if not isinstance(each, str) or each.strip())
        by_name = {str(label): label for label in map(self.check_class, labels)}
        return [by_name[name] for name in sorted(by_name)]

    def check_class(self, label: Any) -> Label:
        label = check_label(label)
        if JOINER in str(label) or label == NO_LABEL:
            raise AsklessError(
                f"With several labels an item, {JOINER} joins them and {NO_LABEL} stands for an"
                f" empty list; give the class {label!r} another name."
            )
        return label

    def members(self, name: str) -> list[str]:
        return [] if name == NO_LABEL else name.split(JOINER)

    def answer_with(self, labels: list[Label]) -> Answer:
        return labels

    def columns(self, classes: Iterable[str]) -> list[str]:
        return [*classes, NO_LABEL]

    def encode(self, names: Iterable[str], classes: Iterable[str]) -> Array:
        column, names = {name: at for at, name in enumerate(classes)}, list(names)
        flags = np.zeros((len(names), len(column)), bool)
        for row, name in enumerate(names):
            flags[row, [column[each] for each in self.members(name)]] = True
        return flags

    def decide(self, probabilities: Floats) -> Array:
        chances, none = probabilities[:, :-1], probabilities[:, -1:]
        best = chances.max(axis=1, keepdims=True, initial=0)
        cut = np.minimum((PART_OF_THE_BEST * best).clip(LEAST, ENOUGH), 0.999 * best)
        return chances > np.where(none >= best, 0.5, cut)

    def flags(self, decisions: Array, class_count: int) -> Mask:
        return decisions

    def answers(self, decisions: Array, classes: Sequence[Label]) -> Array:
        order = sorted(range(len(classes)), key=lambda at: str(classes[at]))
        rows, columns = np.nonzero(decisions[:, order])
        labels = [classes[order[at]] for at in columns.tolist()]
        ends = np.searchsorted(rows, np.arange(len(decisions) + 1)).tolist()
        lists = (labels[start:stop] for start, stop in pairwise(ends))
        return np.fromiter(lists, object, len(decisions))

    def certain(self, decisions: Array, class_count: int) -> Floats:
        return np.c_[decisions, ~decisions.any(axis=1)].astype(float)

    def chance(self, decisions: Array, probabilities: Floats) -> Floats:
        """This takes the labels to be independent, except in whether there is any at all."""
        chances, none = probabilities[:, :-1], probabilities[:, -1]
        exactly = np.where(decisions, chances, 1 - chances).prod(axis=1)
        some = (1 - (1 - chances).prod(axis=1)).clip(1e-9)
        # Labels that are all unlikely point to one that has not been seen.
        seen = np.minimum(1 - none, chances.sum(axis=1))
        return np.where(decisions.any(axis=1), exactly / some * seen, none)

    def unknown(self, class_count: int) -> Floats:
        return np.zeros(class_count + 1)


def task_for(multi_label: bool) -> Task:
    return SeveralLabels() if multi_label else OneLabel()


def differ(one: Array, other: Array) -> Mask:
    """Whether two arrays of decisions differ, in each row."""
    return (one != other).any(axis=1) if one.ndim > 1 else one != other
