"""Long work as tasks that each take seconds, with progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
T = TypeVar("T")

SECONDS_BETWEEN_REPORTS = 3


def spans(rows: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, rows)) for start in range(0, rows, max(step, 1))]


def run_tasks(
    function: Callable[[Job], T], jobs: Sequence[Job], title: str, scheduler: str | None = None
) -> Iterator[T]:
    """Results in order. Here the tasks run one by one, and each spreads over the cores itself."""
    results: Iterable[T] = map(function, jobs)
    if scheduler and jobs:
        from askless.execution.cluster import on_cluster

        results = on_cluster(function, jobs, scheduler)
    start = reported = time.monotonic()
    for done, result in enumerate(results, 1):
        now = time.monotonic()
        if now - reported > SECONDS_BETWEEN_REPORTS and done < len(jobs):
            left, reported = (now - start) * (len(jobs) / done - 1), now
            print(f"{title}: {done / len(jobs):.0%}, about {left:.0f} s to go.", file=sys.stderr)
        yield result
