"""The baseline."""

from collections.abc import Iterator
from dataclasses import dataclass

from askless.arrays import Mask
from askless.pool import Pool
from askless.strategies.base import Strategy, Turn

BLOCK = 4096


@dataclass
class Random(Strategy):
    """Asks in a seeded random order."""

    takes_several_labels = True

    def questions(self, turn: Turn) -> Iterator[int]:
        return at_random(self.pool, turn.free)


def at_random(pool: Pool, among: Mask) -> Iterator[int]:
    order = pool.shuffled()
    for start in range(0, len(order), BLOCK):
        rows = order[start : start + BLOCK]
        yield from rows[among[rows]]
