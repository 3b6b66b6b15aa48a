"""Parallel work in this process: a thread for each core, and BLAS on one thread within each.

Small products are slower on a BLAS thread pool, and its rounding depends on how many threads it
has. Fixed chunks on single-threaded BLAS give the same bits with any number of cores.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from askless.arrays import Array

CHUNK_NUMBERS = 1 << 19
_ALONE = ContextVar("alone", default=False)


@lru_cache(maxsize=1)
def _controller(_modules_loaded: int) -> Any:
    # Finding the loaded libraries takes milliseconds, and only an import can add one.
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    return _controller(len(sys.modules)).limit(limits=1)


@contextmanager
def on_this_thread() -> Iterator[None]:
    """Within this, chunks run one after another."""
    token = _ALONE.set(True)
    try:
        with one_thread():
            yield
    finally:
        _ALONE.reset(token)


def cores() -> int:
    if _ALONE.get():
        return 1
    return os.process_cpu_count() or 1


def map_chunks[T](function: Callable[[slice], T], rows: int, width: int) -> list[T]:
    """Results in order, for chunks that fit in cache when a row takes `width` numbers."""
    step = max(CHUNK_NUMBERS // max(width, 1), 16)
    chunks = [slice(start, min(start + step, rows)) for start in range(0, max(rows, 1), step)]
    return map_jobs(function, chunks)


def map_jobs[Job, T](
    function: Callable[[Job], T], jobs: Sequence[Job], at_once: bool = True
) -> list[T]:
    """Results in order. Threads cost a little to start, so small work is better not `at_once`."""
    if _ALONE.get() or not at_once:
        return list(map(function, jobs))
    with one_thread():
        if len(jobs) == 1:
            return [function(jobs[0])]
        with ThreadPoolExecutor(cores(), initializer=_ALONE.set, initargs=(True,)) as threads:
            return list(threads.map(function, jobs))


def stack_chunks(function: Callable[[slice], Array], rows: int, width: int) -> Array:
    """Like `map_chunks` for a function with one result a row, written straight into one array."""
    result: list[Array] = []
    allocating = Lock()

    def fill(chunk: slice) -> None:
        part = function(chunk)
        with allocating:
            if not result:
                result.append(np.empty((rows, *part.shape[1:]), part.dtype))
        result[0][chunk] = part

    map_chunks(fill, rows, width)
    return result[0]
