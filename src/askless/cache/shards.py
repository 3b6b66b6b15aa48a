"""A cache for long work, which is divided into shards that are kept as each is finished."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from askless.arrays import Array, Arrays
from askless.cache.folders import Cache
from askless.execution import run_tasks, spans
from askless.rows import Rows, open_rows

NUMBERS_IN_A_SHARD = 1 << 24
MOST_ROWS_IN_A_SHARD = 1 << 19

Shard = Path | Arrays
"""A folder of arrays; or the arrays themselves, where the disk can't be written."""


@dataclass(frozen=True)
class ShardedCache(Cache):
    scheduler: str | None = None
    additions: tuple[tuple[int, str], ...] = ()
    """The first row and the identity of each dataset that has come since the cache was made."""

    def rows(self, key: str, build: Callable[[slice], Array], count: int, width: int) -> Rows:
        def build_shard(span: slice) -> Arrays:
            return {"rows": build(span)}

        jobs = spans(count, shard_rows(width))
        return rows_of(self.shards(key, lambda: build_shard, jobs, "Indexing"))

    def shards(
        self,
        key: str,
        builder: Callable[[], Callable[[slice], Arrays]],
        jobs: list[slice],
        title: str,
    ) -> list[Shard]:
        """A shard for each span of rows. The missing ones are built by the function that
        `builder` gives: it may be slow to set up, and is mostly not needed."""

        def name(span: slice) -> str:
            later = (identity for start, identity in self.additions if start < span.stop)
            return " ".join([key, str(span.start), str(span.stop), *later])

        found: dict[int, Shard] = {span.start: self.place(name(span)) for span in jobs}
        if missing := [span for span in jobs if not self.holds(name(span))]:
            build = builder()

            def keep(span: slice) -> Arrays | None:
                arrays = self.arrays(name(span), lambda: build(span))
                return None if self.holds(name(span)) else arrays

            results = zip(missing, run_tasks(keep, missing, title, self.scheduler), strict=True)
            found |= {span.start: arrays for span, arrays in results if arrays}
        return list(found.values())


def array_of(shard: Shard, name: str) -> Array:
    return np.load(shard / f"{name}.npy") if isinstance(shard, Path) else shard[name]


def rows_of(shards: list[Shard]) -> Rows:
    folders = [shard for shard in shards if isinstance(shard, Path)]
    if len(folders) == len(shards):
        return open_rows([folder / "rows.npy" for folder in folders])
    arrays = [array_of(shard, "rows") for shard in shards]
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def shard_rows(width: int) -> int:
    return int(np.clip(NUMBERS_IN_A_SHARD // width, 16, MOST_ROWS_IN_A_SHARD))
