"""The answers as learning sees them, and state that keeps up with them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from askless.arrays import Indices


@dataclass(frozen=True)
class Answers:
    """The answers that stand, oldest first. A correction keeps the place of what it corrects."""

    rows: Indices
    codes: Indices
    """Each answer's class, numbered by first appearance, so that names never affect learning."""
    given: int = 0
    """How many of the first ones came with the data and were never questions."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def class_count(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    def first(self, count: int) -> "Answers":
        return Answers(self.rows[:count], self.codes[:count], min(self.given, count))

    def at(self, positions: Indices) -> tuple["Answers", Indices]:
        """Some of the answers with their classes numbered afresh, and each new code's old one."""
        old, codes = np.unique(self.codes[positions], return_inverse=True)
        return Answers(self.rows[positions], codes), old

    def extends(self, earlier: "Answers") -> bool:
        count = len(earlier)
        return (
            self.given == earlier.given
            and np.array_equal(self.rows[:count], earlier.rows)
            and np.array_equal(self.codes[:count], earlier.codes)
        )


class Follower(ABC):
    """State that is updated in place by each new answer, and replayed when an old one changes.

    It is a function of the answers alone, so a reopened project is the same as the live one.
    """

    _followed: Answers | None = None

    def follow(self, answers: Answers) -> None:
        if answers is self._followed:
            return
        earlier, self._followed = self._followed, None  # An interrupted update starts again.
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
