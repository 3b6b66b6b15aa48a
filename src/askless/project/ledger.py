"""What the log adds up to: the answers, skips, classes and audits that stand."""

from array import array
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.arrays import Indices
from askless.learners import Answers
from askless.project.labels import Label
from askless.store import Entry


@dataclass
class Audit:
    rows: list[int]
    weights: list[float]
    """How many items each row stands for."""
    items: int
    """The size of the pool when it was drawn; `answers` is the number of answers then."""
    answers: int


class Ledger:
    """A class is known by its name, which is its label as text."""

    def __init__(self) -> None:
        self.answers: dict[int, str] = {}
        """Row to class name, oldest first: what is learnt from."""
        self.audited: dict[int, str] = {}
        """Likewise for the answers of audits, which are kept from learning."""
        self.audits: list[Audit] = []
        self.held: set[int] = set()
        """The audits' rows, answered or not."""
        self.last_accuracy: dict[str, Any] | None = None
        """What the audits showed when they were released."""
        self.skipped: dict[int, None] = {}
        self.counts: Counter[str] = Counter()
        self.closed: list[int] = []
        """Rows answered, skipped or held. It only grows; when one reopens, it is replaced."""
        self.who: dict[int, str] = {}
        self.views: dict[int, dict[str, str]] = {}
        """For rows that several people answered, what each one said."""
        self.disputed: dict[int, None] = {}
        """Those on which they differ, until someone answers again."""
        self.batches, self.is_whole = 0, False
        """How many batches of data the pool has, and whether it has all of their items yet."""
        self.unfamiliar: list[int] = []
        """Added rows that are unlike the older ones, and so are asked first."""
        self._labels: dict[str, Label] = {}
        self._declared: set[str] = set()
        self._given = 0
        self._encoding: _Encoding | None = _Encoding({})
        self._encoded: Answers | None = None

    @property
    def classes(self) -> dict[str, Label]:
        """Those declared or in use, in order of first mention."""
        kept = self._declared.union(self.audited.values())
        return {n: label for n, label in self._labels.items() if self.counts[n] or n in kept}

    @property
    def known(self) -> dict[int, str]:
        """Every answer, of an audit or not."""
        return self.answers | self.audited if self.audited else self.answers

    def encoded(self) -> tuple[Answers, list[str]]:
        """The answers for learning, and the class name of each code."""
        encoding = self._encoding = self._encoding or _Encoding(self.answers)
        if self._encoded is None:
            given = min(self._given, len(self.answers))
            self._encoded = Answers(np.array(encoding.rows), np.array(encoding.codes), given)
        return self._encoded, list(encoding.code_of)

    def within(self, rows: Indices) -> "Ledger":
        """For a pool of only these rows."""
        part, position = Ledger(), {row: at for at, row in enumerate(rows.tolist())}
        part._labels, part._declared = self._labels, set(self.classes)
        for row, name in self.answers.items():
            if row in position:
                part._answer(position[row], name)
        part.closed = [position[row] for row in self.closed if row in position]
        return part

    def apply(self, entry: Entry) -> None:
        match entry[:3]:
            case ("answer" | "given" | "opinion", int(row), label):
                self._hear(entry, row, self._mention(label))
            case ("skip", int(row), _) if row not in self.answers and row not in self.audited:
                self.skipped[row] = None
                self.closed.append(row)
            case ("unskip", _, _):
                self.skipped = {}
                self._reopen()
            case ("class", _, label):
                self._declared.add(self._mention(label))
            case ("rename", _, [old, new]) if str(old) in self._labels:
                self._rename(str(old), new)
            case ("remove", _, label):
                self._declared.discard(str(label))
                self._relabel(str(label), None)
            case ("audit", _, drawn):
                self.audits.append(audit := Audit(**drawn))
                self.held.update(audit.rows)
                self.closed += audit.rows
                for row in audit.rows:
                    self.skipped.pop(row, None)
            case ("release", _, accuracy):
                for row, name in self.audited.items():
                    self._answer(row, name)
                self.audits, self.audited, self.held = [], {}, set()
                self.last_accuracy = accuracy or self.last_accuracy
                self._reopen()
            case ("join", _, joined):
                self.batches, self.is_whole = joined["batches"], joined["is_whole"]
                self.unfamiliar = [*joined.get("unfamiliar", []), *self.unfamiliar]

    def _mention(self, label: Label) -> str:
        self._labels.setdefault(str(label), label)
        return str(label)

    def _hear(self, entry: Entry, row: int, name: str) -> None:
        standing = self.answers.get(row) or self.audited.get(row)
        if entry.kind == "opinion" and standing:
            self.views.setdefault(row, {self.who.get(row, ""): standing})[entry.who or ""] = name
            if name != standing:
                self.disputed[row] = None
            return
        if row in self.held:
            self.audited[row] = name
        else:
            self._answer(row, name)
        self.skipped.pop(row, None)
        self.disputed.pop(row, None)
        self.who.pop(row, None)
        if entry.who:
            self.who[row] = entry.who
        if entry.kind == "given":
            self._given = len(self.answers)

    def _answer(self, row: int, name: str) -> None:
        if row in self.answers:
            self.counts[self.answers[row]] -= 1
            self._encoding = None
        elif self._encoding:
            self._encoding.add(row, name)
        self.answers[row] = name
        self.counts[name] += 1
        self.closed.append(row)
        self._encoded = None

    def _reopen(self) -> None:
        self.closed = [*self.answers, *self.held, *self.skipped]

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
        self._relabel(old, new)

    def _relabel(self, old: str, new: str | None) -> None:
        """With no `new` name, the answers go and their rows reopen."""

        def mend(names: dict[Any, str]) -> dict[Any, str]:
            return {
                key: kept for key, name in names.items() if (kept := new if name == old else name)
            }

        self.answers, self.audited = mend(self.answers), mend(self.audited)
        known = self.known
        self.views = {row: mend(view) for row, view in self.views.items() if row in known}
        self.disputed = {
            r: None for r in self.disputed if len(set(self.views.get(r, {}).values())) > 1
        }
        self.counts = Counter(self.answers.values())
        self._encoding = self._encoded = None
        self._reopen()


class _Encoding:
    def __init__(self, answers: dict[int, str]) -> None:
        self.rows, self.codes = array("q"), array("q")
        self.code_of: dict[str, int] = {}
        for row, name in answers.items():
            self.add(row, name)

    def add(self, row: int, name: str) -> None:
        self.rows.append(row)
        self.codes.append(self.code_of.setdefault(name, len(self.code_of)))
