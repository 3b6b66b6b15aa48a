"""Groups of features that the answers weigh by themselves."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise


@dataclass(frozen=True)
class Family:
    width: int
    one_unit: bool = False
    """Whether its features' relative sizes mean something, as an embedding's do."""
    whitening: float = 0.0
    """From 0 to 1: how far its axes are evened out, so that many like measures count as few."""
    weight: float = 1.0
    """How much it counts beside the others in finding neighbours, which needs no answers."""


def side_by_side(widths: Iterable[int], start: int = 0) -> list[slice]:
    """A slice for each width, each beginning where the one before it ends."""
    return [slice(*ends) for ends in pairwise(accumulate(widths, initial=start))]
