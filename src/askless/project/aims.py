"""What the log holds about an aim: the accuracy that is wanted, and the way to it."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from askless.arrays import Indices

Phase = Literal["teach", "check", "audit", "promised", "blocked"]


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
    """Of the answers and items that it began with. Undoing any of those ends it."""
    taught: dict[int, str] = field(default_factory=dict)
    """What the model has learnt from."""
    known: set[int] = field(default_factory=set)
    """The rows that were answered or skipped. The sample is of all the others."""

    def sample(self, items: int, count: int) -> Indices:
        """Its first `count` rows. The order is a hash's, so that it is the same for ever."""
        keys = np.arange(items, dtype=np.uint64) + np.uint64(self.digest << 32)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)) * 2:
            keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
        keys[list(self.known)] = np.iinfo(np.uint64).max
        count = min(count, items - len(self.known))
        first = np.argpartition(keys, count)[:count] if count < items else np.arange(items)
        return first[np.argsort(keys[first])]


def digest_of(answers: Mapping[int, str], *others: object) -> int:
    return zlib.crc32(repr((list(answers.items()), others)).encode())
