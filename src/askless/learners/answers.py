"""The answers as learning sees them, and state that keeps up with them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askless.arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Answers:
    """The answers that stand, oldest first. A correction keeps the place of what it corrects."""

    rows: Indices
    codes: Indices
    """Each answer's class, numbered by first appearance. With several labels an item, each
    distinct set of labels has a code."""
    given: int = 0
    """How many of the first ones came with the data and were never questions."""
    names: Sequence[str] = ()
    """The names of the classes, in order of first appearance."""
    sets: Mask | None = None
    """With several labels an item, the classes of each code: shape (codes, names)."""
    is_picked: Mask | None = None
    """Which answers are picked ones, such as mends. It is None if all of them are fair."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def picked(self) -> Indices:
        """The positions of the picked answers."""
        return np.flatnonzero(self.is_picked if self.is_picked is not None else [])

    @property
    def fair(self) -> Answers:
        """The answers without the picked ones. The codes stay as they are."""
        return self if self.is_picked is None else self._without_picked

    @cached_property
    def _without_picked(self) -> Answers:
        rows, codes = (np.delete(each, self.picked) for each in (self.rows, self.codes))
        given = self.given - int(np.sum(self.picked < self.given))
        return Answers(rows, codes, given, self.names, self.sets)

    @property
    def class_count(self) -> int:
        """How many codes there are."""
        return int(self.codes.max(initial=-1)) + 1

    @property
    def targets(self) -> Floats:
        """For each code, 1 under each of its `classes` and 0 under the others."""
        if self.sets is None:
            return np.eye(self.class_count, dtype="f4")
        sets = self.sets[: self.class_count]
        return sets[:, sets.any(axis=0)].astype("f4")

    @property
    def classes(self) -> list[str]:
        """The names of the classes that have answers."""
        count = self.class_count if self.sets is None else self.targets.shape[1]
        return list(self.names[:count] or map(str, range(count)))

    def are_of(self, column: int) -> Mask:
        """Which answers have the class at this place among the `classes`."""
        if self.sets is None:
            return self.codes == column
        if column >= self.sets.shape[1]:
            return np.zeros(len(self), bool)
        return self.sets[self.codes, column]

    def first(self, count: int) -> Answers:
        some = slice(count)
        return replace(
            self,
            rows=self.rows[some],
            codes=self.codes[some],
            given=min(self.given, count),
            is_picked=self._picked_at(some),
        )

    def at(self, positions: Indices) -> Answers:
        """Some of the answers, in this order, with their classes numbered afresh."""
        old, firsts, codes = np.unique(
            self.codes[positions], return_index=True, return_inverse=True
        )
        order, classes = np.argsort(firsts), self.classes
        is_picked = self._picked_at(positions)
        some = Answers(self.rows[positions], np.argsort(order)[codes], is_picked=is_picked)
        if self.sets is None:
            return replace(some, names=[classes[code] for code in old[order]])
        sets = self.sets[old[order]]
        columns = list(dict.fromkeys(np.nonzero(sets)[1].tolist()))
        return replace(some, names=[classes[at] for at in columns], sets=sets[:, columns])

    def _picked_at(self, positions: Indices | slice) -> Mask | None:
        return None if self.is_picked is None else self.is_picked[positions]

    def extends(self, earlier: Answers) -> bool:
        count = len(earlier)
        return (
            self.given == earlier.given
            and np.array_equal(self.rows[:count], earlier.rows)
            and np.array_equal(self.codes[:count], earlier.codes)
            and (self.sets is None or np.array_equal(self.first(count).targets, earlier.targets))
        )


class Follower(ABC):
    """State that is updated in place by each new answer, and replayed when an old one changes.

    It is a function of the answers alone, so a reopened project is the same as the live one.
    """

    _followed: Answers | None = None

    def follow(self, answers: Answers) -> None:
        if answers is self._followed:
            return
        earlier = self._followed
        self._followed = None  # An interrupted update starts again.
        base = self.checkpoint(answers)
        if earlier is not None and len(earlier) >= base and answers.extends(earlier):
            base = len(earlier)
        else:
            self.restart(answers.first(base))
        for count in range(base + 1, len(answers) + 1):
            self.absorb(answers.first(count))
        self._followed = answers

    def checkpoint(self, answers: Answers) -> int:
        """How many of the answers `restart` takes at once."""
        return 0

    @abstractmethod
    def restart(self, answers: Answers) -> None:
        """Forget everything, and take in the answers up to the checkpoint."""

    @abstractmethod
    def absorb(self, answers: Answers) -> None:
        """Take in the last of `answers`."""
