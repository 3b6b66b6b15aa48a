"""Answers by their names, turned into the codes that learning takes."""

from array import array
from typing import NamedTuple

import numpy as np

from askless.arrays import Indices, Mask
from askless.labels import NO_LABEL, Chosen, Task
from askless.learners import Answers

NUMBER_OF = {chosen: at for at, chosen in enumerate(Chosen)}


class Choice(NamedTuple):
    """How an item came to get its first answer, and in which step."""

    chosen: Chosen
    step: int


class Choices(NamedTuple):
    """The `Choice` of every answer, in their order."""

    numbers: Indices
    steps: Indices

    def take(self, positions: Indices | slice) -> Choices:
        return Choices(self.numbers[positions], self.steps[positions])

    def are(self, *chosen: Chosen) -> Mask:
        return np.array([each in chosen for each in Chosen])[self.numbers]


class Encoding:
    """The answers as codes. It grows with each answer, so that none costs a pass over the
    others."""

    def __init__(self, task: Task, answers: dict[int, str], choices: dict[int, Choice]) -> None:
        self._task, self._rows, self._codes = task, array("q"), array("q")
        self._code_of: dict[str, int] = {}
        self._column_of: dict[str, int] = {}
        self._pairs = array("q"), array("q")
        """Each code beside each of its classes' columns."""
        self._chosen, self._steps = array("b"), array("q")
        for row, name in answers.items():
            self.add(row, name, choices[row])

    def add(self, row: int, name: str, choice: Choice) -> None:
        if name not in self._code_of:
            code = self._code_of[name] = len(self._code_of)
            for member in self._task.members(name) or [NO_LABEL]:
                self._pairs[0].append(code)
                self._pairs[1].append(self._column_of.setdefault(member, len(self._column_of)))
        self._rows.append(row)
        self._codes.append(self._code_of[name])
        self._chosen.append(NUMBER_OF[choice.chosen])
        self._steps.append(choice.step)

    def choices(self) -> Choices:
        return Choices(np.array(self._chosen), np.array(self._steps))

    def answers(self, given: int) -> Answers:
        sets, names = None, list(self._column_of)
        if self._task.is_multi_label:
            sets = np.zeros((len(self._code_of), len(names)), bool)
            sets[np.array(self._pairs[0]), np.array(self._pairs[1])] = True
        return Answers(np.array(self._rows), np.array(self._codes), given, names, sets)
