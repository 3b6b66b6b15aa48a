"""What the log holds about an aim: the accuracy that is wanted, and the way to it."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from askless.arrays import Indices
from askless.project.data.items_change import ItemsChange

Phase = Literal["teach", "check", "audit", "promised", "blocked"]


class Basis(Protocol):
    """The parts of a project's `State` on which an aim rests."""

    pool: ItemsChange
    answers: dict[int, str]
    skipped: dict[int, None]

    @property
    def all_answers(self) -> dict[int, str]: ...

    @property
    def wordings(self) -> dict[str, str]: ...

    @property
    def digest(self) -> int: ...


@dataclass
class Plan:
    """What to ask for now. It is made again as answers come, and is no evidence of anything."""

    phase: Phase
    left: int
    """About how many more answers it takes."""
    at: int
    """How many items were answered or skipped when it was made."""
    datasets: list[int]
    rows: list[int] = field(default_factory=list)
    """Within an attempt, the least sure items, which are to be checked."""


@dataclass
class Attempt:
    """One try at the promise. The model stands still, so that a random sample can measure it."""

    number: int
    """How many earlier attempts on these items have used up some of the risk."""
    expected: float
    """How many errors the model expected, among the items that had no answer."""
    ratio: float
    """What the errors were expected to be, as a share of the fewest that would break the aim."""
    digest: int
    """A hash of the answers and items that it began with. Undoing any of those ends it."""
    taught: dict[int, str] = field(default_factory=dict)
    """What the model has learnt from."""
    wordings: dict[str, str] = field(default_factory=dict)
    known: set[int] = field(default_factory=set)
    """The rows that were answered or skipped. The sample is of all the others."""
    most_accurate: float = 1.0
    """The upper bound that an audit gave, if one was released during the attempt."""

    def sample(self, items: int, count: int) -> Indices:
        """The first `count` rows of its sample. The order is a hash's, so that it is the same for
        ever."""
        keys = np.arange(items, dtype=np.uint64) + np.uint64(self.digest << 32)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)) * 2:
            keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
        keys[list(self.known)] = np.iinfo(np.uint64).max
        count = min(count, items - len(self.known))
        first = np.argpartition(keys, count)[:count] if count < items else np.arange(items)
        return first[np.argsort(keys[first])]


@dataclass
class Aiming:
    """The part of a project's state that is about its aim."""

    share: float | None = None
    plan: Plan | None = None
    attempt: Attempt | None = None
    """While there is one, answers do not teach the model."""
    surprise: float = 1.0
    """How many times as many errors as the model expected earlier attempts found."""
    withdrawn: str | None = None
    """Why the last promise was withdrawn, if it was and none has been made since."""
    _ended: int = 0
    _answers_when_void: int | None = None

    @property
    def taught_answers(self) -> Iterable[str]:
        return self.attempt.taught.values() if self.attempt else ()

    def attempts(self, state: Basis) -> int:
        """How many attempts on these items ended, or lost their basis, after drawing evidence."""
        void = self._answers_when_void
        has_drawn_in_vain = void is not None and len(state.all_answers) > void
        return self._ended + 1 if has_drawn_in_vain else self._ended

    def follow(
        self,
        state: Basis,
        begins: dict[str, Any] | None = None,
        surprise: float = 0,
        withdrawn: str | None = None,
        **plan: Any,
    ) -> bool:
        """Take a plan from the log, unless an undo has taken away its basis. One with a `surprise`
        ends the attempt. Gives whether the model is to learn again."""
        if self.share is None or plan["datasets"] != state.pool.datasets:
            return False
        if begins and begins["digest"] != state.digest:
            self._answers_when_void = len(state.all_answers)
            return False
        has_ended = False
        if surprise or begins:
            has_ended = self.end_attempt(state)
        self.surprise = surprise or self.surprise
        self.withdrawn = None if plan["phase"] == "promised" else withdrawn or self.withdrawn
        if begins:
            known = {*state.all_answers, *state.skipped}
            self.attempt = Attempt(
                **begins, taught=dict(state.answers), wordings=state.wordings, known=known
            )
            self._ended, self._answers_when_void = self.attempt.number, None
        is_possible = self.attempt or plan["phase"] not in ("audit", "check")
        self.plan = Plan(**plan) if is_possible else None
        return has_ended

    def end_attempt(self, state: Basis) -> bool:
        """End the attempt, and give whether there was one."""
        if not (attempt := self.attempt):
            return False
        if not attempt.known.issuperset([*state.all_answers, *state.skipped]):
            self._ended += 1
        self.attempt = self.plan = None
        return True


def digest_of(answers: Mapping[int, str], *others: object) -> int:
    return zlib.crc32(repr((list(answers.items()), others)).encode())
