"""Answers as a file or a program gives them, matched to the project's rows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from askless.errors import AsklessError
from askless.labels import Answer, Label, name_of
from askless.readers.answers.column import PassedOver


@dataclass
class AnswerSheet:
    name: str | None
    labels: dict[int, Answer] = field(default_factory=dict)
    passed_over: Counter[PassedOver] = field(default_factory=Counter)
    exported: set[int] = field(default_factory=set)
    """The rows whose answers are as askless itself wrote them, and so are no fresh opinion."""
    edited: set[int] = field(default_factory=set)
    """The rows of an export in which the label was replaced."""
    respelt: dict[str, Label] = field(default_factory=dict)
    shows_edits: bool = False
    """Whether it is an export in which an edited label would have been seen."""

    def take(self, answers: Iterable[tuple[Any, int, Answer]], may_differ: bool = False) -> None:
        """Add answers, each with its item's id and row. They `may_differ` where several people
        answered."""
        disputed = set()
        for item, row, label in answers:
            if row not in self.labels:
                self.labels[row] = label
            elif name_of(self.labels[row]) == name_of(label):
                self.passed_over[PassedOver.TWICE] += 1
            elif may_differ:
                disputed.add(row)
                self.passed_over[PassedOver.DISPUTED] += 1
            else:
                raise AsklessError(
                    f"{self.name or 'This'} labels item {item} as both {self.labels[row]!r} and"
                    f" {label!r}; keep one."
                )
        self.passed_over[PassedOver.DISPUTED] += len(disputed)
        self.labels = {row: label for row, label in self.labels.items() if row not in disputed}
