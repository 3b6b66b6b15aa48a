"""Runs a function over chunks of rows: on every core here, or on a Dask cluster."""

from askless.execution.local import map_chunks, map_jobs, one_thread, stack_chunks
from askless.execution.processes import map_in_processes
from askless.execution.tasks import Progress, run_tasks, spans, watching

__all__ = [
    "Progress",
    "map_chunks",
    "map_in_processes",
    "map_jobs",
    "one_thread",
    "run_tasks",
    "spans",
    "stack_chunks",
    "watching",
]
