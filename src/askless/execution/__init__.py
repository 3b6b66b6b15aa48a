"""Runs a function over chunks of rows, on every core."""

from askless.execution.local import map_chunks, one_thread, stack_chunks

__all__ = ["map_chunks", "one_thread", "stack_chunks"]
