"""The names of classes, as learning sees them."""

from collections.abc import Callable
from typing import NamedTuple

from askless.arrays import Floats


class Names(NamedTuple):
    """Classes whose names or descriptions can be compared with the pool's texts."""

    wordings: dict[str, str]
    """The text that stands for each class, by the class's name."""
    part: slice
    """Where a text's embedding lies among the features."""
    embed: Callable[[list[str]], list[Floats]] | None = None
    """Gives those features in blocks, of which the last is the sentence model's. It is None where
    the pool remembers all that was made of them, as a saved model's does."""
