"""The feature matrix, and a memory of what has been worked out from it."""

import zlib
from collections.abc import Callable

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.execution import one_thread

Cache = Callable[[str, Callable[[], Arrays]], Arrays]


class Pool:
    def __init__(self, matrix: Floats, seed: int = 0, cache: Cache | None = None) -> None:
        """`matrix` is finite float32 of shape (rows, columns). `cache` outlives the process."""
        self.matrix = matrix
        self.seed = seed
        self._cache = cache
        self._remembered: dict[str, Arrays] = {}

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def remember(self, key: str, build: Callable[[], Arrays]) -> Arrays:
        """Build once. `key` is a word, then every setting that the arrays depend on."""
        if key not in self._remembered:
            with one_thread():
                self._remembered[key] = self._cache(key, build) if self._cache else build()
        return self._remembered[key]

    def rng(self, purpose: str, *position: int) -> np.random.Generator:
        """A generator that depends on the seed and the arguments, never on earlier calls."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), *position])

    def shuffled(self) -> Indices:
        """Every row, in a seeded order."""
        build = self.rng("shuffle").permutation
        return self.remember("shuffle", lambda: {"rows": build(len(self))})["rows"]

    def sample(self, size: int) -> Indices:
        """Up to `size` rows at random, in row order. A smaller sample is part of a larger one."""
        return np.sort(self.shuffled()[:size])
