"""Another model's guesses, as learning sees them. `committee/prior/prior.py` makes use of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from askless.arrays import Floats, Indices

NO_GUESS = -1
FOLDS = 4


@dataclass(frozen=True)
class Guesses:
    """The guess for each of some rows."""

    codes: Indices
    """Each row's guess, as a row of `targets`; or NO_GUESS."""
    sureness: Floats
    """The rank of each guess's confidence, from -1 to 1. It is 0 where there is none."""
    targets: Floats
    """For each code, 1 under each of its `classes`."""
    classes: list[str]
    key: str = ""
    """Differs between any two sets of guesses about one pool."""

    folds: Indices | None = None
    """Where a guess is about a whole well, each row's fold of wells, or FOLDS if it has no guess.
    Such a row is never scored by what was learnt from its own fold."""

    def take(self, rows: Indices | slice) -> Self:
        folds = None if self.folds is None else self.folds[rows]
        return replace(self, codes=self.codes[rows], sureness=self.sureness[rows], folds=folds)

    def flags(self, classes: list[str]) -> Floats:
        """Shape (rows, classes). A row is all zeros if it has no guess among these classes."""
        table = np.zeros((len(self.targets) + 1, len(classes)), "f4")
        column = {name: at for at, name in enumerate(classes)}
        shared = [at for at, name in enumerate(self.classes) if name in column]
        table[:-1, [column[self.classes[at]] for at in shared]] = self.targets[:, shared]
        return table[self.codes]
