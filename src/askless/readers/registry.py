"""The kinds of data that a folder can be. A new kind is one module, and one line here."""

from collections.abc import Callable
from typing import NamedTuple

from askless.readers import texts
from askless.readers.cellprofiler import objects
from askless.readers.images import folder
from askless.readers.request import Request
from askless.readers.tables import files
from askless.sources import Source


class Reader(NamedTuple):
    kind: str
    claim: Callable[[Request], list[str]]
    """The paths that it would read."""
    read: Callable[[Request, list[str]], Source]
    is_sure: Callable[[list[str]], bool] = lambda claimed: False
    """Whether what it claims is the data, however many other files there are."""


# Unless one is sure, the reader that claims most files reads. Ties go to the earlier.
READERS = (
    Reader("CellProfiler's output", objects.claim, objects.read, bool),
    Reader("tables", files.claim, files.read),
    Reader("images", folder.claim, folder.read, folder.is_sure),
    Reader("texts", texts.claim, texts.read),
)
