"""A project's cache, with long work cut into shards that are kept as each is finished."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from askless.arrays import Array, Arrays
from askless.cache import Cache
from askless.execution import run_tasks, spans
from askless.rows import Rows, open_rows

NUMBERS_IN_A_SHARD = 1 << 24
MOST_ROWS_IN_A_SHARD = 1 << 19


@dataclass(frozen=True)
class Keeper:
    cache: Cache
    scheduler: str | None = None

    def arrays(self, key: str, build: Callable[[], Arrays]) -> Arrays:
        return self.cache.arrays(key, build)

    def rows(self, key: str, build: Callable[[slice], Array], count: int, width: int) -> Rows:
        jobs = spans(count, shard_rows(width))
        folders = self.shards(key, lambda: lambda span: {"rows": build(span)}, jobs, "Indexing")
        return open_rows([folder / "rows.npy" for folder in folders])

    def shards(
        self,
        key: str,
        builder: Callable[[], Callable[[slice], Arrays]],
        jobs: list[slice],
        title: str,
    ) -> list[Path]:
        """A folder of arrays for each span of rows. The missing ones are built, by the function
        that `builder` gives: it may be slow to set up, and is mostly not needed."""
        cache = self.cache

        def name(span: slice) -> str:
            return f"{key} {span.start} {span.stop}"

        if missing := [span for span in jobs if not cache.holds(name(span))]:
            build = builder()

            def keep(span: slice) -> None:
                cache.arrays(name(span), lambda: build(span))

            list(run_tasks(keep, missing, title, self.scheduler))
        return [cache.place(name(span)) for span in jobs]


def shard_rows(width: int) -> int:
    return int(np.clip(NUMBERS_IN_A_SHARD // width, 16, MOST_ROWS_IN_A_SHARD))
