"""Which items a project has, as the log records it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


class Place(NamedTuple):
    """Where an item was, which is how its fingerprint is kept."""

    fit: int
    dataset: int
    row: int


@dataclass
class ItemsChange:
    """The pool after an `init`, an `add` or an `update`."""

    fit: int
    datasets: list[int]
    sizes: list[int]
    is_whole: bool = True
    """Whether every item is prepared, or else questions come from a sample."""
    network: int | None = None
    """The number of the network's fit, once its features have joined the others."""
    unfamiliar: list[int] = field(default_factory=list)
    """The added rows that are unlike the earlier ones, and so are asked first."""
    moves: list[list[int]] | None = None
    """After an update, each earlier row that a step mentions, and the row that it now is."""
    lost: list[list[Any]] = field(default_factory=list)
    """Each such row that was not found again, and the id that it had."""
    found: list[list[int]] = field(default_factory=list)
    """For each answer that an earlier update left unmatched and this one found, its `Place` and
    then its item's new row."""

    def place_of(self, row: int) -> Place:
        starts = np.cumsum([0, *self.sizes])
        at = int(np.searchsorted(starts, row, "right")) - 1
        return Place(self.fit, self.datasets[at], int(row - starts[at]))

    def rows_shared_with(self, datasets: list[int]) -> int:
        """How many of the first rows are the same items as in a pool of these datasets."""
        shared = 0
        for own, other, size in zip(self.datasets, datasets, self.sizes, strict=False):
            if own != other:
                break
            shared += size
        return shared
