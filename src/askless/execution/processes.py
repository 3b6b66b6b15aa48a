"""Parallel work that would hold Python's lock, such as decoding small files, in other processes."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from multiprocessing import current_process
from typing import NamedTuple

import numpy as np

from askless.execution.local import cores, map_jobs, on_this_thread

MOST_WORKERS = 31
JOBS_FOR_A_WORKER = 3
IDLE_SECONDS = 10
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


class _Started[T](NamedTuple):
    future: Future[T]
    was_sent: bool


def map_in_processes[Job, T](
    function: Callable[[Job], T], jobs: Iterable[Job], is_long: bool = True
) -> Iterator[T]:
    """Results in order, with only a few made ahead. This thread takes a job whenever it would wait.

    A process takes half a second to start, so work that is not long is done on threads.
    """
    if not is_long:
        yield from map_jobs(function, list(jobs))
        return
    count = min(cores() - 1, MOST_WORKERS)
    workers = _workers(count)
    if workers is None:
        yield from (_run(function, job) for job in jobs)
        return
    started: deque[_Started[T]] = deque()
    sent, most_sent = 0, JOBS_FOR_A_WORKER * count
    for job in jobs:
        while sent >= most_sent and started[0].future.done():
            oldest = started.popleft()
            if oldest.was_sent:
                sent -= 1
            yield oldest.future.result()
        if sent < most_sent:
            started.append(_Started(workers.submit(_run, function, job), was_sent=True))
            sent += 1
        else:
            done_here = Future[T]()
            done_here.set_result(_run(function, job))
            started.append(_Started(done_here, was_sent=False))
    yield from (each.future.result() for each in started)


def _workers(count: int) -> Executor | None:
    """Loky's workers, unlike the standard library's, never run the user's script again."""
    from loky import get_reusable_executor

    if not count or current_process().daemon:
        return None
    try:
        return get_reusable_executor(
            count, timeout=IDLE_SECONDS, initializer=_leave_interrupts, env=ONE_THREAD
        )
    except OSError, NotImplementedError:  # Some sandboxes have no semaphores.
        return None


def _leave_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run[Job, T](function: Callable[[Job], T], job: Job) -> T:
    # Once glibc has freed a block this large, it keeps smaller ones in place of asking the system
    # again for each. Measuring images is then a fifth quicker.
    np.empty(30 << 20, "u1")
    with on_this_thread():
        return function(job)
