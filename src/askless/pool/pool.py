"""The feature matrix, and a memory of what has been worked out from it."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from askless.arrays import Array, Arrays, Indices
from askless.execution import one_thread, stack_chunks
from askless.families import Family
from askless.rows import Rows


class PoolCache(Protocol):
    """Keeps what has been worked out beyond the life of the process."""

    def arrays(self, key: str, build: Callable[[], Arrays]) -> Arrays: ...

    def rows(self, key: str, build: Callable[[slice], Array], count: int, width: int) -> Rows: ...


class Pool:
    def __init__(
        self,
        matrix: Rows,
        seed: int = 0,
        cache: PoolCache | None = None,
        one_unit: bool | None = None,
        families: Sequence[Family] = (),
    ) -> None:
        """`matrix` is finite float32 of shape (rows, columns). `one_unit` says whether its columns
        share a unit, as an embedding's do, where that is known. `families` are its columns'
        groups, if the answers are to weigh those."""
        self.families = list(families)
        self.matrix = matrix
        self.seed = seed
        self.one_unit = one_unit
        self._cache = cache
        self.remembered: dict[str, Arrays] = {}
        self._size = len(matrix)
        self._base: Pool | None = None

    def __len__(self) -> int:
        return self._size

    @property
    def base(self) -> Pool:
        """The first rows, to which the index is fitted. After a small addition to a large pool they
        are the earlier ones, so that only the new rows have to be indexed."""
        return self if self._base is None else self._base

    def set_base(self, size: int, cache: PoolCache | None) -> None:
        self._base = Pool(self.matrix, self.seed, cache, self.one_unit, self.families)
        self._base._size = size

    def __getstate__(self) -> dict[str, Any]:
        # A worker reads what it needs from the cache's shared folder.
        return {**vars(self), "remembered": {}}

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def remember(self, key: str, build: Callable[[], Arrays]) -> Arrays:
        """Build once. `key` is a word, then every setting that the arrays depend on."""
        if key not in self.remembered:
            with one_thread():
                self.remembered[key] = self._cache.arrays(key, build) if self._cache else build()
        return self.remembered[key]

    def recall(self, *keys: str) -> dict[str, Arrays]:
        return {key: self.remembered[key] for key in keys}

    def for_each_row(
        self, key: str, function: Callable[[slice], Array], width: int, fitted_to: Pool
    ) -> Rows:
        """A result for every row, which may be too much for memory. A row takes `width` numbers.
        It is kept with the pool that `function` is `fitted_to`: this one, or its base."""

        def build(span: slice) -> Array:
            def shifted(chunk: slice) -> Array:
                return function(slice(span.start + chunk.start, span.start + chunk.stop))

            return stack_chunks(shifted, span.stop - span.start, width)

        if fitted_to._cache:
            return fitted_to._cache.rows(key, build, len(self), width)
        return self.remember(key, lambda: {"rows": build(slice(0, len(self)))})["rows"]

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
