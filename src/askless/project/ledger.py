"""What the log adds up to: the answers, skips and classes that stand."""

from array import array
from collections import Counter

import numpy as np

from askless.learners import Answers
from askless.project.labels import Label
from askless.store import Entry


class Ledger:
    """A class is known by its name, which is its label as text."""

    def __init__(self) -> None:
        self.answers: dict[int, str] = {}
        """Row to class name, oldest first."""
        self.skipped: dict[int, None] = {}
        self.counts: Counter[str] = Counter()
        self.closed: list[int] = []
        """Rows answered or skipped. It only grows; when a row reopens, a new list replaces it."""
        self._labels: dict[str, Label] = {}
        self._declared: set[str] = set()
        self._given = 0
        self._encoding: _Encoding | None = _Encoding({})
        self._encoded: Answers | None = None

    @property
    def classes(self) -> dict[str, Label]:
        """Those declared or in use, in order of first mention."""
        return {
            name: label
            for name, label in self._labels.items()
            if self.counts[name] or name in self._declared
        }

    def encoded(self) -> tuple[Answers, list[str]]:
        """The answers for learning, and the class name of each code."""
        encoding = self._encoding = self._encoding or _Encoding(self.answers)
        if self._encoded is None:
            self._encoded = Answers(np.array(encoding.rows), np.array(encoding.codes), self._given)
        return self._encoded, list(encoding.code_of)

    def apply(self, entry: Entry) -> None:
        match entry:
            case ("answer" | "given", int(row), label):
                self._answer(row, self._mention(label))
                if entry.kind == "given":
                    self._given = len(self.answers)
            case ("skip", int(row), _) if row not in self.answers:
                self.skipped[row] = None
                self.closed.append(row)
            case ("unskip", _, _):
                self.skipped, self.closed = {}, list(self.answers)
            case ("class", _, label):
                self._declared.add(self._mention(label))
            case ("rename", _, [old, new]) if str(old) in self._labels:
                self._rename(str(old), new)

    def _mention(self, label: Label) -> str:
        self._labels.setdefault(str(label), label)
        return str(label)

    def _answer(self, row: int, name: str) -> None:
        if row in self.answers:
            self.counts[self.answers[row]] -= 1
            self._encoding = None
        elif self._encoding:
            self._encoding.add(row, name)
        self.answers[row] = name
        self.counts[name] += 1
        self.skipped.pop(row, None)
        self.closed.append(row)
        self._encoded = None

    def _rename(self, old: str, label: Label) -> None:
        new = str(label)
        if new != old and new in self.classes:
            del self._labels[old]
        else:  # The class keeps its place in the order, and so its key on the page.
            self._labels = dict(
                (new, label) if name == old else (name, kept)
                for name, kept in self._labels.items()
                if name == old or name != new
            )
        self._declared = {new if name == old else name for name in self._declared}
        self.answers = {row: new if name == old else name for row, name in self.answers.items()}
        self.counts = Counter(self.answers.values())
        self._encoding = self._encoded = None


class _Encoding:
    def __init__(self, answers: dict[int, str]) -> None:
        self.rows, self.codes = array("q"), array("q")
        self.code_of: dict[str, int] = {}
        for row, name in answers.items():
            self.add(row, name)

    def add(self, row: int, name: str) -> None:
        self.rows.append(row)
        self.codes.append(self.code_of.setdefault(name, len(self.code_of)))
