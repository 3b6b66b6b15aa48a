"""Tasks on Dask distributed, which runs again whatever a lost worker held."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from askless.errors import AsklessError, require
from askless.execution.local import on_this_thread

SECONDS_TO_CONNECT = 10
TASKS_AHEAD_PER_THREAD = 4


def on_cluster[Job, T](
    function: Callable[[Job], T], jobs: Sequence[Job], scheduler: str
) -> Iterator[T]:
    distributed, cloudpickle = require("dask", "distributed"), require("dask", "cloudpickle")
    try:
        client = distributed.Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AsklessError(
            f"No Dask scheduler answers at {scheduler}; start one with `dask scheduler`."
        ) from error
    with client:
        # As a task, the function is sent once, and is made again if its worker dies.
        shared = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
        # Results wait on the workers until they are taken, so only a few run ahead.
        ahead = TASKS_AHEAD_PER_THREAD * max(sum(client.nthreads().values()), 2)
        running: deque[Any] = deque()
        for job in jobs:
            running.append(client.submit(_run, shared, job, pure=False))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _run[Job, T](function: Callable[[Job], T], job: Job) -> T:
    with on_this_thread():  # Dask has already shared out the worker's cores.
        return function(job)
