"""Formats that other packages add. Each entry point's name is a file's ending, without its dot."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from askless.errors import AsklessError
from askless.plugins import Plugins
from askless.readers.in_memory import from_memory
from askless.readers.options import ReadOptions
from askless.sources import TableSource

READER_PLUGINS = Plugins[Callable[[Path], Any]]("askless.readers", "reader", callable, "function")


def plugin_for(file: Path) -> str | None:
    """The name of the one that reads files with this ending, if any is installed."""
    names = (
        name for name in READER_PLUGINS.names if file.name.lower().endswith(f".{name.lower()}")
    )
    return max(names, key=len, default=None)


def plugin_endings() -> tuple[str, ...]:
    return tuple(f".{name.lower()}" for name in READER_PLUGINS.names)


def read_by_plugin(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    name = plugin_for(file)
    assert name
    read = READER_PLUGINS.load(name)
    with READER_PLUGINS.blaming(name):
        source = from_memory(read(file))
    if not isinstance(source, TableSource):
        raise AsklessError(f"The reader {name} gave no table for {file.name}; tell its authors.")
    table, index = source.frame(), source.index
    if index and index.values is not None and "id" not in table.columns:
        table = table.insert_column(0, index.series(slice(None)))  # A file's ids are a column.
    yield TableSource(table, file.name)
