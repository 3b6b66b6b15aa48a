"""Parallel work that would hold Python's lock, such as decoding small files, in other processes."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from multiprocessing import current_process

import numpy as np

from askless.execution.local import cores, map_jobs, on_this_thread

MOST_WORKERS, JOBS_FOR_A_WORKER, IDLE_SECONDS = 31, 3, 10
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def map_in_processes[Job, T](
    function: Callable[[Job], T], jobs: Iterable[Job], is_long: bool = True
) -> Iterator[T]:
    """Results in order, with only a few made ahead. This thread takes a job whenever it would wait.

    A process takes half a second to start, so work that is not long is done on threads.
    """
    count = min(cores() - 1, MOST_WORKERS)
    if not is_long or not (workers := _workers(count)):
        yield from (_run(function, job) for job in jobs) if is_long else map_jobs(function, [*jobs])
        return
    started: deque[tuple[Future[T], bool]] = deque()
    sent = 0
    for job in jobs:
        while started and started[0][0].done() and sent >= JOBS_FOR_A_WORKER * count:
            result, was_sent = started.popleft()
            sent -= was_sent
            yield result.result()
        if sent < JOBS_FOR_A_WORKER * count:
            started.append((workers.submit(_run, function, job), True))
            sent += 1
        else:
            started.append((own := Future[T](), False))
            own.set_result(_run(function, job))
    yield from (result.result() for result, _ in started)


def _workers(count: int) -> Executor | None:
    """Loky's, unlike the standard library's, never run the user's script again."""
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
    # again for each. Measuring pictures is then a fifth quicker.
    np.empty(30 << 20, "u1")
    with on_this_thread():
        return function(job)
