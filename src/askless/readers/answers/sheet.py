"""Answers as a file gives them, before they are matched to items."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from askless.errors import AsklessError
from askless.labels import Label
from askless.sources import Ids


class PassedOver(Enum):
    BLANK = "no label"
    MODELS = "the model's own labels"
    UNMATCHED = "answers about items that are no longer in the data"
    TWICE = "listed twice"
    REPEATED = "already given"


@dataclass
class AnswerSheet:
    name: str | None
    items: list[Any]
    labels: list[Label]
    passed_over: Counter[PassedOver] = field(default_factory=Counter)
    are_exported: list[bool] | None = None
    """Whether each came from askless's own export, and so is no fresh opinion."""
    exported: set[int] = field(default_factory=set)
    """The rows of those, once they are matched."""

    def by_row(self, ids: Ids) -> dict[int, Label]:
        answers: dict[int, Label] = {}
        for at, row in enumerate(ids.rows(self.items).tolist()):
            if row in answers:
                if str(answers[row]) != str(self.labels[at]):
                    raise AsklessError(
                        f"{self.name or 'This'} labels item {self.items[at]} as both"
                        f" {answers[row]!r} and {self.labels[at]!r}; keep one."
                    )
                self.passed_over[PassedOver.TWICE] += 1
            answers[row] = self.labels[at]
            if self.are_exported and self.are_exported[at]:
                self.exported.add(row)
        return answers
