"""Long work as tasks that each take seconds, with progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

SECONDS_BETWEEN_REPORTS = 3
_WATCHER: ContextVar[Callable[[Progress], None] | None] = ContextVar("watcher", default=None)


def spans(rows: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


class Progress:
    """How much of some work is done, which is reported now and then if it has a title."""

    def __init__(self, title: str, total: int = 1) -> None:
        self.title = title
        self.total = total
        self.done = 0
        self._start = self._reported = time.monotonic()
        if watcher := _WATCHER.get():
            watcher(self)

    @property
    def share(self) -> float:
        return min(self.done / self.total, 1)

    def advance(self, count: int = 1) -> None:
        self.done += count
        now = time.monotonic()
        if self.title and now - self._reported > SECONDS_BETWEEN_REPORTS and 0 < self.share < 1:
            self._reported = now
            left = (now - self._start) * (1 / self.share - 1)
            print(f"{self.title}: {self.share:.0%}, about {left:.0f} s to go.", file=sys.stderr)


@contextmanager
def watching(watcher: Callable[[Progress], None]) -> Iterator[None]:
    """Within this, `watcher` is given each `Progress` that this thread makes."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def run_tasks[Job, T](
    function: Callable[[Job], T], jobs: Sequence[Job], title: str, scheduler: str | None = None
) -> Iterator[T]:
    """Results in order. Here the tasks run one by one, and each spreads over the cores itself."""
    results: Iterable[T] = map(function, jobs)
    if scheduler and jobs:
        from askless.execution.cluster import on_cluster

        results = on_cluster(function, jobs, scheduler)
    progress = Progress(title, len(jobs))
    for result in results:
        progress.advance()
        yield result
